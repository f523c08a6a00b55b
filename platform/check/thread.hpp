#pragma once

#include "check/functions.hpp"
#include "check/heap.hpp"
#include "check/races.hpp"

namespace weir::check {

// Addresses that lead to a part of the shadow.
struct Window {
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;
  std::uint64_t to_offset = 0;  // added to an address

  static Window onto(std::uint64_t offset, std::uint64_t first, std::uint64_t bytes) {
    return {first, bytes, offset - first};
  }
  bool contains(std::uint64_t address) const { return address - first < bytes; }
  std::uint64_t offset() const { return first + to_offset; }
  bool leads_to(std::uint64_t offset) const { return contains(offset - to_offset); }
};

// What the threads of one program have in common.
struct AddressSpace {
  Window memory;
  Heap heap;
  // The offsets at which races are looked for. There are none until there is a second thread.
  std::uint64_t shared_first = 0;
  std::uint64_t shared_bytes = 0;
  // No memory for anything else begins before this address, so a little past the heap's end is out of bounds.
  std::uint64_t heap_limit = 0;

  bool is_shared(std::uint64_t offset) const { return offset - shared_first < shared_bytes; }
};

// A run of a handler, a thread of a process, or a core of a program that has none.
struct Thread {
  struct Frame {
    std::uint64_t return_address;
    std::uint64_t pc;  // of the call
    Site site;         // none until it is wanted
    bool is_tail_call;
  };

  // A call of a known function, whose own accesses are passed over.
  struct Call {
    Function function;
    std::uint64_t pc;
    std::uint64_t return_address;
    std::array<std::uint64_t, 3> arguments;
  };

  // Compilers make an atomic load or store of a plain one and the fences around it.
  enum class Fencing : std::uint8_t { none, fence, fence_and_load, whole_load };

  AddressSpace* space = nullptr;
  std::shared_ptr<Actor> actor;
  std::array<Window, 4> devices{};  // a handler's buffers and scratchpad
  std::uint64_t devices_end = 0;
  Races::Clock clock = {};
  Fencing fencing = Fencing::none;
  std::vector<Frame> frames = {};
  std::vector<Call> calls = {};
  std::uint64_t main_returns_to = 0;
  bool has_left_main = false;
  std::optional<std::uint64_t> top_after_main = {};  // Frames below it are only those of exit().
  // For each register that a load has set: kUnwritten in the bytes that were.
  std::array<std::uint64_t, iss::kRegisterCount> unwritten{};

  // The part of the shadow that an address leads to, or null.
  const Window* window_at(std::uint64_t address) const {
    if (space->memory.contains(address)) return &space->memory;
    if (address >= devices_end) return nullptr;
    for (const Window& window : devices) {
      if (window.contains(address)) return &window;
    }
    return nullptr;
  }
};

}  // namespace weir::check
