#pragma once

#include <optional>

#include "iss/environment.hpp"
#include "iss/page_table.hpp"
#include "iss/pmp.hpp"
#include "iss/state.hpp"

namespace weir::iss {

// The control and status registers of a hart, and what traps do to them.
class CsrFile {
 public:
  CsrFile(State& state, const Isa& isa, Environment& environment, uint64_t hart_id)
      : state_(state), isa_(isa), environment_(environment), hart_id_(hart_id) {}

  // As at power-on, but for the interrupts that devices hold pending.
  void reset();

  // Writing such a register changes nothing that is checked only between blocks.
  static bool is_plain_data(unsigned number);
  // What an access depends on or changes, besides what a Checkpoint holds.
  enum class Exposure { nothing, counter, system };
  static Exposure exposure_of(unsigned number, bool writing);
  // Whether the present privilege may use the register, if it exists.
  bool accessible(unsigned number, bool writing) const;
  std::optional<uint64_t> read(unsigned number) const;
  // What an instruction that sets or clears bits starts from, given what it has read.
  uint64_t basis_of_change(unsigned number, uint64_t read) const;
  // For the instruction at State::current. Returns true if PMP has changed.
  bool write(unsigned number, uint64_t value);

  const Pmp& pmp() const { return pmp_; }
  const PageTable& page_table() const { return page_table_; }
  Rights data_rights() const;
  // A `wrs` may wait where a `wfi` may not.
  bool may_wait(bool is_wfi) const;
  bool may_return_from(Privilege mode) const;
  bool may_manage_pages() const;

  void set_pending(Interrupt interrupt, bool level);
  // What ends `wfi`, whether or not a trap follows.
  bool interrupt_pending() const { return (pending() & enabled_) != 0; }
  bool interrupt_due() const { return interrupt_pending() && (pending() & takeable()) != 0; }
  // Whether raising it would make a trap due.
  bool would_take(Interrupt interrupt) const;
  Interrupt most_urgent_interrupt() const;

  // Of the mode that would take the trap. 0 if it has none.
  Address exception_handler(const Trap& trap) const { return mode(target_of(trap)).vector & ~Address{3}; }
  // Each returns the new PC.
  Address enter_trap(const Trap& trap);
  Address leave_trap(Privilege from);

 private:
  // mcycle or minstret, kept as a distance from the meter's count so that it costs nothing to run.
  struct EventCounter {
    uint64_t base = 0;
    bool inhibited = false;

    uint64_t at(uint64_t count) const { return inhibited ? base : base + count; }
    void set(uint64_t value, uint64_t count) { base = inhibited ? value : value - count; }
    void inhibit(bool now, uint64_t count) {
      const uint64_t value = at(count);
      inhibited = now;
      set(value, count);
    }
  };

  // scounteren starts with these, so that a program that knows no supervisor mode needs only mcounteren.
  static constexpr uint32_t kEveryCounter = 7;

  // What machine mode and supervisor mode each have.
  struct Mode {
    bool interrupts_on = false;
    bool interrupts_were_on = false;
    Privilege previous = Privilege::user;
    uint32_t counters = 0;  // that lower modes may read
    uint64_t vector = 0;
    uint64_t scratch = 0;
    uint64_t trap_pc = 0;
    uint64_t trap_cause = 0;
    uint64_t trap_value = 0;
    uint64_t environment = 0;
  };

  Mode& mode(Privilege privilege) { return privilege == Privilege::machine ? machine_ : supervisor_; }
  const Mode& mode(Privilege privilege) const { return privilege == Privilege::machine ? machine_ : supervisor_; }
  bool has_supervisor() const { return isa_.has(kSupervisor); }
  bool has_compare() const { return machine_.environment >> 63 != 0; }  // menvcfg.STCE
  Privilege target_of(const Trap& trap) const;
  uint32_t pending() const { return lines_ | injected_; }
  uint32_t takeable() const;
  std::optional<uint64_t> read_twin(unsigned number) const;
  void write_twin(unsigned number, uint64_t value);
  std::optional<uint64_t> read_supervisors(unsigned number) const;
  void write_supervisors(unsigned number, uint64_t value);
  void update_alarm();
  uint64_t with_half(uint64_t whole, bool upper, uint64_t value) const;
  std::optional<uint64_t> read_counter(unsigned number) const;
  void write_counter(unsigned number, uint64_t value);
  uint64_t count(unsigned counter, Tally unbilled) const;
  std::optional<uint64_t> read_pmp_config(unsigned index) const;
  bool write_pmp_config(unsigned index, uint64_t value);
  uint64_t status() const;
  void set_status(uint64_t value);

  State& state_;
  const Isa& isa_;
  Environment& environment_;
  uint64_t hart_id_;
  Pmp pmp_;

  Mode machine_;
  Mode supervisor_{.counters = kEveryCounter};
  uint64_t switches_ = 0;  // MPRV, SUM, MXR, TVM, TW and TSR, as in mstatus
  uint32_t lines_ = 0;     // the interrupts that devices hold pending
  uint32_t injected_ = 0;  // and those that software does
  uint32_t enabled_ = 0;
  uint32_t delegated_interrupts_ = 0;
  uint32_t delegated_exceptions_ = 0;
  uint64_t compare_ = ~uint64_t{0};  // stimecmp
  PageTable page_table_;
  std::array<EventCounter, 3> counters_;  // By the low bits of the CSR's number; `time` is not kept here.
};

}  // namespace weir::iss
