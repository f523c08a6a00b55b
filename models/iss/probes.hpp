#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include "iss/instruction.hpp"

namespace weir::iss {

// A step of a block that costs nothing, and logs what the instruction after it is about to do. Unlike an Observer,
// probes leave a hart its translator and its right to run ahead.
struct Probe {
  // The comments name the registers that are logged.
  enum class Kind : uint8_t {
    load,        // the base
    store,       // the base
    atomic,      // the address
    fence,       // none
    call,        // none
    tail_call,   // ra, at a jump to one of the reader's entries
    leave,       // ra and a0, at a return
    enter,       // ra and a0 to a2, at one of the reader's entries
    frame,       // sp, to which `offset` is added
    frame_up,    // sp, and what is added to it
    frame_down,  // sp, and what is subtracted from it
  };

  Kind kind;
  uint8_t bytes = 0;
  uint8_t data = 0;     // The register that is loaded or stored.
  bool copies = false;  // A load in this block gave that register its value, which a store writes unchanged.
  bool acquires = false;
  bool releases = false;
  bool writes = false;  // Of an atomic instruction.
  uint8_t register_count = 0;
  std::array<uint8_t, 4> registers{};
  int32_t offset = 0;  // For a call, to its return address.
  Address pc = 0;
  mutable std::array<uint32_t, 2> memo{};  // For the reader.

  bool is_access() const { return kind <= Kind::atomic; }
};

// Finds the probes for a block's instructions, which it must be given in order.
class ProbePlanner {
 public:
  explicit ProbePlanner(const std::set<Address>& entries) : entries_(entries) {}

  std::vector<Probe> probes_before(const Instruction& instruction, Address pc);

 private:
  const std::set<Address>& entries_;
  std::array<bool, kRegisterCount> is_loaded_{};
};

// Each probe adds its own address, and then the values of its registers. Translated code writes to it too.
struct ProbeLog {
  static constexpr size_t kAccessWords = 2;
  static constexpr size_t kMostWords = 5;

  size_t size() const { return next - storage.data(); }
  void cut_to(size_t words) { next = storage.data() + words; }
  void add(const Probe& probe, std::span<const uint64_t> registers);

  uint64_t* next = nullptr;
  uint64_t* limit = nullptr;  // Before this, there is room for any probe.
  std::vector<uint64_t> storage;
};

// Follows a hart by its probes. It hears only of steps that are final, a little after they were taken. Steps of
// different harts that use the same bytes come in their true order.
class ProbeReader {
 public:
  virtual ~ProbeReader() = default;

  // Addresses of functions. Harts share their blocks if they get the same object. It may gain
  // only addresses in code that has not run yet.
  virtual const std::set<Address>& entries() const = 0;
  // All these steps had the hart's present privilege and page table. It must not look at memory, which has moved on.
  virtual void read(std::span<const uint64_t> log) = 0;

  // For these two, all earlier steps have been read, and registers and memory are exact.
  // The hart has taken a trap, or has returned from one.
  virtual void changed_mode(const Trap* /*taken*/) {}
  virtual void uses_device(AccessKind /*access*/, Address /*address*/, std::span<const std::byte> /*data*/) {}
};

}  // namespace weir::iss
