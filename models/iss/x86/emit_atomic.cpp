// An entry in the fast tables says that nobody else is concerned, so an atomic operation that hits is a plain one.
#ifdef __x86_64__

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

namespace {

constexpr size_t kReservation = offsetof(State, reservation);
constexpr size_t kAddress = kReservation + offsetof(LightReservation, address);
constexpr size_t kValue = kReservation + offsetof(LightReservation, value);
constexpr size_t kBytes = kReservation + offsetof(LightReservation, bytes);

}  // namespace

bool BlockEmitter::emit_atomic(const Op& op) {
  const Instruction& instruction = op.instruction;
  if (!instruction.is_real() || instruction.timing_class() != TimingClass::atomic) return false;
  const unsigned bytes = instruction.opcode >= Opcode::lr_d ? 8 : 4;
  if (instruction.opcode == Opcode::lr_w || instruction.opcode == Opcode::lr_d) {
    emit_load_reserved(instruction, bytes);
  } else if (instruction.opcode == Opcode::sc_w || instruction.opcode == Opcode::sc_d) {
    emit_store_conditional(instruction, bytes);
  } else {
    emit_modify(instruction, bytes);
  }
  return true;
}

// Leaves the host address in rcx.
void BlockEmitter::find_atomically(const Instruction& instruction, std::initializer_list<AccessKind> accesses,
                                   unsigned bytes) {
  if (rules_.likeliest == Table::windows) {
    as_.test(as_.in_register(instruction.rs1, 32, rax), bytes - 1);
    as_.jnz(unusual());
  }
  for (const AccessKind access : accesses)
    probe(rules_.likeliest, {instruction.rs1, 0, bytes, lane_of(block_.privilege(), access)}, unusual());
  as_.add(as_.spare(), as_.source(instruction.rs1, 64));
}

void BlockEmitter::emit_load_reserved(const Instruction& instruction, unsigned bytes) {
  require_not_ahead();
  as_.cmp(byte[as_.in_state(kReservation + offsetof(LightReservation, is_allowed))], 0);
  as_.je(unusual());
  find_atomically(instruction, {AccessKind::load}, bytes);
  as_.mov(qword[as_.in_state(kAddress)], as_.in_register(instruction.rs1, 64, rax));
  as_.mov(Assembler::sized(rax, 8 * bytes), ptr[rcx]);
  as_.mov(qword[as_.in_state(kValue)], rax);
  as_.mov(byte[as_.in_state(kBytes)], bytes);
  read_into(instruction.rd, rcx, bytes, true);
}

// A light reservation means that the hart is not ahead.
void BlockEmitter::emit_store_conditional(const Instruction& instruction, unsigned bytes) {
  const Reg32e value = Assembler::sized(rax, 8 * bytes);
  as_.cmp(byte[as_.in_state(kBytes)], bytes);
  as_.jne(unusual());
  as_.cmp(as_.in_register(instruction.rs1, 64, rax), qword[as_.in_state(kAddress)]);
  as_.jne(unusual());
  find_atomically(instruction, {AccessKind::store}, bytes);
  // Outside RAM, the hart's own store of another value ends it.
  as_.mov(value, ptr[rcx]);
  as_.cmp(rax, qword[as_.in_state(kValue)]);
  as_.jne(unusual());
  as_.mov(ptr[rcx], as_.in_register(instruction.rs2, 8 * bytes, rax));
  as_.mov(byte[as_.in_state(kBytes)], 0);
  as_.set_constant(instruction.rd, 0, rax);
}

void BlockEmitter::emit_modify(const Instruction& instruction, unsigned bytes) {
  if (!is_careful_ && !translation_.heat->has_been_ahead) require_not_ahead();
  find_atomically(instruction, {AccessKind::load, AccessKind::store}, bytes);
  const Xbyak::RegExp old_value = as_.home_of(kSinkRegister);
  emit_logged(rcx, bytes, [this, &instruction, bytes, old_value](const Xbyak::RegExp& place) {
    const Reg32e value = Assembler::sized(rax, 8 * bytes);
    const Operand& operand = as_.source(instruction.rs2, 8 * bytes);
    as_.mov(value, ptr[place]);
    as_.mov(ptr[old_value], value);
    as_.cmp(value, operand);
    // clang-format off
    switch (instruction.opcode) {
      using enum Opcode;
      case amoadd_w: case amoadd_d: as_.add(value, operand); break;
      case amoxor_w: case amoxor_d: as_.xor_(value, operand); break;
      case amoand_w: case amoand_d: as_.and_(value, operand); break;
      case amoor_w: case amoor_d: as_.or_(value, operand); break;
      case amomin_w: case amomin_d: as_.cmovg(value, operand); break;
      case amomax_w: case amomax_d: as_.cmovl(value, operand); break;
      case amominu_w: case amominu_d: as_.cmova(value, operand); break;
      case amomaxu_w: case amomaxu_d: as_.cmovb(value, operand); break;
      default: as_.mov(value, operand);
    }
    // clang-format on
    as_.mov(ptr[place], value);
  });
  // The cache counts it as two accesses.
  as_.dec(qword[as_.in_state(offsetof(State, tables) + offsetof(FastTables, uncached_accesses))]);
  read_into(instruction.rd, old_value, bytes, true);
}

}  // namespace weir::iss::x86

#endif
