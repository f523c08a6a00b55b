#pragma once

#include <memory>
#include <vector>

#include "cpu/cpu.hpp"

namespace weir {

// The core-local interruptor, laid out as on QEMU's virt machine: msip at 4 * hart, mtimecmp at 0x4000 + 8 * hart and
// mtime at 0xbff8. Nothing ticks: only a compare value that lies ahead is an event.
class Clint final : public Device {
 public:
  static constexpr std::uint64_t kSize = 0x10000;

  Clint(const sc_module_name& name, const Config& config) : Device(name, config) {}

  // Makes `cpu` the next hart, counting from 0, and returns a socket for its bus. Call it in the constructor of the
  // module around them.
  TargetSocket& attach(Cpu& cpu);

  Frequency frequency() const { return *frequency_; }
  std::uint64_t ticks_at(Picos time) const { return clock_.cycles_in(time) + offset_; }

 private:
  // Holds one interrupt of a core raised from when mtime reaches `compare`.
  struct Alarm {
    Alarm(Clint& clint, Cpu& core, Cpu::Interrupt raised, std::uint64_t at);

    Cpu& cpu;
    Cpu::Interrupt interrupt;
    std::uint64_t compare;
    Timer timer;
  };

  struct Port final : Cpu::TimeSource {
    Port(Clint& owner, Cpu& core);
    std::uint64_t ticks_at(Picos time) const override { return clint.ticks_at(time); }
    void set_supervisor_alarm(std::uint64_t ticks) override;

    Clint& clint;
    TargetSocket socket;
    Alarm machine;
    std::unique_ptr<Alarm> supervisor;  // only on a core with that mode
    std::uint32_t software = 0;
  };

  void transport(Transaction& transaction, sc_core::sc_time& delay);
  void update(Alarm& alarm);

  Param<Frequency> frequency_{
      *this, "clock", 10_MHz, "Rate of mtime", assumed("as on QEMU's virt machine"), {{1_kHz, 100_GHz}}};
  const Clock clock_{*frequency_};
  std::uint64_t offset_ = 0;
  std::vector<std::unique_ptr<Port>> ports_;
};

}  // namespace weir
