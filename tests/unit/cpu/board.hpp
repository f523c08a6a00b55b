#pragma once

#include "bus/bus.hpp"
#include "cpu/cpu.hpp"
#include "devices/clint/clint.hpp"
#include "memory/ram.hpp"
#include "support/assemble.hpp"
#include "support/bench.hpp"

namespace weir::test {

constexpr std::uint64_t kRamBase = 0x80000000;
constexpr std::uint64_t kClintBase = 0x2000000;
constexpr std::uint64_t kDeviceBase = 0x40000000;
constexpr std::uint64_t kOffBase = 0x100;

enum Register : unsigned { t0 = 5, a0 = 10, a1, a2, a3, a4, a5 };

// Cores around one RAM, with a CLINT, a DMA engine and a device whose behaviour the test supplies.
// A program ends with `off`, one store that takes one cycle and halts its core.
class Board : public Device {
 public:
  std::unique_ptr<Ram> ram = make<Ram>(child("ram"));
  std::unique_ptr<Clint> clint = make<Clint>(child("clint"));
  InitiatorSocket dma{"dma"};
  std::function<void(Transaction&, Access&)> device;
  std::function<bool(Transaction&, tlm::tlm_dmi&)> device_dmi;

  Board(const sc_module_name& name, const Config& config, const Presets& presets, unsigned count = 1)
      : Device(name, config) {
    dma.bind(ram->add_port());
    for (unsigned id = 0; id < count; ++id) cores_.push_back(std::make_unique<Core>(*this, presets, id));
  }

  Cpu& cpu(unsigned id = 0) { return *cores_.at(id)->cpu; }
  void revoke(std::uint64_t first, std::uint64_t last) { cores_[0]->device->invalidate_direct_mem_ptr(first, last); }

  // Every core starts at the first instruction.
  void start(const std::string& source) {
    const std::string macros = fmt::format(".macro off\nsw zero, {}(zero)\n.endm\n", kOffBase);
    ram->load(0, assemble(macros + source, cpu().isa().xlen(), kRamBase));
    for (const auto& core : cores_) core->cpu->start(kRamBase);
  }

  void at(Picos time, std::function<void()> action) { timers_.emplace_back(*this, std::move(action)).at(time); }

  void dma_write(std::uint64_t offset, std::vector<std::uint8_t> data) {
    Transaction transaction;
    prepare(transaction, tlm::TLM_WRITE_COMMAND, offset, data.data(), data.size());
    dma.transport_early(transaction, 0ns);
  }

 private:
  struct Core {
    Core(Board& board, const Presets& presets, unsigned id)
        : cpu(make<Cpu>(board.child(fmt::format("cpu{}", id)).with(presets), id)),
          bus(fmt::format("bus{}", id)),
          off(fmt::format("off{}", id).c_str(),
              [this](Transaction& transaction, sc_core::sc_time& /*delay*/) {
                transaction.set_response_status(tlm::TLM_OK_RESPONSE);
                cpu->halt();
              }),
          device(fmt::format("device{}", id).c_str(), [&board](Transaction& transaction, sc_core::sc_time& delay) {
            Access access(transaction, delay);
            board.device(transaction, access);
          }) {
      device.on_dmi([&board](Transaction& request, tlm::tlm_dmi& dmi) {
        return board.device_dmi && board.device_dmi(request, dmi);
      });
      cpu->socket.bind(bus.in);
      bus.map(kRamBase, board.ram->size(), board.ram->add_port());
      bus.map(kClintBase, Clint::kSize, board.clint->attach(*cpu));
      bus.map(kDeviceBase, 1 << 20, device);
      bus.map(kOffBase, 4, off);
    }

    std::unique_ptr<Cpu> cpu;
    Bus bus;
    TargetSocket off;
    TargetSocket device;
  };

  std::vector<std::unique_ptr<Core>> cores_;
  std::deque<Timer> timers_;
};

// A Board in a simulation. Keys such as "cpu.clock" are relative to the board.
class Rig : public Bench {
 public:
  Rig(const std::string& engine, const Presets& presets, const Assignments& assignments = {}, unsigned cores = 1)
      : Bench(qualified(engine, assignments)), board(make<Board>(child("board"), presets, cores)) {}

  Cpu& cpu(unsigned id = 0) const { return board->cpu(id); }

  // Until nothing can happen.
  const Outcome& execute(const std::string& source) {
    board->start(source);
    return run();
  }

  std::unique_ptr<Board> board;

 private:
  static Assignments qualified(const std::string& engine, const Assignments& assignments) {
    Assignments all{{"sim.engine", engine}, {"sim.time_limit", "10 ms"}};
    for (const auto& [key, value] : assignments)
      all.emplace_back(key.starts_with("sim.") ? key : "board." + key, value);
    return all;
  }
};

// A case for each engine, since a process can hold only one simulation. The body gets `engine`.
#define WEIR_ENGINE_CASE_NAMED(name, body)                      \
  static void body(const std::string& engine);                  \
  TEST_CASE(name " (interpreter)") { body("interpreter"); }     \
  TEST_CASE(name " (translator)") { body("eager_translator"); } \
  static void body(const std::string& engine)
#define ENGINE_CASE(name) WEIR_ENGINE_CASE_NAMED(name, INTERNAL_CATCH_UNIQUE_NAME(engine_case_))

}  // namespace weir::test
