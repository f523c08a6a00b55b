#pragma once

#define XBYAK_NO_OP_NAMES
#include <cstddef>
#include <vector>
#include <xbyak/xbyak.h>

#include "iss/state.hpp"

namespace weir::iss::x86 {

using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Reg32e;
using Xbyak::Reg64;

// Xbyak, and where translated code keeps a hart:
//   rbp       its State
//   r15       Meter::live
//   rax, rcx  scratch; on entry to a block, rax holds the BlockKey that is wanted
//   the rest  the guest registers that compilers use most. Every block keeps the same ones, so chaining moves nothing.
class Assembler : public Xbyak::CodeGenerator {
 public:
  // Runs the Op in rax through the interpreter. Returns only if the block goes on.
  using Fallback = Next (*)(void* context, const Op* op);
  using Entry = void (*)(State* state, void* context);

  Assembler(void* memory, size_t bytes, Fallback fallback);

  // Shared routines.
  Entry enter = nullptr;
  const void* leave = nullptr;      // Returns from `enter` with the PC taken from rax.
  const void* interpret = nullptr;  // To be called, with an Op in rax.

  Xbyak::RegExp in_state(size_t offset) const { return rbp + offset - kStateBias; }
  Xbyak::RegExp home_of(unsigned guest) const { return in_state(offsetof(State, registers) + 8 * guest); }

  static bool is_pinned(unsigned guest) { return host_index(guest) >= 0; }
  static Reg32e sized(const Xbyak::Reg& host, unsigned bits) { return Reg32e(host.getIdx(), static_cast<int>(bits)); }
  static Reg32e pinned(unsigned guest, unsigned bits) { return Reg32e(host_index(guest), static_cast<int>(bits)); }

  // A guest register as an operand of 32 or 64 bits, wherever it lives.
  const Operand& source(unsigned guest, unsigned bits) const;
  // The same, in a host register: its own, or else `scratch`.
  Reg32e in_register(unsigned guest, unsigned bits, const Reg64& scratch);
  // Where to compute a new value for a guest register, which set() then makes final.
  Reg32e destination(unsigned guest, unsigned bits) const {
    return is_pinned(guest) ? pinned(guest, bits) : sized(rax, bits);
  }
  void copy(const Reg32e& to, unsigned guest);
  void set(unsigned guest, const Xbyak::Reg& value);
  void set_constant(unsigned guest, uint64_t value, const Reg64& scratch);

  // Jumps to the block whose key is in rax. Clobbers rcx.
  void jump_to_key();

 private:
  // Puts all integer registers within a one-byte displacement.
  static constexpr size_t kStateBias = 128;

  static int host_index(unsigned guest);
  void save_hart();
  void restore_hart();

  std::vector<Reg32e> hosts_;
  std::vector<Xbyak::Address> homes_;
};

}  // namespace weir::iss::x86
