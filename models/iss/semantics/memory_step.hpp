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
    T value;
    std::memcpy(&value, host, sizeof value);
    rd() = static_cast<Result>(value) | Fill;
    return op + 1;
  }

  template <typename T>
  Next store_to(Address address) const {
    std::byte* host = find<sizeof(T)>(AccessKind::store, address);
    if (host == nullptr) return store_slowly(hart, op, address, sizeof(T));
    const auto value = static_cast<T>(rs2());
    std::memcpy(host, &value, sizeof value);
    return op + 1;
  }

  template <typename T>
  Next load_reserved() const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_load, rs1());
    uint64_t value = 0;
    const Completion completion = hart.begin_access(op).load_reserved(rs1(), sizeof(T), value);
    return finish_atomic<T>(completion, Exception::load_fault, value);
  }

  template <typename T>
  Next store_conditional() const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_store, rs1());
    bool stored = false;
    const Completion completion = hart.begin_access(op).store_conditional(rs1(), sizeof(T), rs2(), stored);
    return finish_atomic<T>(completion, Exception::store_fault, stored ? 0 : 1);
  }

  template <typename T, typename Combine>
  Next modify(Combine /*combine*/) const {
    if (rs1() % sizeof(T) != 0) return hart.raise(op, Exception::misaligned_store, rs1());
    const auto combine = [](uint64_t old_value, uint64_t operand) -> uint64_t {
      return Combine{}(static_cast<T>(old_value), static_cast<T>(operand));
    };
    uint64_t value = 0;
    const Completion completion = hart.begin_access(op).modify(rs1(), sizeof(T), combine, rs2(), value);
    return finish_atomic<T>(completion, Exception::store_fault, value);
  }

 private:
  template <size_t Bytes>
  std::byte* find(AccessKind access, Address address) const {
    return hart.state.tables.find<Bytes>(lane_of(hart.state.privilege, access), address);
  }

  // Static and out of line, so that the fast paths need no stack frame.
  template <typename T, typename Result, uint64_t Fill>
  [[gnu::noinline]] static Next load_slowly(Hart& hart, const Op* op, Address address) {
    uint64_t value = 0;
    const std::byte* host =
        hart.memory().refill(address, {*op, lane_of(hart.state.privilege, AccessKind::load), sizeof(T)});
    if (host != nullptr) {
      std::memcpy(&value, host, sizeof(T));
    } else if (const Completion end = hart.begin_access(op).load(address, sizeof(T), value); end != Completion::done) {
      return hart.abandon(op, end, Exception::load_fault);
    }
    MemoryStep{hart, op}.rd() = static_cast<Result>(static_cast<T>(value)) | Fill;
    return host != nullptr ? op + 1 : hart.proceed(op);
  }

  [[gnu::noinline]] static Next store_slowly(Hart& hart, const Op* op, Address address, unsigned bytes) {
    const Completion completion = hart.begin_access(op).store(address, bytes, MemoryStep{hart, op}.rs2());
    return completion == Completion::done ? hart.proceed(op) : hart.abandon(op, completion, Exception::store_fault);
  }

  template <typename T>
  Next finish_atomic(Completion completion, Exception fault, uint64_t result) const {
    if (completion != Completion::done) return hart.abandon(op, completion, fault);
    rd() = hart.isa().wrap(static_cast<std::make_signed_t<T>>(result));
    return hart.proceed(op);
  }
};

}  // namespace weir::iss
