#pragma once

#include "cpu/cpu.hpp"
#include "debug/gdb/triggers.hpp"
#include "system/node_code.hpp"

namespace weir::gdb {

struct Inferior;
class Thread;

// GDB's own numbers.
enum class Signal : std::uint8_t {
  interrupt = 2,
  illegal = 4,
  trap = 5,
  abort = 6,
  segmentation = 11,
  stop = 17,
  time_limit = 24,
};

struct Stop {
  Thread* thread = nullptr;
  Signal signal = Signal::trap;
  std::string detail = {};
};

// A core as GDB sees it. It stops the whole system by not returning from a call of its hart's.
class Thread final : public iss::Observer {
 public:
  // The system cannot hold one core and keep its timing, so a core that GDB has not resumed runs too, but unseen.
  enum class Order : std::uint8_t { unseen, run, step };

  class Listener {
   public:
    virtual ~Listener() = default;
    // Returns when the system may go on.
    virtual void stop(const Stop& stop) = 0;
    // Stops as if the thread that is leaving a breakpoint had done so. False if there is no such thread.
    virtual bool cut_step_short() = 0;
    // Whether any thread is.
    virtual bool is_stepping() const = 0;
  };

  // What stands in for the hart's state during one stop.
  struct View {
    Place place;
    std::array<std::uint64_t, iss::kRegisterCount> registers;
  };

  Thread(Cpu& cpu, const LinuxView* system, Inferior& inferior, unsigned id, Listener& listener);

  Cpu& cpu() const { return cpu_; }
  Inferior& inferior() const { return inferior_; }
  unsigned id() const { return id_; }
  View view() const;
  void move_pc(iss::Address pc);

  Order order() const { return order_; }
  void resume(Order order);
  bool is_leaving_trigger() const { return order_ == Order::step && step_leaves_trigger_; }
  // Shows the instruction that is being stepped as done, though it has to wait.
  void feign_step();
  // Shows the core as it was when the instruction at `pc` trapped, if that was its last trap, and says how.
  std::optional<Signal> show_trap_at(iss::Address pc);
  // Likewise, if its operating system gave up on this core.
  std::optional<Signal> show_crash();

 private:
  // One execution of an instruction. Handlers that share a core differ in their stacks.
  struct Visit {
    iss::Address pc = 0;
    std::uint64_t stack = 0;

    bool operator==(const Visit&) const = default;
  };

  bool needs_all() const override;
  bool needs(iss::AddressRange code) const override;
  void starting(Place place, const iss::Instruction& instruction) override;
  void missing(Place place) override;
  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) override;
  void trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& costs) override;

  Visit visit_of(iss::Address pc) const;
  std::optional<std::string> find_hit(const Triggers& triggers, const iss::Instruction& instruction) const;
  void end_visit();

  Cpu& cpu_;
  const LinuxView* system_;  // or null
  Inferior& inferior_;
  unsigned id_;
  Listener& listener_;
  Order order_ = Order::unseen;
  std::optional<View> shown_;
  std::optional<std::pair<View, iss::Trap>> last_exception_;

  Visit visit_;
  // An access that blocks starts again, and must not be reported twice.
  std::vector<Visit> breaks_reported_;
  std::vector<Visit> watches_reported_;

  Visit step_from_;
  bool step_leaves_trigger_ = false;
  std::optional<Visit> interrupted_at_;  // A step passes over interrupts,
  bool in_system_call_ = false;          // and over what a handler's kernel does.
};

}  // namespace weir::gdb
