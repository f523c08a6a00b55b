#pragma once

#include <bit>
#include <functional>

#include "iss/semantics/arithmetic.hpp"
#include "iss/semantics/bit_manipulation.hpp"
#include "iss/semantics/cryptography.hpp"
#include "iss/semantics/float_step.hpp"

namespace weir::iss {

// The vocabulary of instructions.def, and a member function for each of its rows. X is the unsigned type of XLEN bits.
template <typename X>
struct Step : FloatStep {
  using Signed = std::make_signed_t<X>;
  static constexpr unsigned kXlen = 8 * sizeof(X);

  // The sources: unsigned, signed, and cut to a word.
  X a() const { return rs1(); }
  X b() const { return rs2(); }
  Signed sa() const { return a(); }
  Signed sb() const { return b(); }
  uint32_t wa() const { return a(); }
  uint32_t wb() const { return b(); }
  int32_t swa() const { return a(); }
  int32_t swb() const { return b(); }
  X imm() const { return op->instruction.imm; }
  X csr_immediate() const { return field(op->instruction.bits, 19, 15); }
  static X bit(X number) { return X{1} << number % kXlen; }
  X pc() const { return op->pc; }

  Next set(X value) const {
    rd() = value;
    return op + 1;
  }
  Next set_word(uint32_t value) const { return set(static_cast<int32_t>(value)); }

  Next link_and_jump(X target) const {
    if (target % 4 != 0 && !hart.isa().has(kC)) return hart.raise(op, Exception::misaligned_fetch, target);
    rd() = op->next_pc();
    return hart.leave(op->taken, target);
  }
  Next branch(bool taken) const { return taken ? link_and_jump(pc() + imm()) : op + 1; }

  template <typename T>
  Next load() const {
    return load_from<T, X>(a() + imm());
  }
  template <typename T>
  Next store() const {
    return store_to<T>(a() + imm());
  }

#define WEIR_INSTRUCTION(name, format, match, features, timing, ...) \
  Next execute_##name() const { return __VA_ARGS__; }
#include "iss/instructions.def"
#undef WEIR_INSTRUCTION

  Next execute_fetch_line() const {
    return hart.state.tables.code.holds(X{pc() + imm()}, hart.state.privilege) ? op + 1 : hart.fetch(op);
  }
  Next execute_skip_ahead() const { return op + 1; }
  Next execute_operand_cost() const { return hart.charge_for_operands(op); }
  Next execute_probe() const {
    hart.state.probes.add(*op->probe, hart.state.registers);
    return op + 1;
  }
  Next execute_end_block() const { return hart.leave(op->before, op->pc); }
};

}  // namespace weir::iss
