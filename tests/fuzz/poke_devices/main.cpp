// poke_devices SEED CORES PAGES SYSTEM [KEY=VALUE]...: runs a system, and meanwhile reads and writes at random the
// registers in PAGES (hex, with commas), through the buses of the cores that the glob CORES matches.
//
// A guest's first mistake ends its run, so random guests seldom get far. Here the real software brings the devices into
// deep states, and an access that a device refuses is passed over.
#include <fmt/format.h>

#include "base/model_error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cpu/cpu.hpp"
#include "system/system.hpp"

namespace weir {
namespace {

class Poker {
 public:
  Poker(std::uint64_t seed, Simulation& simulation, const std::string& cores, const std::string& pages)
      : random_(seed, "poker"), simulation_(simulation) {
    simulation.for_each([&](const Component& block) {
      auto* cpu = const_cast<Cpu*>(dynamic_cast<const Cpu*>(&block));
      if (cpu != nullptr && glob_matches(cores, cpu->path())) cores_.push_back(cpu);
    });
    if (cores_.empty()) throw InputError("no core matches " + cores);
    for (const std::string& page : split(pages, ',')) pages_.push_back(std::stoull(page, nullptr, 16));
    values_ = {pages_.begin(), pages_.end()};
    transaction_.set_extension(new CoreAccess);
  }

  // Each run keeps to a few registers, or the first harmful write would always be to the same one.
  void run() {
    wait(to_sc(Picos(below(kLatestStart.count()))));
    std::vector<std::uint64_t> chosen = find_registers();
    for (const std::size_t kept = 2 + below(kMostRegisters); chosen.size() > kept;)
      chosen.erase(chosen.begin() + static_cast<long>(below(chosen.size())));
    for (int burst = 0; burst < kBursts && !chosen.empty() && !simulation_.ended(); ++burst) {
      Cpu& cpu = *pick(cores_);
      for (std::uint64_t left = below(8); left != 0 && !simulation_.ended() && !cpu.halted(); --left) {
        std::uint32_t value = next_value(cpu);
        const auto command = below(2) == 0 ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND;
        if (access(cpu, command, pick(chosen), value) != tlm::TLM_OK_RESPONSE) continue;
        ++taken;
        if (command == tlm::TLM_READ_COMMAND) values_.push_back(value);
      }
      wait(to_sc(Picos(below(kLongestPause.count()))));
    }
  }

  std::uint64_t taken = 0;

 private:
  static constexpr Picos kLatestStart = 400us;
  static constexpr Picos kLongestPause = 2us;
  static constexpr int kBursts = 1000;
  static constexpr std::size_t kMostRegisters = 12;

  std::uint64_t below(std::uint64_t bound) { return random_.below(bound); }

  template <class T>
  T pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  // The core's own registers point to commands that are, or were, valid.
  std::uint32_t next_value(const Cpu& cpu) {
    const std::uint64_t some_bits = random_.next() >> (32 + below(32));
    return pick<std::uint64_t>({below(4), below(16), cpu.reg(below(32)), cpu.reg(2) + 4 * below(32), some_bits,
                                ~some_bits, pick(values_), pick(values_) + below(600), below(4) << 16 | below(4),
                                below(10) << 16 | below(600)});
  }

  // Those that a core can read or write. Asking for neither leaves them as they are.
  std::vector<std::uint64_t> find_registers() {
    constexpr std::uint64_t kBytesInUse = 0x400;
    std::vector<std::uint64_t> found;
    for (const std::uint64_t page : pages_) {
      for (std::uint64_t address = page; address < page + kBytesInUse; address += 4) {
        std::uint32_t value = 0;
        if (access(*cores_.front(), tlm::TLM_IGNORE_COMMAND, address, value) == tlm::TLM_OK_RESPONSE)
          found.push_back(address);
      }
    }
    return found;
  }

  tlm::tlm_response_status access(Cpu& cpu, tlm::tlm_command command, std::uint64_t address, std::uint32_t& value) {
    prepare(transaction_, command, address, &value, sizeof value);
    sc_core::sc_time delay;
    try {
      cpu.socket->b_transport(transaction_, delay);
    } catch (const ModelError& error) {
      simulation_.fault({&error.block(), error.mistake()});
    }
    return transaction_.get_response_status();
  }

  Random random_;
  Simulation& simulation_;
  std::vector<Cpu*> cores_;
  std::vector<std::uint64_t> pages_;
  std::vector<std::uint64_t> values_;  // that are worth writing: addresses, and what registers gave
  Transaction transaction_;
};

}  // namespace
}  // namespace weir

int sc_main(int argc, char* argv[]) {
  using namespace weir;
  System system(read_system(argv[4], {argv + 5, argv + argc}), {});
  Poker poker(std::stoull(argv[1]), system.simulation(), argv[2], argv[3]);
  sc_core::sc_spawn([&] { poker.run(); });
  const RunRecord record = system.run();
  fmt::print(stderr, "{}\n{} accesses taken\n", describe_outcome(record), poker.taken);
  _exit(exit_code(record.outcome.status));
}
