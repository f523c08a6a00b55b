#include "system/backtrace.hpp"

#include <cstring>
#include <fmt/format.h>

#include "cpu/cpu.hpp"
#include "system/control_flow.hpp"

namespace weir {
namespace {

using Rows = std::vector<Backtrace::Row>;

std::uint64_t last_trap_pc(Cpu& cpu) {
  constexpr unsigned kMepc = 0x341;
  return cpu.hart().csrs().read(kMepc).value_or(0);
}

Backtrace::Row remark_row(std::string text) { return {.function = "", .line = "", .note = std::move(text)}; }

// To the author of a rank, MPI and Portals are libraries too.
bool is_authors(const SourceLine& line) {
  const auto is_in = [&](const char* folder) { return line.file->path.find(folder) != std::string::npos; };
  return line.is_users() && !is_in("firmware/mpi/") && !is_in("firmware/portals/library/");
}

// One for the function there, and one for each that is inlined in it. `note` is added to the former's.
void add_rows(Rows& rows, CodePlace place, const std::string& note = "") {
  if (place.image == nullptr) return rows.push_back({"?", "", fmt::format("{:#x}, in no known code", place.address)});
  std::vector<SourceFrame> frames = place.frames();
  if (frames.empty()) frames.push_back({"?", {}});
  for (const SourceFrame& frame : frames)
    rows.push_back({frame.function, frame.line.text(), "inlined", is_authors(frame.line)});
  rows.back().note = fmt::format("{:#x} in {}{}", place.address, place.image->path().filename().string(), note);
}

// For a function that is known to be involved, but not at which of its instructions.
void add_whole_function(Rows& rows, CodePlace place, const std::string& note) {
  const SourceMap::Instance* instance = place.image->source().instance_at(place.address);
  while (instance != nullptr && instance->inlined_in != nullptr) instance = instance->inlined_in;
  const SourceLine line = instance != nullptr ? instance->declared : SourceLine();
  const std::vector<SourceFrame> frames = place.frames();
  if (!frames.empty()) rows.push_back({frames.back().function, line.text(), note, is_authors(line)});
}

// True if there are any.
bool add_tail_calls(Rows& rows, std::uint64_t called, CodePlace reached) {
  const std::vector<TailCall> calls = tail_calls_between(*reached.image, called, reached.address);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    if (call->is_certain) {
      add_rows(rows, {reached.image, call->address}, ", a tail call");
    } else {
      add_whole_function(rows, {reached.image, call->address}, "one of its tail calls");
    }
  }
  return !calls.empty();
}

void add_caller(Rows& rows, CodePlace caller, CodePlace callee) {
  const std::optional<PlacedInstruction> call = instruction_holding(*caller.image, caller.address);
  if (call && call->target && callee.image == caller.image) add_tail_calls(rows, *call->target, callee);
  add_rows(rows, {caller.image, call ? call->address : caller.address});
}

struct Recursion {
  std::size_t calls = 1;
  std::size_t turns = 1;
};

Recursion recursion_at(std::span<const CodePlace> places) {
  constexpr std::size_t kLongestCycle = 8;
  constexpr std::size_t kFewestTurns = 3;
  Recursion best;
  for (std::size_t calls = 1; calls <= std::min(kLongestCycle, places.size()); ++calls) {
    const auto end = std::mismatch(places.begin() + static_cast<std::ptrdiff_t>(calls), places.end(), places.begin());
    const std::size_t turns = (end.first - places.begin()) / calls;
    if (turns >= kFewestTurns && turns * calls >= best.turns * best.calls + calls) best = {calls, turns};
  }
  return best;
}

void add_stack(Rows& rows, const CallStack& stack) {
  constexpr std::size_t kMostInnerRows = 24;
  constexpr std::size_t kOuterCalls = 6;
  const std::span<const CodePlace> places = stack.places;
  add_rows(rows, places[0]);
  for (std::size_t at = 1; at < places.size();) {
    if (rows.size() >= kMostInnerRows && places.size() - at > 2 * kOuterCalls) {
      rows.push_back(remark_row(fmt::format("{} more calls", places.size() - kOuterCalls - at)));
      at = places.size() - kOuterCalls;
    }
    const auto [calls, turns] = recursion_at(places.subspan(at));
    const std::size_t before = rows.size();
    for (std::size_t i = at; i < at + calls; ++i) add_caller(rows, places[i], places[i - 1]);
    at += calls * turns;
    if (turns == 1) continue;
    const std::size_t lines = rows.size() - before;
    rows.push_back(remark_row(
        fmt::format("the {} above {} more times", lines == 1 ? "line" : fmt::format("{} lines", lines), turns - 1)));
  }
  if (!stack.cut_short.empty()) rows.push_back(remark_row(stack.cut_short));
}

SavedRegisters live_registers(const Cpu& cpu, std::uint64_t pc) {
  SavedRegisters registers{pc};
  for (unsigned index = 1; index < registers.size(); ++index) registers[index] = cpu.reg(index);
  return registers;
}

std::optional<SavedRegisters> saved_registers(const HandlerRun& run, const WordReader& read_word) {
  SavedRegisters registers{};
  for (std::size_t index = 0; index < registers.size(); ++index) {
    const auto word = run.saved_at ? read_word(*run.saved_at + index * run.cpu->isa().xlen() / 8) : std::nullopt;
    if (!word) return {};
    registers[index] = *word;
  }
  return registers;
}

// The handler's own function is missing from the stack if it has returned, not begun, or ended in a tail call.
void add_handler(Rows& rows, const NodeCode& code, const std::string& name, CodePlace outermost) {
  for (auto placement = code.placements.rbegin(); placement != code.placements.rend(); ++placement) {
    const ElfImage& image = *placement->image;
    // In C++ or Rust, the function's own symbol is mangled.
    std::uint32_t entry = 0;
    const auto stored = image.bytes_at(image.symbol("weir_entry_" + name).value_or(0), sizeof entry);
    if (stored.empty()) continue;
    std::memcpy(&entry, stored.data(), sizeof entry);
    if (outermost.image == &image &&
        (outermost.function() == image.function_at(entry) || add_tail_calls(rows, entry, outermost))) {
      return;
    }
    return add_whole_function(rows, {&image, entry}, "the handler");
  }
}

bool is_in(const Backtrace& trace, const char* function) {
  return std::ranges::count(trace.rows, function, &Backtrace::Row::function) != 0;
}

}  // namespace

Backtrace backtrace_of(const NodeCode& code, Cpu& cpu, std::uint64_t pc) {
  Backtrace trace{cpu.path(), "", {}};
  add_stack(trace.rows, unwind(code, cpu, word_reader_of(cpu), live_registers(cpu, pc)));
  trace.is_crash = is_in(trace, "abort") || is_in(trace, "_ctrap");
  if (is_in(trace, "_ctrap")) {
    trace.rows.clear();
    add_stack(trace.rows, {{code.find(last_trap_pc(cpu))}, "it trapped here, and the trap handler reuses the stack"});
  }
  return trace;
}

Backtrace backtrace_of(const NodeCode& code, const std::string& core, const PastStep& step) {
  Backtrace trace{core, step.handler, {}};
  CallStack stack;
  for (const std::uint64_t pc : step.calls) {
    const ElfImage::Symbol* function = stack.places.emplace_back(code.find(pc)).function();
    if (function != nullptr && function->name == "main") break;
  }
  if (stack.places.empty()) return trace;
  add_stack(trace.rows, stack);
  add_handler(trace.rows, code, step.handler, stack.places.back());
  return trace;
}

Backtrace backtrace_of(const NodeCode& code, const HandlerRun& run, std::optional<std::uint64_t> pc) {
  Cpu& cpu = *run.cpu;
  Backtrace trace{cpu.path(), run.name, {}};
  const WordReader read_word = run.read_word ? run.read_word : word_reader_of(cpu);
  std::optional<SavedRegisters> registers = saved_registers(run, read_word);
  if (run.is_current && cpu.in_user_mode()) {
    registers = live_registers(cpu, pc.value_or(cpu.pc()));
  } else if (run.is_current) {
    // What is saved is from an earlier trap, unless the kernel has got as far as saving the PC of this one.
    if (registers && (*registers)[0] != last_trap_pc(cpu)) registers.reset();
    const bool blames_handler = registers && (*registers)[0] == pc;
    if (!blames_handler) trace.rows = backtrace_of(code, cpu, cpu.pc()).rows;
  }
  CodePlace outermost;
  if (registers) {
    const CallStack stack = unwind(code, cpu, read_word, *registers);
    add_stack(trace.rows, stack);
    if (stack.cut_short.empty()) outermost = stack.places.back();
  }
  add_handler(trace.rows, code, run.name, outermost);
  trace.is_crash = is_in(trace, "abort");
  return trace;
}

}  // namespace weir
