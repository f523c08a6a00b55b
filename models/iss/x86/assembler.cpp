#ifdef __x86_64__

#include "iss/x86/assembler.hpp"

#include <array>
#include <bit>

namespace weir::iss::x86 {
namespace {

constexpr size_t kLive = offsetof(State, meter) + offsetof(Meter, live);
constexpr size_t kLog = offsetof(State, tables) + offsetof(FastTables, undo);

}  // namespace

Assembler::Assembler(void* memory, size_t bytes, Callbacks callbacks)
    : CodeGenerator(bytes, memory), callbacks_(callbacks) {
  setDefaultJmpNEAR(true);
  for (const int bits : {32, 64}) {
    for (int host = 0; host < 16; ++host) hosts_.emplace_back(host, bits);
    for (unsigned guest = 0; guest < kRegisterCount; ++guest)
      homes_.push_back(Xbyak::AddressFrame(bits)[home_of(guest)]);
  }
  for (int host = 0; host < 16; ++host) float_hosts_.emplace_back(host);
  emit_float_masks();
  emit_enter_and_leave();
  emit_run_cold();
  for (size_t index = 0; index < refills_.size(); ++index) refills_[index] = emit_refill(index);
  grow_log_ = emit_unseen_call(callbacks.grow_log);
  heat = emit_unseen_call(callbacks.heat);
  emit_promote();
  without_loans_ = emit_interpret();
}

void Assembler::emit_float_masks() {
  float_masks_ = getCurr<const FloatMasks*>();
  for (const uint64_t mask : {0x7fULL << 24, 1ULL << 31, 0x7feULL << 52, 1ULL << 63}) {
    dq(mask);
    dq(0);
  }
}

// Under translated code, the Hart is the top of the stack, which is aligned for calls.
void Assembler::emit_enter_and_leave() {
  const std::array preserved{rbx, rbp, r12, r13, r14, r15};
  leave = getCurr();
  and_(rax, ~1);
  mov(qword[in_state(offsetof(State, pc))], rax);
  save_hart();
  pop(rsi);
  for (auto host = preserved.rbegin(); host != preserved.rend(); ++host) pop(*host);
  ret();

  enter = getCurr<Entry>();
  for (const Reg64& host : preserved) push(host);
  push(rsi);
  lea(rbp, ptr[rdi + kStateBias]);
  restore_hart();

  dispatch_ = getCurr();
  movzx(eax, byte[in_state(offsetof(State, privilege))]);
  and_(eax, 1);
  or_(rax, qword[in_state(offsetof(State, pc))]);
  test(r15, r15);
  jns(leave);
  jump_to_key();
}

void Assembler::emit_run_cold() {
  align(16);
  run_cold_ = getCurr();
  save_hart();
  mov(rdi, qword[rsp]);
  mov(rsi, reinterpret_cast<uintptr_t>(callbacks_.context));
  mov(rdx, rcx);
  mov(rax, reinterpret_cast<uintptr_t>(callbacks_.run_cold));
  call(rax);
  restore_hart();
  jmp(dispatch_);
}

const void* Assembler::begin_entry(const Translation& translation) {
  align(8);
  if (reinterpret_cast<uintptr_t>(getCurr()) % 16 == 0) dq(0);
  dq(reinterpret_cast<uintptr_t>(&translation));
  return getCurr();
}

const void* Assembler::emit_cold_entry(const Translation& translation) {
  const void* entry = begin_entry(translation);
  mov(rcx, reinterpret_cast<uintptr_t>(&translation));
  jmp(run_cold_);
  return entry;
}

Assembler::Interpreting Assembler::emit_interpret() {
  align(16);
  const void* start = getCurr();
  save_hart();
  mov(rdi, qword[rsp + 8]);
  mov(rsi, rax);
  mov(rax, reinterpret_cast<uintptr_t>(callbacks_.interpret));
  push(rax);
  call(rax);
  pop(rcx);
  restore_hart();
  test(rax, rax);
  ret();

  const void* left = getCurr();
  give_registers_back();
  jmp(dispatch_);
  return {start, left};
}

// The routine returns even if the block is left, or the processor would mispredict every return after that.
void Assembler::interpret(const Op& op) {
  forget_all();
  mov(rax, reinterpret_cast<uintptr_t>(&op));
  call(interpreting_.routine);
  jz(interpreting_.left);
}

// Nothing can look at the guest's registers meanwhile, so they need only survive the call. The top of the stack holds
// rax.
void Assembler::emit_call(const std::function<void()>& call_and_take_result) {
  const std::array saved{rdx, rsi, rdi, r8, r9, r10, r11, rax, rax};  // The second rax aligns the stack.
  for (const Reg64& host : saved) push(host);
  call_and_take_result();
  for (auto host = saved.rbegin(); host != saved.rend(); ++host) pop(*host);
  ret();
}

const void* Assembler::emit_refill(size_t index) {
  align(16);
  const void* start = getCurr();
  emit_call([&] {
    mov(qword[in_state(kLive)], r15);
    mov(rdi, qword[in_state(offsetof(State, memory))]);
    mov(rsi, rax);
    mov(rdx, rcx);
    call(qword[in_state(offsetof(State, refills) + index * sizeof(Refill))]);
    mov(r15, qword[in_state(kLive)]);
    mov(rcx, rax);
    sub(rcx, qword[rsp]);
    test(rax, rax);
  });
  return start;
}

// With rcx as the argument, which it keeps. So it does the copies of floats.
const void* Assembler::emit_unseen_call(Callbacks::Unseen callback) {
  const void* start = getCurr();
  mov(rax, rcx);
  emit_call([&] {
    constexpr size_t kHart = size_t{8} * 10;
    constexpr int kCopies = RegisterMap::kCopies;
    mov(rdi, qword[rsp + kHart]);
    sub(rsp, 8 * kCopies);
    for (int i = 0; i < kCopies; ++i) movsd(qword[rsp + size_t{8} * i], Xbyak::Xmm(RegisterMap::kFirstCopy + i));
    mov(rsi, reinterpret_cast<uintptr_t>(callbacks_.context));
    mov(rdx, rcx);
    mov(rax, reinterpret_cast<uintptr_t>(callback));
    call(rax);
    for (int i = 0; i < kCopies; ++i) movsd(Xbyak::Xmm(RegisterMap::kFirstCopy + i), qword[rsp + size_t{8} * i]);
    add(rsp, 8 * kCopies);
    mov(rcx, qword[rsp]);
  });
  return start;
}

Xbyak::Address Assembler::next_in_log() const { return qword[in_state(kLog + offsetof(UndoLog, next))]; }

// Sets ZF if the log is then full.
void Assembler::append_to_log(uint8_t kind) {
  constexpr size_t kKind = 7;  // The byte of that bit field.
  mov(rax, next_in_log());
  mov(qword[rax], rcx);
  if (kind < UndoLog::kDataSwap) {
    const Xbyak::Address old = Xbyak::AddressFrame(8 * kind)[rcx];
    kind < 4 ? movzx(ecx, old) : mov(sized(rcx, 8 * kind), old);
    mov(qword[rax + offsetof(UndoLog::Entry, old)], rcx);
    mov(rcx, qword[rax]);
  }
  mov(byte[rax + kKind], kind);
  add(rax, sizeof(UndoLog::Entry));
  mov(next_in_log(), rax);
  cmp(rax, qword[in_state(kLog + offsetof(UndoLog, end))]);
}

void Assembler::note(uint8_t kind) {
  append_to_log(kind);
  Label has_room;
  jne(has_room, T_SHORT);
  call(grow_log_);
  L(has_room);
}

// Its last step is a jump to grow_log_ or a return, so that the stack is the same for both.
void Assembler::emit_promote() {
  using Slot = LineTable::Slot;
  align(16);
  promote = getCurr();
  for (size_t at = 0; at < sizeof(LineTable::Entry); at += 16) {
    const Xbyak::Address front = xword[in_data_slot(offsetof(Slot, front) + at)];
    const Xbyak::Address second = xword[in_data_slot(offsetof(Slot, second) + at)];
    movups(xmm0, front);
    movups(xmm1, second);
    movups(front, xmm1);
    movups(second, xmm0);
  }
  Label is_logged;
  cmp(next_in_log(), 0);
  jne(is_logged, T_SHORT);
  ret();
  L(is_logged);
  append_to_log(UndoLog::kDataSwap);
  je(grow_log_);
  ret();
}

void Assembler::save_hart() {
  for (unsigned guest = 0; guest < kFirstFloatRegister; ++guest) {
    if (is_pinned(guest)) mov(qword[home_of(guest)], place_of(guest, 64));
  }
  mov(qword[in_state(kLive)], r15);
}

void Assembler::restore_hart() {
  for (unsigned guest = 0; guest < kFirstFloatRegister; ++guest) {
    if (is_pinned(guest)) mov(place_of(guest, 64), qword[home_of(guest)]);
  }
  mov(r15, qword[in_state(kLive)]);
}

void Assembler::use(RegisterMap map) {
  map_ = std::move(map);
  known = {};
  interpreting_ = map_.loans().empty() ? without_loans_ : emit_interpret();
}

void Assembler::borrow_registers() {
  for (const RegisterMap::Loan& loan : map_.loans()) exchange(Reg64(loan.host), loan.lender, loan.borrower);
}

void Assembler::give_registers_back() {
  for (const RegisterMap::Loan& loan : map_.loans()) exchange(Reg64(loan.host), loan.borrower, loan.lender);
}

void Assembler::exchange(const Reg64& host, unsigned outgoing, unsigned incoming) {
  mov(qword[home_of(outgoing)], host);
  mov(host, qword[home_of(incoming)]);
}

void Assembler::extend(unsigned guest) {
  if (!known.is_unextended(guest)) return;
  known.unextended &= ~Knowledge::bit(guest);
  movsxd(Reg64(map_.host_of(guest)), place_of(guest, 32));
}

void Assembler::extend_all() {
  while (known.unextended != 0) extend(std::countr_zero(known.unextended));
}

const Operand& Assembler::source(unsigned guest, unsigned bits) {
  if (bits == 64) extend(guest);
  return place_of(guest, bits);
}

const Operand& Assembler::place_of(unsigned guest, unsigned bits) const {
  if (is_pinned(guest)) return hosts_[bits / 64 * 16 + map_.host_of(guest)];
  return homes_[bits / 64 * kRegisterCount + guest];
}

Reg32e Assembler::in_register(unsigned guest, unsigned bits, const Reg64& scratch) {
  const Reg32e host = own_or(guest, bits, scratch);
  copy(host, guest);
  return host;
}

void Assembler::copy(const Reg32e& to, unsigned guest) {
  if (to.getIdx() == rcx.getIdx()) spare();
  if (guest == 0) return mov(to.cvt32(), 0);
  const Operand& from = source(guest, to.getBit());
  if (map_.host_of(guest) != to.getIdx()) mov(to, from);
}

void Assembler::set(unsigned guest, const Xbyak::Reg& value) {
  known.forget(guest);
  if (map_.host_of(guest) != value.getIdx() && guest != kSinkRegister) mov(place_of(guest, 64), value.cvt64());
}

void Assembler::set_word(unsigned guest, const Xbyak::Reg& value) {
  const bool defers = defers_extension && map_.host_of(guest) == value.getIdx();
  const Reg32e extended = destination(guest, 64);
  if (!defers) movsxd(extended.cvt64(), value.cvt32());
  set(guest, extended);
  known.narrow |= Knowledge::bit(guest);
  if (defers) known.unextended |= Knowledge::bit(guest);
}

void Assembler::set_constant(unsigned guest, uint64_t value, const Reg64& scratch) {
  if (guest == kSinkRegister) return;
  const bool is_narrow = static_cast<int64_t>(value) == static_cast<int32_t>(value);
  known.forget(guest);
  if (is_narrow) known.narrow |= Knowledge::bit(guest);
  if (is_pinned(guest) || is_narrow) return mov(place_of(guest, 64), value);
  mov(scratch, value);
  set(guest, scratch);
}

const Operand& Assembler::float_source(unsigned guest) const {
  if ((known.copied & Knowledge::bit(guest)) != 0) return float_hosts_[map_.copy_of(guest)];
  return place_of(guest, 64);
}

void Assembler::copy_float(const Xbyak::Xmm& to, unsigned guest) {
  const Operand& from = float_source(guest);
  if (from.isMEM()) return vmovsd(to, from.getAddress());
  if (from.getIdx() != to.getIdx()) vmovaps(to, from);
}

Xbyak::Xmm Assembler::float_in_register(unsigned guest) {
  copy_float(copy_of(guest), guest);
  note_copy(guest);
  return copy_of(guest);
}

void Assembler::set_float(unsigned guest, const Xbyak::Xmm& value) {
  known.forget(guest);
  vmovsd(qword[home_of(guest)], value);
  if (value.getIdx() != map_.copy_of(guest)) vmovaps(copy_of(guest), value);
  note_copy(guest);
}

void Assembler::note_copy(unsigned guest) {
  forget_copies_in(map_.copy_of(guest), map_.copy_of(guest) + 1);
  known.copied |= Knowledge::bit(guest);
}

void Assembler::forget_copies_in(int first, int end) {
  for (unsigned guest = kFirstFloatRegister; known.copied != 0 && guest < kSinkRegister; ++guest) {
    if (map_.copy_of(guest) >= first && map_.copy_of(guest) < end) known.copied &= ~Knowledge::bit(guest);
  }
}

void Assembler::copy_again(uint64_t floats) {
  for (; floats != 0; floats &= floats - 1) {
    const unsigned guest = std::countr_zero(floats);
    vmovsd(copy_of(guest), qword[home_of(guest)]);
  }
}

void Assembler::load_spare(size_t place) {
  if (std::exchange(known.in_rcx, place) != place) mov(rcx, qword[in_state(place)]);
}

// JumpTable::find()
void Assembler::jump_to_key() {
  using Hint = BlockNumbers::Hint;
  static_assert(BlockNumbers::place_of(6) * sizeof(Hint) == size_t{6} * 8);
  lea(ecx, ptr[rax * 8]);
  and_(ecx, (BlockNumbers::kHints - 1) * sizeof(Hint));
  add(rcx, qword[in_state(offsetof(State, jumps.hints))]);
  cmp(rax, qword[rcx + offsetof(Hint, key)]);
  jne(leave);
  mov(rcx, qword[rcx + offsetof(Hint, number)]);
  cmp(rcx, qword[in_state(offsetof(State, jumps.size))]);
  jae(leave);
  shl(rcx, 3);
  add(rcx, qword[in_state(offsetof(State, jumps.slots))]);
  jmp(qword[rcx]);
}

void Assembler::jump_to_number(uint32_t number) {
  mov(rcx, qword[in_state(offsetof(State, jumps.slots))]);
  jmp(qword[rcx + number * sizeof(void*)]);
}

void Assembler::link(uint32_t number, const void* entry) {
  mov(rcx, qword[in_state(offsetof(State, jumps.slots))]);
  lea(rax, ptr[rip + entry]);
  mov(qword[rcx + number * sizeof(void*)], rax);
}

void Assembler::replace_with_jump(const void* instruction, const void* target) {
  const size_t end = getSize();
  setSize(static_cast<const uint8_t*>(instruction) - getCode());
  jmp(target, T_NEAR);
  setSize(end);
}

}  // namespace weir::iss::x86

#endif
