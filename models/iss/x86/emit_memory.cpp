#ifdef __x86_64__

#include <bit>

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

namespace {

constexpr size_t kFronts = offsetof(State, tables.code.front);
constexpr size_t kCodeColours = offsetof(State, tables.code.colours);

}  // namespace

void BlockEmitter::emit_fetch(const Op& op) {
  if (rules_.fetch.sets == 0) return as_.interpret(op);
  const CodeTable::Shape shape(rules_.fetch, rules_.mixes_sets);
  const Address line = shape.line_of(rules_.isa.wrap(op.pc + op.instruction.imm));
  if (std::ranges::count(as_.known.code_lines, line) != 0) return;
  // Nothing is known yet at the start of a block, so there a refill costs the hot version nothing.
  const bool is_first = &op == block_.ops.data() && first_way_back() == nullptr;
  const bool refills = is_careful_ || is_first || tends_to_miss(detours_of(op).all);
  if (refills) {
    as_.known.forget_lines();
    as_.spare();
  }
  as_.known.code_lines.push_back(line);
  const Label& slow = unusual();

  Xbyak::RegExp front = as_.in_state(kFronts + shape.slot_of(line) * sizeof(CodeTable::Entry));
  if (shape.colour_bits != 0) {
    as_.spare();
    as_.mov(ecx, dword[as_.in_state(kCodeColours + Colours::place_of(line) * sizeof(uint32_t))]);
    as_.shr(ecx, static_cast<int>(shape.shift));
    as_.xor_(ecx, shape.slot_of(line));
    front = as_.in_state(kFronts) + rcx * sizeof(CodeTable::Entry);
  }
  as_.mov(rax, CodeTable::entry_for(line, block_.privilege()));
  as_.cmp(rax, qword[front]);
  if (!refills) return as_.jne(slow);
  Aside& missed =
      set_aside(is_careful_ ? rare_ : learning_, [=, this, &op, &slow, copied = as_.known.copied](Aside& aside) {
        count_detour(op, &Detours::all);
        if (shape.keeps_second) emit_second_fetch(line, aside.back);
        as_.mov(rax, rules_.isa.wrap(op.pc + op.instruction.imm));
        as_.mov(rcx, std::bit_cast<uint64_t>(Miss(op, block_.privilege(), op.instruction.bits)));
        as_.refill(AccessKind::fetch);
        as_.copy_again(copied);
        as_.jnz(aside.back);
        as_.jmp(slow);
      });
  as_.jne(missed.start);
  as_.L(missed.back);
}

// FastTables::holds_second(), for the entry in rax. With colours, rcx holds the slot's index.
void BlockEmitter::emit_second_fetch(Address line, const Label& hit) {
  static_assert(sizeof(CodeTable::Behind) == 16 && offsetof(CodeTable::Behind, second) == 0);
  const CodeTable::Shape shape(rules_.fetch, rules_.mixes_sets);
  const Xbyak::Address front = qword[as_.in_state(kFronts) + rcx * 4];
  const Xbyak::Address second = qword[as_.in_state(offsetof(State, tables.code.behind)) + rcx * 8];
  Label no_line;
  shape.colour_bits != 0 ? as_.add(ecx, ecx) : as_.mov(ecx, 2 * shape.slot_of(line));
  as_.cmp(rax, second);
  as_.jne(no_line, Assembler::T_SHORT);
  as_.movq(xmm0, front);
  as_.mov(front, rax);
  as_.movq(second, xmm0);
  as_.cmp(as_.next_in_log(), 0);
  as_.je(hit);
  as_.shr(ecx, 1);
  as_.note(UndoLog::kCodeSwap);
  as_.jmp(hit);
  as_.L(no_line);
}

bool BlockEmitter::emit_memory(const Op& op) {
  const Instruction& instruction = op.instruction;
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  if (opcode == flw || opcode == fld || opcode == fsw || opcode == fsd) {
    if (!has_floats()) return false;
    require_dirty_floats(as_, [this]() -> const Label& { return unusual(); });
  }
  // clang-format off
  switch (opcode) {
    case lb: emit_load(instruction, 1, true); break;
    case lh: emit_load(instruction, 2, true); break;
    case lw: emit_load(instruction, 4, true); break;
    case lbu: emit_load(instruction, 1, false); break;
    case lhu: emit_load(instruction, 2, false); break;
    case lwu: emit_load(instruction, 4, false); break;
    case ld: emit_load(instruction, 8, false); break;
    case sb: emit_store(instruction, 1); break;
    case sh: emit_store(instruction, 2); break;
    case sw: emit_store(instruction, 4); break;
    case sd: emit_store(instruction, 8); break;
    case flw: case fld: emit_float_load(instruction, instruction.access_bytes()); break;
    case fsw: case fsd: emit_float_store(instruction, instruction.access_bytes()); break;
    default: return false;
  }
  // clang-format on
  return true;
}

void BlockEmitter::emit_load(const Instruction& instruction, unsigned bytes, bool is_signed) {
  read_into(instruction.rd, host_address(*op_, AccessKind::load, bytes), bytes, is_signed);
}

void BlockEmitter::emit_float_load(const Instruction& instruction, unsigned bytes) {
  const Xbyak::Address from = ptr[host_address(*op_, AccessKind::load, bytes)];
  const Xbyak::Xmm to = as_.copy_of(instruction.rd);
  if (bytes == 8) {
    as_.vmovsd(to, from);
  } else {
    as_.vpcmpeqd(to, to, to);
    as_.vinsertps(to, to, from, 0);
  }
  as_.set_float(instruction.rd, to);
  if (bytes == 4) as_.known.narrow |= Knowledge::bit(instruction.rd);
}

void BlockEmitter::emit_float_store(const Instruction& instruction, unsigned bytes) {
  const Xbyak::RegExp to = host_address(*op_, AccessKind::store, bytes);
  emit_logged(to, bytes, [this, bytes, value = as_.float_in_register(instruction.rs2)](const Xbyak::RegExp& place) {
    bytes == 8 ? as_.vmovsd(ptr[place], value) : as_.vmovss(ptr[place], value);
  });
}

void BlockEmitter::read_into(unsigned guest, const Xbyak::RegExp& place, unsigned bytes, bool is_signed) {
  const Xbyak::Address from = Xbyak::AddressFrame(8 * bytes)[place];
  const Reg32e to = as_.destination(guest, is_signed ? xlen_ : std::max(32U, 8 * bytes));
  if (8 * bytes == to.getBit()) {
    as_.mov(to, from);
  } else if (bytes == 4) {
    as_.movsxd(to.cvt64(), from);
  } else {
    is_signed ? as_.movsx(to, from) : as_.movzx(to, from);
  }
  as_.set(guest, to);
  if (bytes < 4 || (bytes == 4 && is_signed)) as_.known.narrow |= Knowledge::bit(guest);
}

void BlockEmitter::emit_store(const Instruction& instruction, unsigned bytes) {
  const unsigned bits = std::max(32U, 8 * bytes);
  Xbyak::RegExp to = host_address(*op_, AccessKind::store, bytes);
  if (!as_.is_pinned(instruction.rs1) && !as_.is_pinned(instruction.rs2)) {
    as_.add(as_.spare(), rax);  // Frees rax for the data.
    to = rcx + instruction.imm;
  }
  emit_logged(to, bytes, [this, &instruction, bytes, bits](const Xbyak::RegExp& place) {
    as_.mov(ptr[place], as_.in_register(instruction.rs2, bits, rax).changeBit(static_cast<int>(8 * bytes)));
  });
}

void BlockEmitter::emit_logged(Xbyak::RegExp place, unsigned bytes,
                               const std::function<void(const Xbyak::RegExp&)>& store) {
  if (!is_careful_ && !translation_.heat->has_been_ahead) {
    require_not_ahead();
    return store(place);
  }
  Aside& logged = set_aside(exits_, [=, this](Aside& aside) {
    if (!is_hot_) as_.mov(byte[rip + &translation_.heat->has_been_ahead], 1);
    as_.lea(rcx, ptr[place]);
    as_.note(bytes);
    store(rcx);
    as_.jmp(aside.back);
  });
  as_.cmp(as_.next_in_log(), 0);
  as_.jne(logged.start);
  store(place);
  as_.L(logged.back);
  as_.spare();
}

}  // namespace weir::iss::x86

#endif
