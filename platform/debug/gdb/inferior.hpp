#pragma once

#include <deque>

#include "debug/gdb/symbol_files.hpp"
#include "debug/gdb/thread.hpp"
#include "system/environment.hpp"

namespace weir::gdb {

// Cores of one instruction set that run the same images, and so share GDB's symbols and breakpoints.
struct Inferior {
  unsigned id;
  const NodeCode& code;
  std::vector<NodeCode::Placement> images;  // Those that it has from the start. The first is GDB's main file.
  bool runs_handlers;
  bool may_get_libraries;  // GDB knows the images that come later as shared libraries.
  bool has_new_libraries = false;
  std::deque<Thread> threads = {};
  bool is_attached = false;
  Triggers triggers = {};
  Triggers triggers_at_stop = {};
};

using Inferiors = std::deque<Inferior>;

// The cores that run handlers, or if there are none, those that run the first program. With Linux, they are
// joined by all cores of the first host that runs it.
std::vector<Cpu*> default_cores(const Environment& environment, std::vector<Cpu*> all);
// Those that run Linux come first, and then those that run handlers.
void form_inferiors(Inferiors& inferiors, const Environment& environment, std::vector<Cpu*> cores,
                    Thread::Listener& listener);

// The shell command that connects GDB to all of them, with their symbols.
std::string gdb_command(const Inferiors& inferiors, std::uint16_t port, SymbolFiles& files);
// In GDB's XML.
std::string library_list(const Inferior& inferior, SymbolFiles& files);
// Such as "switch0.cpu0 and 3 more (RV32, handler.elf)".
std::string describe(const Inferior& inferior);

}  // namespace weir::gdb
