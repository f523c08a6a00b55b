#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cpu/bus_port.hpp"
#include "cpu/presets.hpp"
#include "iss/hart.hpp"
#include "kernel/device.hpp"
#include "timing/hierarchy.hpp"
#include "timing/pipeline.hpp"

namespace weir {

// A RISC-V core as a SystemC module: it gives a hart its socket, its turns and its sleep. It has no thread.
class Cpu final : public Device, public Runner, private iss::Environment {
 public:
  using Interrupt = iss::Interrupt;

  InitiatorSocket socket{"socket"};

  Cpu(const sc_module_name& name, const Config& config, std::uint64_t hart_id = 0);

  // Before the simulation starts. A core that is never started stays off, and counts as idle.
  void start(std::uint64_t pc);
  // Turns the core off. From inside a device access, that instruction still retires.
  void halt();
  // While the simulation runs: starts a core that is off, as at power-on.
  void restart(std::uint64_t pc);
  bool is_running() const { return phase_ == Phase::running; }
  bool halted() const { return phase_ == Phase::off; }

  void set_interrupt(Interrupt interrupt, bool level);
  // For Wire::connect().
  std::function<void(bool)> interrupt_input(Interrupt interrupt) {
    return [this, interrupt](bool level) { set_interrupt(interrupt, level); };
  }
  // Retries a blocked access, and ends a `wrs` that waits on a device's register.
  void wake();

  // From outside its own steps, call this before looking at its state or its counters.
  void fall_back() override;
  Prospect prospect(bool is_thorough, std::vector<Touch>& touches) override;

  // Indices are those of x0 to x31.
  std::uint64_t pc() const { return hart_.pc(); }
  std::uint64_t reg(unsigned index) const { return hart_.state.registers.at(index); }
  void set_reg(unsigned index, std::uint64_t value);
  bool in_user_mode() const { return hart_.state.privilege == iss::Privilege::user; }
  const iss::Isa& isa() const { return hart_.isa(); }
  const Clock& clock() const { return clock_; }
  // That of its present step, or else of its next.
  Picos local_time() const override { return clock_.time_of(hart_.cycles()); }

  // Whether the addresses of its present mode are virtual, and where its page table says that one leads.
  bool translates() const;
  std::optional<std::uint64_t> physical_address(std::uint64_t address);
  // For a kernel in machine mode: lets a debugger go on seeing a process there, at the addresses that this maps.
  void show_in_machine_mode(std::function<std::uint64_t(std::uint64_t)> to_physical) {
    machine_view_ = std::move(to_physical);
  }
  // Untimed and past PMP and the pages' rights, through the core's bus. False if any byte is out of reach.
  bool read_memory(std::uint64_t address, std::span<std::uint8_t> data);
  bool write_memory(std::uint64_t address, std::span<const std::uint8_t> data);

  // Serves the semihosting sequence, which without this is a breakpoint. So it is if `serve` returns false.
  // Hooks run at the core's own time.
  void on_semihosting(std::function<bool()> serve) { semihosting_ = std::move(serve); }
  // Runs after each of this core's stores that touches those bytes of memory.
  void on_store(std::uint64_t address, std::uint64_t bytes, std::function<void()> stored);
  // As iss::Environment::absorb_store().
  using StoreAbsorber = std::function<bool(std::uint64_t address, unsigned bytes, std::uint64_t value)>;
  void on_faulting_store(StoreAbsorber absorb) { absorb_ = std::move(absorb); }
  // Without a source, reading the `time` CSR traps.
  class TimeSource {
   public:
    virtual std::uint64_t ticks_at(Picos time) const = 0;
    // Holds the supervisor timer interrupt raised from that count on.
    virtual void set_supervisor_alarm(std::uint64_t ticks) = 0;

   protected:
    ~TimeSource() = default;
  };
  void set_timer(TimeSource& timer) { timer_ = &timer; }

  // Before the simulation starts. A core may have any number of observers, which must outlive its running.
  void observe(iss::Observer& observer) { hart_.observe(observer); }
  // A sleep is reported when it ends. This reports it so far, so that the observers' totals equal the counters.
  void update_observers();
  // For a debugger. After it has moved the PC or written a CSR, reconsider_sleep() ends a wait that no longer holds.
  iss::Hart& hart() { return hart_; }
  void reconsider_sleep() { resume_if_ready(); }

  // Ends the run as a guest fault. Firmware can pass on a trap that it caught but cannot handle.
  void report_trap(const iss::Trap& trap);

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  enum class Phase { off, running, asleep };

  struct Watch {
    iss::AddressRange range;
    std::function<void()> stored;
  };

  void take_turn();
  Picos run();
  void set_turn(Picos time) { time == kNever ? turn_.cancel() : turn_.at(time); }
  Picos act_on(iss::Stop stop);
  Cycles first_cycle_from(Key key) const;
  void fall_asleep(iss::Stop stop);
  Picos end_of_sleep() const;
  void wake_up();
  bool may_resume() const;
  void resume_if_ready();
  void spend_until(Picos time, iss::Activity activity);
  iss::Hart::Options hart_options(std::uint64_t hart_id) const;
  bool debug(tlm::tlm_command command, std::uint64_t address, std::span<std::uint8_t> data);
  Cycles cycles() const;
  Cycles cycles_of(iss::Activity activity) const;
  Counter activity_counter(const char* name, const char* description, iss::Activity activity);

  std::optional<iss::Region> find_region(iss::Address address, iss::AccessKind access) override;
  iss::Completion access_device(iss::AccessKind access, iss::Address address, std::span<std::byte> data,
                                bool locked) override;
  Cycles due() override;
  void arrive(Cycles cycle) override;
  std::optional<std::uint64_t> read_timer() override;
  void set_supervisor_alarm(std::uint64_t ticks) override;
  void reservation_lost(Picos when) override;
  iss::Completion semihost() override;
  bool absorb_store(iss::Address address, unsigned bytes, std::uint64_t value) override {
    return absorb_ && absorb_(address, bytes, value);
  }
  void watched_store(iss::AddressRange stored) override;

  Param<Frequency> frequency_{*this, "clock", 1_GHz, "Clock rate", {}, {{1_kHz, 100_GHz}}};
  Param<std::string> isa_{*this, "isa", "rv64gc_zawrs", "Instruction set; any instruction outside it traps"};
  Param<bool> has_supervisor_{*this, "supervisor", false, "Adds supervisor mode, with virtual memory and Sstc"};
  const Clock clock_{*frequency_};
  Slot<Pipeline> pipeline_{*this, "pipeline", "one_per_cycle"};
  Hierarchy hierarchy_{*this, clock_, [this] { return hart_.instructions(); },
                       [this] { return hart_.memory().cached_accesses(); }};

  Counter instructions_{*this, "instructions", "Instructions retired", [this] { return hart_.instructions(); }};
  Counter cycles_{*this, "cycles", "The sum of the five kinds below", [this] { return cycles(); }};
  Counter busy_ = activity_counter("busy_cycles", "Executing, or accessing a device", iss::Activity::busy);
  Counter cache_stall_ = activity_counter("cache_stall_cycles", "Waiting for memory", iss::Activity::cache_stall);
  Counter buffer_stall_ =
      activity_counter("buffer_stall_cycles", "Waiting for a data buffer", iss::Activity::buffer_stall);
  Counter polling_ = activity_counter("polling_cycles", "Waiting in wrs for a write", iss::Activity::polling);
  Counter idle_ = activity_counter("idle_cycles", "Asleep for lack of work, or off", iss::Activity::idle);

  BusPort port_{socket, hierarchy_, clock_};
  std::function<bool()> semihosting_;
  std::function<std::uint64_t(std::uint64_t)> machine_view_;
  StoreAbsorber absorb_;
  TimeSource* timer_ = nullptr;
  std::vector<Watch> watches_;

  const Picos quantum_ = simulation().options().is_exact() ? 0ns : *simulation().options().quantum;
  Phase phase_ = Phase::off;
  bool has_had_turn_ = false;
  bool needs_thread_ = false;
  bool is_on_thread_ = false;
  std::optional<std::uint64_t> restart_at_;
  Cycles turn_ends_ = 0;
  Key due_key_;  // It is seldom another from one step to the next.
  Cycles due_cycle_ = 0;
  Picos wakes_at_latest_ = kNever;
  iss::Stop waiting_for_ = iss::Stop::none;
  iss::Activity sleeps_as_ = iss::Activity::idle;
  iss::Address device_address_ = 0;       // Of the latest transaction.
  bool woken_ = false;                    // Since that began.
  Picos written_at_{0};                   // When the write that ended the latest reservation is complete.
  std::optional<iss::Address> spins_on_;  // As the latest prospect() found.
  Timer turn_{*this, [this] { take_turn(); }, Timer::Kind::turn};
  iss::Hart hart_;
};

}  // namespace weir
