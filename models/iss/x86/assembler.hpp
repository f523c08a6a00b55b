#pragma once

#define XBYAK_NO_OP_NAMES
#include <cstddef>
#include <functional>
#include <vector>
#include <xbyak/xbyak.h>

#include "iss/memory_unit.hpp"
#include "iss/x86/knowledge.hpp"
#include "iss/x86/register_map.hpp"
#include "iss/x86/translation.hpp"

namespace weir::iss::x86 {

using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Reg32e;
using Xbyak::Reg64;

// Xbyak, and where translated code keeps a hart:
//   rbp       its State
//   r15       Meter::live
//   rax, rcx  scratch; at a jump to a block, rax holds its BlockKey, in case the hart has none
//   xmm0, xmm1  scratch
//   the rest  guest registers, as the RegisterMap says; a guest register that is not pinned is in its home in State
class Assembler : public Xbyak::CodeGenerator {
 public:
  // The C++ that translated code calls, besides State::refills.
  struct Callbacks {
    using Unseen = void (*)(Hart& hart, void* context, void* argument);

    Next (*interpret)(Hart& hart, const Op* op);
    void (*run_cold)(Hart& hart, void* context, Translation& translation);
    Unseen grow_log;
    Unseen heat;
    void* context;
  };
  using Entry = void (*)(State* state, Hart* hart);

  Assembler(void* memory, size_t bytes, Callbacks callbacks);

  // Routines. The last two are to be called.
  Entry enter = nullptr;
  const void* leave = nullptr;    // Returns from `enter` with the PC taken from rax.
  const void* heat = nullptr;     // For the Translation in rcx.
  const void* promote = nullptr;  // Swaps the entries of the data slot whose offset is in rcx.

  // A way into a block, before which translation_at() finds the Translation.
  const void* begin_entry(const Translation& translation);
  static const Translation& translation_at(const void* entry) {
    return *static_cast<const Translation* const*>(entry)[-1];
  }
  // One that leads to Callbacks::run_cold.
  const void* emit_cold_entry(const Translation& translation);

  // Before each block. Its code must then borrow the map's registers, and give them back before it jumps away.
  void use(RegisterMap map);
  void borrow_registers();
  void give_registers_back();

  Xbyak::RegExp in_state(size_t offset) const { return rbp + offset - kStateBias; }
  Xbyak::RegExp home_of(unsigned guest) const { return in_state(offsetof(State, registers) + 8 * guest); }

  // With rcx, it is the slot at that offset.
  Xbyak::RegExp in_data_slot(size_t offset) const {
    return in_state(offsetof(State, tables) + offsetof(FastTables, data) + offsetof(LineTable, slots) + offset) + rcx;
  }

  static Reg32e sized(const Xbyak::Reg& host, unsigned bits) { return Reg32e(host.getIdx(), static_cast<int>(bits)); }
  bool is_pinned(unsigned guest) const { return map_.host_of(guest) >= 0; }
  // A guest register as an operand of 32 or 64 bits, wherever it lives.
  const Operand& source(unsigned guest, unsigned bits);
  // The same, in a host register: its own, or else `scratch`.
  Reg32e in_register(unsigned guest, unsigned bits, const Reg64& scratch);
  // Where to compute a new value for a guest register, which set() then makes final.
  Reg32e destination(unsigned guest, unsigned bits) const { return own_or(guest, bits, rax); }
  void copy(const Reg32e& to, unsigned guest);
  void set(unsigned guest, const Xbyak::Reg& value);
  // On RV64, for a result in the lower half that is yet to be extended.
  void set_word(unsigned guest, const Xbyak::Reg& value);
  void set_constant(unsigned guest, uint64_t value, const Reg64& scratch);

  // Floats, in the lower half of a host register.
  const Operand& float_source(unsigned guest) const;
  Xbyak::Xmm float_in_register(unsigned guest);
  void copy_float(const Xbyak::Xmm& to, unsigned guest);
  Xbyak::Xmm copy_of(unsigned guest) const { return Xbyak::Xmm(map_.copy_of(guest)); }
  void set_float(unsigned guest, const Xbyak::Xmm& value);
  // Before the host registers in that range get other values.
  void forget_copies_in(int first, int end);
  // After a refill().
  void copy_again(uint64_t floats);
  struct FloatMasks {
    std::array<uint64_t, 2> exponent;  // but for its lowest bit
    std::array<uint64_t, 2> sign;
  };
  const FloatMasks& float_masks(bool is_double) const { return float_masks_[is_double ? 1 : 0]; }

  // rcx, for a new value.
  const Reg64& spare() {
    known.in_rcx = 0;
    return rcx;
  }
  // Gives rcx the value at that place in State.
  void load_spare(size_t place);

  Knowledge known;
  // A word's sign may then be extended only when the upper half is wanted, which most often it is not.
  bool defers_extension = false;
  // Leaves the flags alone.
  void extend_all();
  void forget_all() {
    extend_all();
    known = {};
  }

  // For the address in rax and the Miss in rcx: sets ZF, or rcx to its offset to host memory.
  void refill(AccessKind access) { call(refills_.at(static_cast<size_t>(access))); }
  // Runs that step's handler, and goes on only if the block does.
  void interpret(const Op& op);

  Xbyak::Address next_in_log() const;
  // UndoLog::note(), for the place in rcx, once the log is known to be on. Clobbers rax.
  void note(uint8_t kind);

  // Jumps to the block whose key is in rax. Clobbers rcx.
  void jump_to_key();
  // The same, for a key whose number is known.
  void jump_to_number(uint32_t number);
  // Puts that entry in the hart's table. Clobbers rax and rcx.
  void link(uint32_t number, const void* entry);
  void replace_with_jump(const void* instruction, const void* target);

 private:
  // Puts all integer registers within a one-byte displacement.
  static constexpr size_t kStateBias = 128;

  // For one RegisterMap.
  struct Interpreting {
    const void* routine = nullptr;  // Runs the Op in rax, and sets ZF if the block has been left.
    const void* left = nullptr;
  };

  Reg32e own_or(unsigned guest, unsigned bits, const Reg64& scratch) const {
    return sized(is_pinned(guest) ? Reg64(map_.host_of(guest)) : scratch, bits);
  }
  const Operand& place_of(unsigned guest, unsigned bits) const;
  void extend(unsigned guest);
  void note_copy(unsigned guest);
  void emit_float_masks();
  void emit_enter_and_leave();
  void emit_run_cold();
  Interpreting emit_interpret();
  void emit_call(const std::function<void()>& call_and_take_result);
  const void* emit_refill(size_t index);
  const void* emit_unseen_call(Callbacks::Unseen callback);
  void append_to_log(uint8_t kind);
  void exchange(const Reg64& host, unsigned outgoing, unsigned incoming);
  void emit_promote();
  void save_hart();
  void restore_hart();

  Callbacks callbacks_;
  RegisterMap map_;
  const void* dispatch_ = nullptr;  // Goes on at State::pc.
  const void* run_cold_ = nullptr;  // For the Translation in rcx.
  std::array<const void*, std::tuple_size_v<Refills>> refills_{};
  const void* grow_log_ = nullptr;
  Interpreting without_loans_;
  Interpreting interpreting_;
  const FloatMasks* float_masks_ = nullptr;
  std::vector<Xbyak::Xmm> float_hosts_;
  std::vector<Reg32e> hosts_;
  std::vector<Xbyak::Address> homes_;
};

}  // namespace weir::iss::x86
