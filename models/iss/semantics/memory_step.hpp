#pragma once

#include <cstring>

#include "iss/hart.hpp"

namespace weir::iss {

// One instruction as it executes: its operands and its ways to reach memory.
struct MemoryStep {
  Hart& hart;
  const Op* op;

  uint64_t rs1() const { return hart.state.registers[op->instruction.rs1]; }
  uint64_t rs2() const { return hart.state.registers[op->instruction.rs2]; }
  uint64_t& rd() const { return hart.state.registers[op->instruction.rd]; }

  // Reads a T, converts it to a Result, and sets the `Fill` bits above that.
  template <typename T, typename Result, uint64_t Fill = 0>
  Next load_from(Address address) const {
    const std::byte* host = find<sizeof(T)>(AccessKind::load, address);
    if (host == nullptr) return load_slowly<T, Result, Fill>(hart, op, address);
    read<T, Result, Fill>(host);
    return op + 1;
  }

  template <typename T>
  Next store_to(Address address) const {
    std::byte* host = find<sizeof(T)>(AccessKind::store, address);
    if (host == nullptr) return store_slowly<T>(hart, op, address);
    write<T>(host);
    return op + 1;
  }

  template <typename T>
  Next load_reserved() const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_load, rs1());
    if (!hart.reach(op)) return nullptr;
    uint64_t value = 0;
    const Completion completion = hart.memory().load_reserved(rs1(), sizeof(T), value);
    return finish_atomic<T>(completion, Exception::load_fault, value);
  }

  template <typename T>
  Next store_conditional() const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_store, rs1());
    if (!hart.reach(op)) return nullptr;
    bool stored = false;
    const Completion completion = hart.memory().store_conditional(rs1(), sizeof(T), rs2(), stored);
    return finish_atomic<T>(completion, Exception::store_fault, stored ? 0 : 1);
  }

  template <typename T, typename Combine>
  Next modify(Combine /*combine*/) const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_store, rs1());
    if (!hart.reach(op)) return nullptr;
    const auto combine = [](uint64_t old_value, uint64_t operand) -> uint64_t {
      return Combine{}(static_cast<T>(old_value), static_cast<T>(operand));
    };
    uint64_t value = 0;
    const Completion completion = hart.memory().modify(rs1(), sizeof(T), combine, rs2(), value);
    return finish_atomic<T>(completion, Exception::store_fault, value);
  }

 private:
  template <size_t Bytes>
  std::byte* find(AccessKind access, Address address) const {
    return hart.state.tables.find<Bytes>(lane_of(hart.state.privilege, access), address);
  }

  template <typename T, typename Result, uint64_t Fill>
  void read(const void* host) const {
    T value;
    std::memcpy(&value, host, sizeof value);
    rd() = static_cast<Result>(value) | Fill;
  }

  template <typename T>
  void write(std::byte* host) const {
    hart.state.tables.undo.note_store(host, sizeof(T));
    const auto value = static_cast<T>(rs2());
    std::memcpy(host, &value, sizeof value);
  }

  // The two kinds of miss differ only in how they `move` the data, and in their `general` way.
  template <AccessKind Access, size_t Bytes>
  Next miss(Address address, auto move, auto general) const {
    if (std::byte* host = hart.find_again(op, address, Access, Bytes)) {
      move(host);
      return op + 1;
    }
    if (std::byte* host = hart.find_misaligned(op, address, Access, Bytes)) {
      move(host);
      return hart.go_on_after(op);
    }
    MemoryUnit& memory = hart.memory();
    std::byte* host = hart.take_held_back();
    if (host == nullptr) {
      if (!hart.reach(op)) return nullptr;
      host = memory.refill_in_order(Access, address, {*op, hart.state.privilege, Bytes});
    }
    if (host != nullptr) {
      move(host);
    } else if (const Completion completion = general(memory); completion != Completion::done) {
      return hart.abandon(op, completion, Access == AccessKind::load ? Exception::load_fault : Exception::store_fault);
    }
    return hart.proceed(op);
  }

  // Static and out of line, so that the fast paths need no stack frame.
  template <typename T, typename Result, uint64_t Fill>
  [[gnu::noinline]] static Next load_slowly(Hart& hart, const Op* op, Address address) {
    const MemoryStep step{hart, op};
    const auto move = [&](const void* host) { step.read<T, Result, Fill>(host); };
    return step.miss<AccessKind::load, sizeof(T)>(address, move, [&](MemoryUnit& memory) {
      uint64_t value = 0;
      const Completion completion = memory.load(address, sizeof(T), value);
      if (completion == Completion::done) move(&value);
      return completion;
    });
  }

  template <typename T>
  [[gnu::noinline]] static Next store_slowly(Hart& hart, const Op* op, Address address) {
    const MemoryStep step{hart, op};
    return step.miss<AccessKind::store, sizeof(T)>(
        address, [&](std::byte* host) { step.write<T>(host); },
        [&](MemoryUnit& memory) { return memory.store(address, sizeof(T), step.rs2()); });
  }

  template <typename T>
  Next finish_atomic(Completion completion, Exception fault, uint64_t result) const {
    if (completion != Completion::done) return hart.abandon(op, completion, fault);
    rd() = hart.isa().wrap(static_cast<std::make_signed_t<T>>(result));
    return hart.proceed(op);
  }
};

}  // namespace weir::iss
