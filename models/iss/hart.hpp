#pragma once

#include <memory>

#include "base/touch.hpp"
#include "iss/block_store.hpp"
#include "iss/checkpoint.hpp"
#include "iss/csr_file.hpp"
#include "iss/memory_unit.hpp"
#include "iss/observer.hpp"
#include "iss/state.hpp"

namespace weir::iss {

// Why Hart::run() returned.
enum class Stop : uint8_t {
  none,                // It has not.
  early,               // The time of its next step has not come. That may be inside a block.
  spins,               // It is parked in a loop; see parked_until().
  limit,               // It has reached its limit of instructions.
  wait_for_interrupt,  // wfi
  wait_for_store,      // wrs.nto
  wait_briefly,        // wrs.sto
  blocked,             // A device could not answer yet; the instruction has not retired.
  unhandled_trap,      // See last_trap().
  halted,
};

// One RISC-V hardware thread, with no notion of SystemC.
class Hart {
 public:
  struct Options {
    Isa isa;
    uint64_t id = 0;
    EngineKind engine = EngineKind::interpreter;
    bool is_careful = false;  // It takes one step at a time, and none out of order.
    uint64_t instruction_limit = UINT64_MAX;
    WarmUp warm_up{};
    size_t capacity = kStoreCapacity;
  };

  Hart(const Options& options, PipelineTiming& pipeline, MemoryTiming& timing, Environment& environment);
  Hart(const Hart&) = delete;
  Hart& operator=(const Hart&) = delete;

  // Takes the steps that are before Environment::due(), and maybe more that it can undo. Those that it took ahead
  // before are now final. `present` is the last cycle that is not in the future.
  Stop run(Cycles present);
  // Undoes the steps that it has taken ahead, from that cycle on.
  void rewind(Cycles cycle);
  bool is_ahead() const { return state.tables.undo.is_on(); }
  bool is_parked() const { return spin_.cycles != 0; }
  Cycles parked_until() const;
  // When it is not ahead: if it would spin for ever unless disturbed, an address that it would load from. Adds all
  // the accesses that it would ever make to `touches`.
  std::optional<Address> foresee_spin(bool is_thorough, std::vector<Touch>& touches);
  // Whether the wait that run() ended with is over. A blocked access is also worth retrying when its device says so.
  bool can_resume(Stop stop) const;

  // These are exact inside its Environment, and between calls of run() unless it is ahead.
  const Isa& isa() const { return isa_; }
  Address pc() const { return state.current != nullptr ? state.current->pc : state.pc; }
  Cycles cycles() const { return state.now(); }
  uint64_t instructions() const { return state.meter.instructions() + instructions_in(state.unbilled()); }
  const CsrFile& csrs() const { return csrs_; }
  MemoryUnit& memory() { return memory_; }
  const MemoryUnit& memory() const { return memory_; }
  const Trap& last_trap() const { return last_trap_; }
  void set_interrupt(Interrupt interrupt, bool level);
  void revoke(AddressRange range);
  // Until reset(), once the present instruction has ended.
  void halt();
  // Between calls of run(). Registers are as at power-on, while cycles and instructions go on counting.
  void reset(Address pc);

  // Before the hart first runs. The observer must outlive the hart's running.
  void observe(Observer& observer);
  // When it is not ahead.
  void reconsider_observers();
  // Before the hart first runs. It has at most one.
  void probe(ProbeReader& reader);
  ProbeReader* probe_reader() const { return reader_; }
  Costs costs() const;
  // Tells the observers of whatever part of `totals` they have not heard of.
  void report_waiting(const Costs& totals);

  // ---- For a debugger, which must be an observer. Each takes effect before the next instruction starts.

  void move_pc(Address pc);
  std::optional<Address> moved_pc() const { return observation_ ? observation_->moved_pc : std::nullopt; }
  void set_csr(unsigned number, uint64_t value);
  void reread_code();

  // For the engine, which has a new way into a block that is linked. If it is vacant, the hart finds the block again.
  void relink(BlockKey key, const void* entry) { jumps_.put(store_->number_of(key), entry); }

  // ---- For the meanings of instructions.

  Next leave(Tally cost, Address next_pc) {
    state.meter.live += cost;
    state.pc = next_pc;
    return nullptr;
  }
  Next raise(const Op* op, Exception exception, uint64_t value);
  Next reject(const Op* op) { return raise(op, Exception::illegal_instruction, op->instruction.bits); }

  // A step that cannot be undone lies between these two. If the first is false, the step must do nothing, and return
  // null. A result must be in its register before the second.
  bool reach(const Op* op);
  Next proceed(const Op* op);
  Next abandon(const Op* op, Completion completion, Exception fault);

  // The memory for a load or store that missed the fast tables, if it need not be reached.
  std::byte* find_again(const Op* op, Address address, AccessKind access, unsigned bytes) {
    const unsigned lane = lane_of(state.privilege, access);
    std::byte* host = skips_second_ways() ? state.tables.find_second(lane, address, bytes) : nullptr;
    return host != nullptr ? host : memory_.refill(access, address, {*op, state.privilege, bytes});
  }

  // Likewise, but the step must then end with go_on_after().
  std::byte* find_misaligned(const Op* op, Address address, AccessKind access, unsigned bytes) {
    if (address % bytes == 0 || !skips_second_ways() || memory_.pretends()) return nullptr;
    return memory_.find_misaligned(access, address, {*op, state.privilege, bytes});
  }
  Next go_on_after(const Op* op);

  // Stands for reach(), if find_again() has paid for the access but held its memory back.
  std::byte* take_held_back() {
    needs_attention_ = false;
    return memory_.take_held_back();
  }

  Next follow_branch(const Op* op, Handler branch);
  Next charge_for_operands(const Op* op);
  Next fetch(const Op* op);
  Next prefetch(const Op* op, Address address);
  Next fence_code(const Op* op);
  Next change_csr(const Op* op, uint64_t set, uint64_t clear);
  Next call_environment(const Op* op);
  Next breakpoint(const Op* op);
  Next return_from_trap(const Op* op, Privilege from);
  Next fence_pages(const Op* op, Address address);
  Next wait(const Op* op, Stop reason);

  State state;

 private:
  struct Observation {
    Costs news(const Costs& totals);

    std::vector<Observer*> observers{};
    bool was_careful = false;  // without them
    bool needs_all = false;
    Costs reported{};
    Observer::Place latest{};  // Of the instruction that started last.
    std::optional<Address> moved_pc{};
    bool must_leave_block = false;
    bool has_started = false;  // The instruction that it has paused at.
  };

  static constexpr Cycles kShortestBurst = 16;

  // hart_observed.cpp
  Observer::Place place() const { return {pc(), state.privilege}; }
  void begin_observed_block();
  bool starts_observed(const Block& block);
  void leave_block_soon();
  Next step_observed(const Op* op);
  Next run_observed(const Op* op, const Instruction& instruction);
  bool is_diverted_from_fetch_fault();
  void report_trap(const Trap& trap, Privilege from);

  // hart_probed.cpp. The steps so far must be final.
  void hand_over_probes();
  void flush_probes() {
    if (reader_ != nullptr) [[unlikely]]
      hand_over_probes();
  }

  // hart_order.cpp
  void go_on();
  void set_due(Cycles due);
  void renew_due() {
    if (!is_replaying_) set_due(environment_.due());
  }
  void start_block();
  void interpret(Next op);
  Next pause(const Op* op);
  Next put_off(const Op* op);
  bool may_run_ahead() const { return !is_careful_ && !is_replaying_ && !memory_.has_volatile_region(); }
  // A careful hart shows the cache more of its hits, which makes it a check on the others.
  bool skips_second_ways() const { return !is_careful_ || is_ahead(); }
  bool run_ahead();
  void commit();
  void undo();

  // hart_spins.cpp
  Counts find_pass(uint64_t most_instructions, const auto& run_block);
  bool finds_spin();
  void foresee(Next op, std::vector<Touch>& touches, std::optional<Address>& awaited);

  // Whether there is more to do before the next block than to enter it.
  bool has_business() const {
    return csrs_.interrupt_due() || code_is_stale_ || must_step_ || memory_.wants_new_rules() ||
           state.meter.instructions() >= instruction_limit_;
  }
  void attend_to_business();
  void find_block();
  void note_code_page(Address pc, BlockKey key);
  bool is_from_present_page(Address pc, bool may_walk);
  void step();
  bool is_stepping(const Op* op) const;
  void forget_code();
  bool has_few_blocks_unchanged();
  Next take_exception(const Op* op, Exception exception, uint64_t value);
  Next leave_after(const Op* op);
  void stop(Stop reason);
  void update_context() { memory_.set_context(csrs_.data_rights(), csrs_.page_table()); }
  void follow_in_table(const Op* op, bool taken);
  void take_trap(const Trap& trap);
  void enter_trap(const Trap& trap);
  void take_fetch_fault(size_t bytes_found);
  bool is_semihosting_call(const Op* op);
  bool absorbs(const Instruction& store, Completion completion);

  const Isa isa_;

  PipelineTiming& pipeline_;
  MemoryTiming& timing_;
  Environment& environment_;
  BlockRules rules_;
  CsrFile csrs_;
  MemoryUnit memory_;
  std::shared_ptr<BlockStore> store_;
  JumpTable jumps_{state.jumps};
  std::unique_ptr<Observation> observation_;
  ProbeReader* reader_ = nullptr;
  std::unique_ptr<Block> stepped_;  // The block of step(), in which the hart may pause too.
  const Op* paused_at_ = nullptr;
  const Handler* single_steps_;
  const uint64_t instruction_limit_;

  Cycles due_ = 0;
  Cycles present_ = 0;                   // The cycle of the latest step that could not be undone.
  Cycles longest_block_ = 0;             // Of those that it has linked.
  Cycles burst_ = Meter::kLongestSlice;  // How far it runs past `due_`. That shrinks when the work is wasted.
  Counts spin_;                          // What a pass takes, while it is parked.
  unsigned patience_ = 1;
  unsigned slices_waited_ = 0;
  unsigned searches_ = 0;
  bool is_careful_;
  bool is_in_engine_ = false;
  bool is_replaying_ = false;
  bool is_repeatable_ = false;  // No step of this pass has met the system or read a counter.

  Stop stop_ = Stop::none;
  bool needs_attention_ = false;  // The block must not go on past the present instruction.
  bool code_is_stale_ = true;
  bool must_step_ = false;
  Checkpoint checkpoint_;
  Trap last_trap_;
  Address last_handler_ = 0;
  uint64_t instructions_at_trap_ = ~uint64_t{0};
};

}  // namespace weir::iss
