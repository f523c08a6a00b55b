#ifdef __x86_64__

#include "iss/x86/assembler.hpp"

#include <array>

namespace weir::iss::x86 {
namespace {

struct Pin {
  unsigned guest;
  int host;
};

constexpr auto kPins = std::to_array<Pin>({{6, Operand::R14},     // t1
                                           {8, Operand::R13},     // s0
                                           {9, Operand::R12},     // s1
                                           {10, Operand::R8},     // a0
                                           {11, Operand::R9},     // a1
                                           {12, Operand::RBX},    // a2
                                           {13, Operand::RDX},    // a3
                                           {14, Operand::RSI},    // a4
                                           {15, Operand::RDI},    // a5
                                           {16, Operand::R10},    // a6
                                           {17, Operand::R11}});  // a7

constexpr size_t kLive = offsetof(State, meter) + offsetof(Meter, live);

}  // namespace

Assembler::Assembler(void* memory, size_t bytes, Fallback fallback) : CodeGenerator(bytes, memory) {
  setDefaultJmpNEAR(true);
  for (unsigned guest = 0; guest < kRegisterCount; ++guest) {
    for (const unsigned bits : {32, 64}) {
      hosts_.push_back(is_pinned(guest) ? pinned(guest, bits) : Reg32e(rax));
      homes_.push_back((bits == 32 ? dword : qword)[home_of(guest)]);
    }
  }
  const std::array preserved{rbx, rbp, r12, r13, r14, r15};
  Label dispatch;

  // The context is the top of the stack, which stays aligned for calls.
  enter = getCurr<Entry>();
  for (const Reg64& host : preserved) push(host);
  push(rsi);
  lea(rbp, ptr[rdi + kStateBias]);
  restore_hart();
  L(dispatch);
  movzx(eax, byte[in_state(offsetof(State, privilege))]);
  or_(rax, qword[in_state(offsetof(State, pc))]);
  test(r15, r15);
  Label out;
  jns(out);
  jump_to_key();

  L(out);
  leave = getCurr();
  and_(rax, ~1);
  mov(qword[in_state(offsetof(State, pc))], rax);
  save_hart();
  pop(rsi);
  for (auto host = preserved.rbegin(); host != preserved.rend(); ++host) pop(*host);
  ret();

  align(32);
  interpret = getCurr();
  save_hart();
  mov(rdi, qword[rsp + 8]);
  mov(rsi, rax);
  mov(rax, reinterpret_cast<uintptr_t>(fallback));
  push(rax);
  call(rax);
  pop(rcx);
  restore_hart();
  test(rax, rax);
  Label left;
  jz(left);
  ret();
  L(left);
  pop(rcx);
  jmp(dispatch);
}

int Assembler::host_index(unsigned guest) {
  for (const Pin& pin : kPins) {
    if (pin.guest == guest) return pin.host;
  }
  return -1;
}

void Assembler::save_hart() {
  for (const Pin& pin : kPins) mov(qword[home_of(pin.guest)], Reg64(pin.host));
  mov(qword[in_state(kLive)], r15);
}

void Assembler::restore_hart() {
  for (const Pin& pin : kPins) mov(Reg64(pin.host), qword[home_of(pin.guest)]);
  mov(r15, qword[in_state(kLive)]);
}

const Operand& Assembler::source(unsigned guest, unsigned bits) const {
  const size_t index = 2 * guest + bits / 64;
  return is_pinned(guest) ? static_cast<const Operand&>(hosts_[index]) : homes_[index];
}

Reg32e Assembler::in_register(unsigned guest, unsigned bits, const Reg64& scratch) {
  const Reg32e host = is_pinned(guest) ? pinned(guest, bits) : sized(scratch, bits);
  copy(host, guest);
  return host;
}

void Assembler::copy(const Reg32e& to, unsigned guest) {
  if (guest == 0) {
    mov(to.cvt32(), 0);
  } else if (host_index(guest) != to.getIdx()) {
    mov(to, source(guest, to.getBit()));
  }
}

void Assembler::set(unsigned guest, const Xbyak::Reg& value) {
  if (host_index(guest) != value.getIdx() && guest != kSinkRegister) mov(source(guest, 64), value.cvt64());
}

void Assembler::set_constant(unsigned guest, uint64_t value, const Reg64& scratch) {
  if (guest == kSinkRegister) return;
  if (is_pinned(guest) || static_cast<int64_t>(value) == static_cast<int32_t>(value)) {
    return mov(source(guest, 64), value);
  }
  mov(scratch, value);
  set(guest, scratch);
}

void Assembler::jump_to_key() {
  static_assert(State::jump_slot(6) == 3 && State::jump_slot(7) == (3 ^ State::kJumpSlots / 2));
  imul(ecx, eax, State::kJumpSlots);
  xor_(ecx, eax);
  and_(ecx, 2 * (State::kJumpSlots - 1));
  jmp(qword[in_state(offsetof(State, jumps)) + rcx * 4]);
}

}  // namespace weir::iss::x86

#endif
