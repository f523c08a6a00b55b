#pragma once

#include <bit>
#include <vector>

#include "iss/instruction.hpp"
#include "iss/undo_log.hpp"

namespace weir::iss {

// A predictor of branches, in a form that translated code can look up by itself.
struct BranchShape {
  uint32_t entries = 0;  // Saturating counters: a power of two, or none.
  uint8_t strongest = 3;
  uint8_t history_bits = 0;
  // With 0, the latest outcomes are XORed into the low bits of the branch's address in halfwords. Otherwise they are
  // hashed to so many bits, which go into the high bits of its address in words, as in Rocket.
  uint8_t hashed_bits = 0;
  uint32_t targets = 0;  // Latest targets of indirect jumps: a power of two, or none.

  bool operator==(const BranchShape&) const = default;

  // A branch's counter is at slot_of(pc) ^ (history * factor() >> shift() & spread()).
  uint32_t slot_of(Address pc) const {
    return (hashed_bits == 0 ? pc >> 1 : pc >> 2 ^ (pc >> 2 >> index_bits() & 3)) & (entries - 1);
  }
  // The hash is the top of the product with the square root of 3/4.
  uint32_t factor() const { return hashed_bits == 0 ? 1 : 0xddb3d742 >> (32 - history_bits) << (32 - history_bits); }
  unsigned shift() const { return hashed_bits == 0 ? 0 : 32 - index_bits(); }
  uint32_t spread() const { return (entries - 1) & (hashed_bits == 0 ? ~0U : ~((entries - 1) >> hashed_bits)); }
  uint32_t after(uint32_t history, bool taken) const {
    if (hashed_bits != 0) return history >> 1 | uint32_t{taken} << (history_bits - 1);
    return (history << 1 | uint32_t{taken}) & ((1U << history_bits) - 1);
  }
  unsigned index_bits() const { return std::countr_zero(entries); }
  uint8_t weakly_not_taken() const { return strongest / 2; }

  // With any targets there is a stack of return addresses too, which is taken to be always right.
  bool guesses_target_of(const Instruction& jump) const { return targets != 0 && !jump.is_return(); }
  uint32_t target_slot_of(Address pc) const { return pc >> 1 & (targets - 1); }
};

// Such a predictor, and the cycles that its pipeline adds to the schedule's.
struct BranchRule {
  BranchShape shape;
  unsigned wrong_way = 0;
  unsigned rightly_taken = 0;
  unsigned wrong_target = 0;

  bool operator==(const BranchRule&) const = default;
};

// What the predictor has learnt.
struct BranchTable {
  explicit BranchTable(BranchShape shape)
      : shape(shape), own_counters(shape.entries, shape.weakly_not_taken()), own_targets(shape.targets) {}
  BranchTable(const BranchTable&) = delete;
  BranchTable& operator=(const BranchTable&) = delete;

  bool predict(Address pc) const { return counter_of(pc) > shape.weakly_not_taken(); }

  void learn(Address pc, bool taken, UndoLog* undo) {
    uint8_t& counter = counter_of(pc);
    if (counter != (taken ? shape.strongest : 0)) change<uint8_t>(counter, counter + (taken ? 1 : -1), undo);
    history = shape.after(history, taken);
  }

  // Says whether it had guessed that.
  bool learn_target(Address pc, Address target, UndoLog& undo) {
    Address& latest = targets[shape.target_slot_of(pc)];
    if (latest == target) return true;
    change(latest, target, &undo);
    return false;
  }

  uint8_t& counter_of(Address pc) const {
    return counters[shape.slot_of(pc) ^ (history * shape.factor() >> shape.shift() & shape.spread())];
  }

  template <class T>
  static void change(T& place, T value, UndoLog* undo) {
    if (undo != nullptr) undo->note_store(reinterpret_cast<std::byte*>(&place), sizeof place);
    place = value;
  }

  BranchShape shape;
  std::vector<uint8_t> own_counters;
  std::vector<Address> own_targets;
  uint8_t* counters = own_counters.data();
  Address* targets = own_targets.data();
  uint32_t history = 0;
  uint64_t branches = 0;
  uint64_t mispredictions = 0;
};

}  // namespace weir::iss
