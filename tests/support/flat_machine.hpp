#pragma once

#include <cstring>
#include <random>
#include <vector>

#include "iss/hart.hpp"
#include "iss/shared_memory.hpp"
#include "support/catch.hpp"

namespace weir::test {

inline constexpr std::array kBothEngines{iss::EngineKind::interpreter, iss::EngineKind::translator};

// A hart with RAM and no devices, and no SystemC.
class FlatMachine : private iss::Environment {
 public:
  static constexpr std::size_t kCapacity = 1 << 18;  // of its store of blocks
  static constexpr iss::Address kBase = 0x80000000;
  static constexpr iss::Address kOtherBase = 0x40000000;
  static constexpr std::size_t kBytes = 1 << 16;

  FlatMachine(const char* isa, iss::EngineKind engine, iss::PipelineTiming& pipeline, iss::MemoryTiming& timing,
              iss::WarmUp warm_up = {0, 0})
      : hart({.isa = iss::Isa(isa), .engine = engine, .warm_up = warm_up, .capacity = kCapacity}, pipeline, timing,
             *this) {
    hart.state.pc = kBase;
  }

  void load(const std::vector<std::uint8_t>& bytes, std::size_t offset = 0) {
    std::copy(bytes.begin(), bytes.end(), &memory.at(offset));
  }
  void note_device_write(iss::AddressRange range) { hook_.device_wrote(region(kBase, memory).host_range(range), 0ns); }
  // Takes the steps before that cycle, and no others.
  iss::Stop run_until(Cycles cycle) {
    due_ = cycle;
    const iss::Stop stop = hart.run(hart.cycles());
    hart.rewind(cycle);
    return stop == iss::Stop::spins ? iss::Stop::early : stop;
  }
  // The same, in turns of a few cycles, after which it is sent back some of the way that it ran ahead.
  iss::Stop run_disturbed_until(Cycles cycle, std::mt19937_64& random) {
    iss::Stop stop = iss::Stop::early;
    while (stop == iss::Stop::early && hart.cycles() < cycle) {
      due_ = std::min<Cycles>(cycle, hart.cycles() + 1 + random() % 100);
      stop = hart.run(hart.cycles());
      if (stop == iss::Stop::spins) stop = iss::Stop::early;
      rewinds += hart.is_ahead() ? 1 : 0;
      hart.rewind(std::min<Cycles>(cycle, due_ + random() % 200));
    }
    return stop;
  }
  std::uint64_t& reg(unsigned index) { return hart.state.registers.at(index); }

  std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(kBytes);
  std::vector<std::uint8_t> other_memory;  // A second RAM, if it is given bytes.
  unsigned rewinds = 0;
  iss::Hart hart;

 private:
  iss::Region region(iss::Address base, std::vector<std::uint8_t>& bytes) {
    return {iss::AddressRange::of(base, bytes.size()), reinterpret_cast<std::uintptr_t>(bytes.data()) - base,
            iss::kAnyAccess, &hook_};
  }
  std::optional<iss::Region> find_region(iss::Address address, iss::AccessKind /*access*/) override {
    if (address - kBase < memory.size()) return region(kBase, memory);
    if (address - kOtherBase < other_memory.size()) return region(kOtherBase, other_memory);
    return {};
  }
  iss::Completion access_device(iss::AccessKind, iss::Address, std::span<std::byte>, bool) override {
    return iss::Completion::fault;
  }
  Cycles due() override { return due_; }
  void arrive(Cycles /*cycle*/) override {}
  void fall_back() override {}
  Picos local_time() const override { return 0ns; }
  std::optional<std::uint64_t> read_timer() override { return {}; }
  void reservation_lost(Picos /*when*/) override {}
  iss::Completion semihost() override { return iss::Completion::fault; }
  void watched_store(iss::AddressRange /*stored*/) override {}

  iss::SharedMemory hook_;
  Cycles due_ = 0;
};

}  // namespace weir::test
