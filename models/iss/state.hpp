#pragma once

#include <array>
#include <exception>
#include <utility>

#include "iss/block.hpp"
#include "iss/fast_tables.hpp"
#include "iss/jump_table.hpp"
#include "iss/meter.hpp"

namespace weir::iss {

// mstatus.FS
enum class FloatStatus : uint8_t { off, initial, clean, dirty };

// What grows as a hart runs without stalling.
struct Counts {
  Cycles cycles = 0;
  uint64_t instructions = 0;
  uint64_t accesses = 0;
  uint64_t uncached = 0;
  uint64_t branches = 0;
  uint64_t mispredictions = 0;

  Counts operator+(const Counts& other) const {
    return {cycles + other.cycles,     instructions + other.instructions, accesses + other.accesses,
            uncached + other.uncached, branches + other.branches,         mispredictions + other.mispredictions};
  }
  Counts operator*(uint64_t times) const {
    return {cycles * times,   instructions * times, accesses * times,
            uncached * times, branches * times,     mispredictions * times};
  }
  Counts operator-(const Counts& other) const { return *this + other * ~uint64_t{0}; }
};

// What translated code has reserved while nobody else could come between. The MemoryUnit takes it over before anybody
// can.
struct LightReservation {
  Address address = 0;
  uint64_t value = 0;
  uint8_t bytes = 0;       // 0 if there is none
  bool is_allowed = true;  // The hart shares no RAM, and has no other reservation.
};

// The part of a hart that translated code reaches, at fixed offsets from one base register.
struct State {
  State(SkipRule fetch_rule, SkipRule data_rule, BranchShape branch_shape)
      : predictor(branch_shape), tables(fetch_rule, data_rule) {}

  // The meter is charged only when a block is left, so inside one these add what it has cost so far.
  Tally unbilled() const { return current != nullptr ? current->before : 0; }
  Cycles now() const { return meter.cycles() + cycles_in(unbilled()); }

  Counts counts() const {
    return {meter.cycles(),           meter.instructions(), meter.accesses(),
            tables.uncached_accesses, predictor.branches,   predictor.mispredictions};
  }
  // Ends the slice.
  void set_counts(const Counts& counts) {
    meter.live = 0;
    meter.slice_end = counts.cycles;
    meter.settled_instructions = counts.instructions;
    meter.settled_accesses = counts.accesses;
    tables.uncached_accesses = counts.uncached;
    predictor.branches = counts.branches;
    predictor.mispredictions = counts.mispredictions;
  }

  // An exception cannot unwind through translated code, so these two carry it around that.
  void fail() {
    error = std::current_exception();
    meter.end_slice();
  }
  void throw_if_failed() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }

  std::array<uint64_t, kRegisterCount> registers{};  // On RV32, the upper half of an integer register is zero.
  Address pc = 0;                                    // Of the block that is running, or of the next.
  const Op* current = nullptr;                       // Set by each step that lets the outside world look.
  Privilege privilege = Privilege::machine;
  FloatStatus float_status = FloatStatus::off;
  uint8_t float_rounding = 0;  // frm
  uint32_t float_flags = 0;    // fflags
  JumpTable::View jumps;
  Meter meter;
  LightReservation reservation;
  std::array<uintptr_t, 4> kept_offsets{};  // Translated code keeps offsets to host memory here, within a block.
  MemoryUnit* memory = nullptr;
  Refills refills{};
  std::exception_ptr error;
  BranchTable predictor;
  FastTables tables;
  ProbeLog probes;
};

}  // namespace weir::iss
