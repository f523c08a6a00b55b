#include "iss/hart.hpp"

#include <cstring>
#include <utility>

#include "iss/interpreter.hpp"

namespace weir::iss {

Hart::Hart(const Options& options, PipelineTiming& pipeline, MemoryTiming& timing, Environment& environment)
    : state(timing.fetch_rule(), timing.data_rule(), pipeline.branch_rule().shape),
      isa_(options.isa),
      pipeline_(pipeline),
      timing_(timing),
      environment_(environment),
      rules_{isa_,           pipeline.signature(),        timing.fetch_rule(),   timing.data_rule(),
             options.engine, pipeline.follows_branches(), pipeline.branch_rule()},
      csrs_(state, isa_, environment, options.id),
      memory_(state, isa_, csrs_.pmp(), timing, environment, pipeline.miss_window()),
      single_steps_(single_steps(rules_)),
      instruction_limit_(options.instruction_limit),
      is_careful_(options.is_careful) {
  rules_.warm_up = options.warm_up;
  rules_.capacity = options.capacity;
  memory_.adapt(rules_);
  pipeline.watch(state.predictor);
}

// ---- Between blocks

void Hart::attend_to_business() {
  if (state.meter.instructions() >= instruction_limit_) return stop(Stop::limit);
  if (memory_.wants_new_rules() || !store_) {
    // Translating is wasted on a hart that takes its steps one by one.
    if (is_careful_) rules_.engine = EngineKind::interpreter;
    memory_.adapt(rules_);
    store_.reset();
    code_is_stale_ = true;
  }
  if (code_is_stale_) forget_code();
  if (csrs_.interrupt_due()) {
    take_trap({.is_interrupt = true, .code = static_cast<unsigned>(csrs_.most_urgent_interrupt()), .pc = state.pc});
  } else {
    std::exchange(must_step_, false) ? step() : find_block();
  }
  renew_due();
}

void Hart::find_block() {
  const BlockKey key = block_key(state.pc, state.privilege);
  if (store_->linked(jumps_, key) != nullptr) return;
  const std::span<const std::byte> code = memory_.code_at(state.pc);
  if (whole_instruction(code) == 0) return take_fetch_fault(code.size());
  if (store_->full()) forget_code();
  const Address last = isa_.wrap(state.pc + whole_instruction(code) - 1);
  if (memory_.is_paging()) {
    for (const Address pc : {state.pc, last}) is_from_present_page(pc, true);
  }
  const Block& block = store_->link(jumps_, key, code, pipeline_);
  longest_block_ = std::max(longest_block_, block.cycles());
  if ((observation_ && starts_observed(block)) || !memory_.is_paging()) return;
  note_code_page(state.pc, key);
  if (page_of(last) != page_of(state.pc)) note_code_page(last, key);
}

// That block has just been read from the page of `pc`.
void Hart::note_code_page(Address pc, BlockKey key) {
  memory_.code_pages()->add_block(block_key(page_of(pc), state.privilege), store_->number_of(key),
                                  [this](Address physical) { return memory_.whole_page(physical); });
}

// False if the page has moved or changed, whose blocks it then unlinks if it `may_walk`. A fault is for the fetch to
// find.
bool Hart::is_from_present_page(Address pc, bool may_walk) {
  const BlockKey page = block_key(page_of(pc), state.privilege);
  const std::optional<Address> physical = memory_.locate_code(pc, may_walk);
  if (!physical) return may_walk;
  if (memory_.code_pages()->is_at(page, *physical)) return true;
  return may_walk && memory_.code_pages()->place(page, *physical, memory_.whole_page(*physical), jumps_);
}

// Makes one instruction a block of its own, where a longer one would reach past the end of executable memory.
void Hart::step() {
  const std::span<const std::byte> code = memory_.code_at(state.pc);
  const size_t length = whole_instruction(code);
  if (length == 0) return take_fetch_fault(code.size());
  stepped_ = std::make_unique<Block>(block_key(state.pc, state.privilege), code.first(length), rules_, pipeline_);
  if (observation_) is_careful_ = true;
  pause(stepped_->ops.data());
}

bool Hart::is_stepping(const Op* op) const {
  return stepped_ && std::ranges::any_of(stepped_->ops, [op](const Op& own) { return &own == op; });
}

// Only between blocks, since it may free the store that this hart's code is in.
void Hart::forget_code() {
  if (store_ && !store_->full()) {
    jumps_.clear();
  } else {
    store_ = BlockStore::shared(rules_);
    store_->adopt(jumps_);
  }
  if (memory_.is_paging()) memory_.code_pages()->clear();
  code_is_stale_ = false;
}

Next Hart::leave_after(const Op* op) {
  state.meter.end_slice();
  return leave(op->after(), op->next_pc());
}

void Hart::stop(Stop reason) {
  if (stop_ != Stop::halted) stop_ = reason;
  needs_attention_ = true;
  state.meter.end_slice();
}

bool Hart::can_resume(Stop stop) const {
  if (stop == Stop::blocked) return csrs_.interrupt_due();
  return csrs_.interrupt_pending() || (stop != Stop::wait_for_interrupt && !memory_.can_wait_for_store());
}

// ---- Calls from outside

void Hart::set_interrupt(Interrupt interrupt, bool level) {
  if (level && is_ahead() && csrs_.would_take(interrupt)) environment_.fall_back();
  csrs_.set_pending(interrupt, level);
  if (csrs_.interrupt_due()) needs_attention_ = true;
}

void Hart::revoke(AddressRange range) {
  if (is_ahead()) environment_.fall_back();
  if (memory_.revoke(range)) code_is_stale_ = needs_attention_ = true;
}

void Hart::halt() { stop(Stop::halted); }

void Hart::reset(Address pc) {
  if (paused_at_ != nullptr) leave(paused_at_->before, pc);
  state.current = paused_at_ = nullptr;
  state.probes.cut_to(0);
  if (observation_) observation_->has_started = false;
  stop_ = Stop::none;
  must_step_ = false;
  code_is_stale_ = true;
  state.registers = {};
  state.pc = pc;
  state.privilege = Privilege::machine;
  state.float_status = FloatStatus::off;
  state.float_rounding = state.float_flags = 0;
  csrs_.reset();
  timing_.invalidate_code();
  timing_.invalidate(AddressRange::everything());
  memory_.drop_reservation();
  update_context();
  memory_.protection_changed();
}

// ---- Traps

Next Hart::raise(const Op* op, Exception exception, uint64_t value) {
  return reach(op) ? take_exception(op, exception, value) : nullptr;
}

Next Hart::take_exception(const Op* op, Exception exception, uint64_t value) {
  leave(op->before, op->pc);
  take_trap({.code = static_cast<unsigned>(exception), .pc = op->pc, .value = value});
  renew_due();
  return nullptr;
}

void Hart::take_fetch_fault(size_t bytes_found) {
  if (is_diverted_from_fetch_fault()) return;
  const Address missing = isa_.wrap(state.pc + (bytes_found & 2));
  take_trap({.code = static_cast<unsigned>(memory_.fetch_fault()), .pc = state.pc, .value = missing});
}

void Hart::take_trap(const Trap& trap) {
  state.current = nullptr;
  const Privilege from = state.privilege;
  enter_trap(trap);
  report_trap(trap, from);
  if (reader_ == nullptr) return;
  state.probes.cut_to(0);  // an access that did not happen
  reader_->changed_mode(&trap);
}

void Hart::enter_trap(const Trap& trap) {
  // If the first instruction of the handler of exceptions traps, it always will. The trap that led there is reported.
  const bool loops = trap.pc == last_handler_ && trap.pc == csrs_.exception_handler(trap);
  if (instructions() == instructions_at_trap_ && loops) return stop(Stop::unhandled_trap);
  last_trap_ = trap;
  if (csrs_.exception_handler(trap) == 0) return stop(Stop::unhandled_trap);

  state.pc = last_handler_ = csrs_.enter_trap(trap);
  instructions_at_trap_ = instructions();
  must_step_ = false;
  memory_.drop_reservation();
  update_context();
  state.meter.spend(Activity::busy, std::max<Cycles>(pipeline_.trap_cycles(), 1));
  state.meter.end_slice();
}

Next Hart::return_from_trap(const Op* op, Privilege from) {
  if (!csrs_.may_return_from(from)) return reject(op);
  if (!reach(op)) return nullptr;
  const Address target = csrs_.leave_trap(from);
  memory_.drop_reservation();
  update_context();
  if (reader_ != nullptr) reader_->changed_mode(nullptr);
  state.meter.end_slice();
  return leave(op->taken, target);
}

Next Hart::call_environment(const Op* op) {
  constexpr std::array kCalls{Exception::machine_call, Exception::user_call, Exception::supervisor_call};
  return raise(op, kCalls[static_cast<size_t>(state.privilege)], 0);
}

Next Hart::breakpoint(const Op* op) {
  if (!reach(op)) return nullptr;
  const Completion served = is_semihosting_call(op) ? environment_.semihost() : Completion::fault;
  if (served == Completion::early) return put_off(op);
  renew_due();
  return served == Completion::done ? leave_after(op) : take_exception(op, Exception::breakpoint, op->pc);
}

bool Hart::is_semihosting_call(const Op* op) {
  constexpr std::array<uint32_t, 3> kSequence{0x01f01013, 0x00100073, 0x40705013};  // slli zero, ebreak, srai zero
  const std::span<const std::byte> code = memory_.code_at(isa_.wrap(op->pc - 4));
  return code.size() >= sizeof kSequence && std::memcmp(code.data(), kSequence.data(), sizeof kSequence) == 0;
}

// ---- Memory

Next Hart::abandon(const Op* op, Completion completion, Exception fault) {
  if (completion == Completion::early) return put_off(op);
  state.probes.cut_to(0);
  if (op->instruction.timing_class() == TimingClass::store && absorbs(op->instruction, completion))
    return leave_after(op);
  if (completion == Completion::fault) return take_exception(op, fault, memory_.fault_address());
  if (completion == Completion::page_fault) {
    const bool is_load = fault == Exception::load_fault;
    return take_exception(op, is_load ? Exception::load_page_fault : Exception::store_page_fault,
                          memory_.fault_address());
  }
  stop(completion == Completion::blocked ? Stop::blocked : Stop::halted);
  return leave(op->before, op->pc);
}

bool Hart::absorbs(const Instruction& store, Completion completion) {
  return (completion == Completion::fault || completion == Completion::page_fault) &&
         environment_.absorb_store(isa_.wrap(state.registers[store.rs1] + store.imm), store.access_bytes(),
                                   state.registers[store.rs2]);
}

Next Hart::fetch(const Op* op) {
  const Address first = isa_.wrap(op->pc + op->instruction.imm);
  if (memory_.pretends() && memory_.is_paging() && !is_from_present_page(first, false)) is_repeatable_ = false;
  if (memory_.pretends() || (skips_second_ways() && state.tables.holds_second(first, state.privilege))) return op + 1;
  const Miss miss(*op, state.privilege, op->instruction.bits);
  if (memory_.refill(AccessKind::fetch, first, miss) != nullptr) return op + 1;
  if (take_held_back() != nullptr) return proceed(op);
  if (!reach(op)) return nullptr;
  if (memory_.refill(AccessKind::fetch, first, miss.reached()) != nullptr) return proceed(op);
  if (memory_.is_paging() && !is_from_present_page(first, true) && !is_stepping(op)) {
    state.meter.end_slice();
    return leave(op->before, op->pc);
  }
  if (memory_.fetch(AddressRange::of(first, op->instruction.bits))) return proceed(op);
  if (is_stepping(op)) {
    const Trap fault{
        .code = static_cast<unsigned>(memory_.fetch_fault()), .pc = op->pc, .value = memory_.fault_address()};
    leave(op->before, op->pc);
    if (!is_diverted_from_fetch_fault()) take_trap(fault);
    return nullptr;
  }
  must_step_ = true;
  state.meter.end_slice();
  return leave(op->before, op->pc);
}

Next Hart::prefetch(const Op* op, Address address) {
  if (rules_.data.is_free || memory_.pretends()) return op + 1;
  if (!reach(op)) return nullptr;
  memory_.prefetch(address);
  return proceed(op);
}

Next Hart::fence_code(const Op* op) {
  if (!reach(op)) return nullptr;
  timing_.invalidate_code();
  if (!rules_.fetch.is_free || memory_.is_paging()) state.tables.code.drop(AddressRange::everything());
  if (memory_.is_paging()) memory_.code_pages()->fence_code();
  if (memory_.is_paging() || has_few_blocks_unchanged()) return proceed(op);
  code_is_stale_ = true;
  return leave_after(op);
}

// Comparing a few is quicker than finding each again.
bool Hart::has_few_blocks_unchanged() {
  constexpr size_t kFew = 16;
  return jumps_.used().size() <= kFew && std::ranges::all_of(jumps_.used(), [this](uint32_t number) {
           const Block& block = store_->engine().block_at(jumps_.at(number));
           return block.matches(memory_.code_at(block.pc()));
         });
}

Next Hart::fence_pages(const Op* op, Address address) {
  if (!csrs_.may_manage_pages()) return reject(op);
  if (!reach(op)) return nullptr;
  memory_.fence_pages(op->instruction.rs1 != 0 ? std::optional(address) : std::nullopt);
  return go_on_after(op);
}

// ---- Control

Next Hart::follow_branch(const Op* op, Handler branch) {
  if (memory_.pretends()) return branch(*this, op);
  if (!rules_.follows_branches) {
    const uint64_t retired = state.meter.instructions() + instructions_in(op->before);
    const Next next = branch(*this, op);
    const bool has_jumped = next == nullptr && state.meter.instructions() > retired;  // It may have trapped.
    if (next != nullptr || has_jumped) follow_in_table(op, has_jumped);
    return next;
  }
  if (op->instruction.opcode == Opcode::jalr) return branch(*this, op);
  // What a model has learnt cannot be undone.
  if (!reach(op)) return nullptr;
  const bool taken = branch(*this, op) == nullptr;
  state.meter.spend(Activity::busy, pipeline_.resolve_branch(op->pc, op->instruction.imm, taken));
  return taken ? nullptr : go_on_after(op);
}

void Hart::follow_in_table(const Op* op, bool taken) {
  BranchTable& table = state.predictor;
  const BranchRule& rule = rules_.branches;
  if (op->instruction.opcode == Opcode::jalr) {
    if (rule.shape.guesses_target_of(op->instruction) &&
        !table.learn_target(op->pc, block_key(state.pc, state.privilege), state.tables.undo))
      state.meter.live += make_tally(rule.wrong_target);
    return;
  }
  const bool is_wrong = table.predict(op->pc) != taken;
  table.learn(op->pc, taken, &state.tables.undo);
  ++table.branches;
  table.mispredictions += is_wrong ? 1 : 0;
  state.meter.live += make_tally(is_wrong ? rule.wrong_way : taken ? rule.rightly_taken : 0);
}

Next Hart::charge_for_operands(const Op* op) {
  const OperandCost& cost = *op->operand_cost;
  const uint64_t first = state.registers[cost.instruction.rs1];
  state.meter.live +=
      make_tally(static_cast<int64_t>(cost.cycles(pipeline_, first, state.registers[cost.instruction.rs2])));
  return op + 1;
}

Next Hart::change_csr(const Op* op, uint64_t set, uint64_t clear) {
  state.current = op;
  const unsigned number = op->instruction.imm;
  const bool writing = op->instruction.writes_csr();
  const CsrFile::Exposure exposure = CsrFile::exposure_of(number, writing);
  if (exposure == CsrFile::Exposure::system && !reach(op)) return nullptr;
  if (exposure == CsrFile::Exposure::counter) is_repeatable_ = false;
  const std::optional<uint64_t> old = csrs_.accessible(number, writing) ? csrs_.read(number) : std::nullopt;
  if (!old) return reject(op);
  state.registers[op->instruction.rd] = *old;
  if (writing && csrs_.write(number, (csrs_.basis_of_change(number, *old) & ~clear) | set))
    memory_.protection_changed();
  if (writing && !CsrFile::is_plain_data(number)) {
    update_context();
    renew_due();  // It may have set the supervisor's timer.
    if (csrs_.interrupt_due() || memory_.wants_new_rules()) return leave_after(op);
  }
  return exposure == CsrFile::Exposure::system ? go_on_after(op) : op + 1;
}

Next Hart::wait(const Op* op, Stop reason) {
  if (reason != Stop::wait_briefly && !csrs_.may_wait(reason == Stop::wait_for_interrupt)) return reject(op);
  if (!reach(op)) return nullptr;
  stop(reason);
  return leave_after(op);
}

}  // namespace weir::iss
