#ifdef __x86_64__

#include <bit>

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

bool BlockEmitter::emit_memory(const Op& op) {
  const Instruction& instruction = op.instruction;
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  if (opcode == flw || opcode == fld || opcode == fsw || opcode == fsd) require_dirty_floats(as_, unusual());
  // clang-format off
  switch (opcode) {
    case lb: emit_load(instruction, 1, true); break;
    case lh: emit_load(instruction, 2, true); break;
    case lw: emit_load(instruction, 4, true); break;
    case lbu: emit_load(instruction, 1, false); break;
    case lhu: emit_load(instruction, 2, false); break;
    case lwu: case flw: emit_load(instruction, 4, false); break;
    case ld: case fld: emit_load(instruction, 8, false); break;
    case sb: emit_store(instruction, 1); break;
    case sh: emit_store(instruction, 2); break;
    case sw: case fsw: emit_store(instruction, 4); break;
    case sd: case fsd: emit_store(instruction, 8); break;
    default: return false;
  }
  // clang-format on
  return true;
}

void BlockEmitter::emit_load(const Instruction& instruction, unsigned bytes, bool is_signed) {
  const Xbyak::Address from = Xbyak::AddressFrame(8 * bytes)[host_address(instruction, AccessKind::load, bytes)];
  const Reg32e to = as_.destination(instruction.rd, is_signed ? xlen_ : std::max(32U, 8 * bytes));
  if (8 * bytes == to.getBit()) {
    as_.mov(to, from);
  } else if (bytes == 4) {
    as_.movsxd(to.cvt64(), from);
  } else {
    is_signed ? as_.movsx(to, from) : as_.movzx(to, from);
  }
  if (instruction.opcode == Opcode::flw) {
    as_.mov(rcx, ~uint64_t{UINT32_MAX});
    as_.or_(rax, rcx);
  }
  as_.set(instruction.rd, to);
}

void BlockEmitter::emit_store(const Instruction& instruction, unsigned bytes) {
  Xbyak::RegExp to = host_address(instruction, AccessKind::store, bytes);
  if (!as_.is_pinned(instruction.rs1) && !as_.is_pinned(instruction.rs2)) {
    as_.add(rcx, rax);  // Frees rax for the data.
    to = rcx + instruction.imm;
  }
  const Reg32e value = as_.in_register(instruction.rs2, 64, rax);
  as_.mov(ptr[to], value.changeBit(static_cast<int>(8 * bytes)));
}

// FastTables::find(), with the likelier of its two probes first, and then MemoryUnit::refill().
// The sum is not cut to 32 bits on RV32: an address
// that wraps matches nothing. The result uses rcx, and rax if the base register is not pinned.
Xbyak::RegExp BlockEmitter::host_address(const Instruction& instruction, AccessKind access, unsigned bytes) {
  const unsigned lane = FastTables::lane(block_.privilege(), access);
  const bool timed = !rules_.data.is_free;
  const Label& slow = unusual();
  Aside& second = rare_.emplace_back();
  second.emit = [=, this, &op = *op_, &slow](Aside& aside) {
    if (!timed) {
      probe_lines(op.instruction, lane, bytes, slow);
      return as_.jmp(aside.back);
    }
    Label miss;
    probe_window(op.instruction, lane, bytes, miss);
    as_.inc(qword[as_.in_state(offsetof(State, tables) + offsetof(FastTables, uncached_accesses))]);
    as_.jmp(aside.back);

    as_.L(miss);
    as_.lea(rax, ptr[as_.in_register(op.instruction.rs1, 64, rax) + op.instruction.imm]);
    as_.mov(rcx, std::bit_cast<uint64_t>(MemoryUnit::Miss(op, lane, bytes)));
    as_.call(as_.refill);
    as_.jnz(aside.back);
    as_.jmp(slow);
  };
  timed ? probe_lines(instruction, lane, bytes, second.start) : probe_window(instruction, lane, bytes, second.start);
  as_.L(second.back);
  return rcx + as_.in_register(instruction.rs1, 64, rax) + instruction.imm;
}

// A probe that hits leaves the offset to host memory in rcx.
void BlockEmitter::probe_lines(const Instruction& instruction, unsigned lane, unsigned bytes, const Label& miss) {
  using Slot = FastTables::DataSlot;
  constexpr int kSlotShift = std::countr_zero(sizeof(Slot));
  const FastTables::Shape shape(rules_.data);
  const int shift = static_cast<int>(shape.shift) - kSlotShift;
  const Xbyak::RegExp slot = as_.in_state(offsetof(State, tables) + offsetof(FastTables, data)) + rcx;

  as_.lea(rax, ptr[as_.in_register(instruction.rs1, 64, rax) + instruction.imm]);
  as_.mov(ecx, eax);
  if (shift != 0) shift > 0 ? as_.shr(ecx, shift) : as_.shl(ecx, -shift);
  as_.and_(ecx, shape.slot_mask << kSlotShift);
  as_.and_(rax, static_cast<uint32_t>(-shape.line_bytes() | (bytes - 1)));
  as_.cmp(rax, qword[slot + offsetof(Slot, tags) + lane * sizeof(Address)]);
  as_.jne(miss);
  as_.mov(rcx, qword[slot + offsetof(Slot, to_host)]);
}

void BlockEmitter::probe_window(const Instruction& instruction, unsigned lane, unsigned bytes, const Label& miss) {
  using Window = FastTables::Window;
  const Xbyak::RegExp window =
      as_.in_state(offsetof(State, tables) + offsetof(FastTables, windows) + lane * sizeof(Window));

  as_.lea(rax, ptr[as_.in_register(instruction.rs1, 64, rax) + instruction.imm]);
  as_.sub(rax, qword[window + offsetof(Window, first)]);
  as_.cmp(rax, qword[window + offsetof(Window, starts) + std::countr_zero(bytes) * sizeof(uint64_t)]);
  as_.jae(miss);
  as_.mov(rcx, qword[window + offsetof(Window, to_host)]);
}

}  // namespace weir::iss::x86

#endif
