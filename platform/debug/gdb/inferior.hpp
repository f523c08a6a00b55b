#pragma once

#include <deque>

#include "debug/gdb/thread.hpp"
#include "system/environment.hpp"

namespace weir::gdb {

// Cores of one instruction set that run the same images, and so share GDB's symbols and breakpoints.
struct Inferior {
  unsigned id;
  std::vector<NodeCode::Placement> images;  // The first is GDB's main file.
  std::deque<Thread> threads = {};
  bool is_attached = false;
  Triggers triggers = {};
  Triggers triggers_at_stop = {};

  // Only a handler's image is moved from where it was linked.
  bool runs_handlers() const { return images.front().bias != 0; }
};

using Inferiors = std::deque<Inferior>;

// The cores that run handlers, or if there are none, those that run the first program.
std::vector<Cpu*> default_cores(const Environment& environment, std::vector<Cpu*> all);
// Those that run handlers come first.
void form_inferiors(Inferiors& inferiors, const Environment& environment, std::vector<Cpu*> cores,
                    Thread::Listener& listener);

// The shell command that connects GDB to all of them, with their symbols.
std::string gdb_command(const Inferiors& inferiors, std::uint16_t port);
// Such as "switch0.cpu0 and 3 more (RV32, handler.elf)".
std::string describe(const Inferior& inferior);

}  // namespace weir::gdb
