// What to tell the author.
#include <fmt/format.h>

#include <weir/abi/adapter.h>
#include <weir/abi/memory_map.h>

#include "check/memory_checker.hpp"

namespace weir::check {
namespace {

std::string in_bytes(std::uint64_t count) { return fmt::format("{} byte{}", count, count == 1 ? "" : "s"); }

// Such as "offset 8 of table". It may be up to `slack` bytes past the variable's end.
std::optional<std::string> describe_variable(const NodeCode& code, std::uint64_t address, std::uint64_t slack = 0) {
  const ElfImage::Symbol* best = nullptr;
  std::uint64_t best_offset = UINT64_MAX;
  for (const auto& [image, bias] : code.placements) {
    for (const ElfImage::Symbol& symbol : image->symbols()) {
      const std::uint64_t offset = address - bias - symbol.address;
      if (symbol.is_code || symbol.size == 0 || offset >= symbol.size + slack || offset >= best_offset) continue;
      best = &symbol;
      best_offset = offset;
    }
  }
  if (best == nullptr) return {};
  // The compiler numbers the static variables of functions, as in count.0.
  const std::string name = plain_name(best->name.substr(0, best->name.find('.')));
  return best_offset == 0 ? name : fmt::format("offset {} of {}", best_offset, name);
}

std::string describe_in_block(const Heap::Block& block, std::uint64_t offset) {
  return fmt::format("offset {} of a block of {}", static_cast<std::int64_t>(offset - block.offset),
                     in_bytes(block.bytes));
}

}  // namespace

std::string describe_access(const char* verb, std::uint64_t bytes) {
  return fmt::format("{} {}", verb, in_bytes(bytes));
}

const char* verb_for(Races::Use use) {
  return use == Races::read ? "read" : use == Races::write ? "wrote" : "atomically changed";
}

Finding MemoryChecker::finding(const Deed& deed, const std::string& kind, const std::string& what) const {
  PastStep step{session_.sites.calls_of(deed.site)};
  const Actor* actor = deed.actor.get();
  std::string text = kind.empty() ? "" : kind + ": ";
  if (actor == nullptr) return {.who = &node_, .what = text + what, .past = std::move(step)};
  if (!actor->name.empty()) text += actor->name + " ";
  step.handler = actor->handler;
  if (actor->trigger.node != nullptr) step.trigger = {deed.actor, &actor->trigger};
  return {.who = actor->core, .what = text + what, .past = std::move(step)};
}

void MemoryChecker::report(std::vector<Finding> findings) {
  if (!session_.findings.empty()) return;
  session_.findings = std::move(findings);
  Simulation& simulation = session_.environment.simulation();
  if (!simulation.ended()) simulation.end(Status::fault, "", session_.findings);
}

void MemoryChecker::add_block(std::vector<Finding>& findings, const Heap::Block& block) const {
  if (block.freed) findings.push_back(finding(*block.freed, "", "freed the block"));
  findings.push_back(finding(block.allocated, "", "allocated the block"));
}

// If that is in a block, `findings` gets where it came from.
std::string MemoryChecker::describe_place(const Thread& thread, std::uint64_t offset,
                                          std::vector<Finding>& findings) const {
  for (const Window& window : thread.devices) {
    if (!window.leads_to(offset)) continue;
    const char* name = window.first == WEIR_ARGS_BASE   ? "the message"
                       : window.first == WEIR_SEND_BASE ? "the send buffer"
                       : window.first == WEIR_TEAM_BASE ? "the state of its team or message"
                                                        : "the scratchpad";
    return fmt::format("offset {} of {}", offset - window.offset(), name);
  }
  const std::uint64_t address = offset - thread.space->memory.to_offset;
  if ((shadow_.at(offset) & Shadow::kStack) != 0) return fmt::format("{:#x}, on a stack", address);
  if (const Heap::Block* block = thread.space->heap.nearest(offset);
      block != nullptr && offset - block->offset < block->bytes) {
    add_block(findings, *block);
    return describe_in_block(*block, offset);
  }
  return describe_variable(code_, address).value_or(fmt::format("{:#x}", address));
}

void MemoryChecker::report_forbidden(Thread& thread, std::uint64_t pc, std::uint64_t offset, const std::string& did) {
  if (!session_.findings.empty()) return;
  constexpr std::uint64_t kWidestRedZone = 4096;
  const Shadow::Flags flags = shadow_.at(offset);
  const std::uint64_t address = offset - thread.space->memory.to_offset;
  const auto blame = [&](const char* kind, const std::string& place) {
    return std::vector{finding(deed_of(thread, pc), kind, fmt::format("{}, reaching {}", did, place))};
  };
  if ((flags & Shadow::kRedZone) != 0) {
    if (const auto global =
            (flags & Shadow::kStack) == 0 ? describe_variable(code_, address, kWidestRedZone) : std::nullopt)
      return report(blame("global overrun", *global + ", which is past its end"));
    return report(
        blame("stack overrun", fmt::format("{:#x}, which is in no local variable that is in scope", address)));
  }
  const Heap::Block* block = thread.space->heap.nearest(offset);
  std::vector<Finding> findings =
      blame((flags & Shadow::kFreed) != 0 ? "use after free" : "heap overrun",
            block != nullptr ? describe_in_block(*block, offset) : fmt::format("{:#x}, which is in no block", address));
  if (block != nullptr) add_block(findings, *block);
  report(std::move(findings));
}

void MemoryChecker::report_bad_free(Thread& thread, const Thread::Call& call, const Heap::Block* block) {
  if (!session_.findings.empty()) return;
  const char* name = call.function == Function::free ? "free" : "realloc";
  const Deed deed = deed_of(thread, call.pc);
  std::vector<Finding> findings(1);
  if (block != nullptr) {
    findings[0] = finding(deed, "double free",
                          fmt::format("gave {}() a block of {} that was freed before", name, in_bytes(block->bytes)));
    add_block(findings, *block);
  } else {
    const std::uint64_t address = call.arguments[0];
    const Window* window = thread.window_at(address);
    const std::string place = window != nullptr ? describe_place(thread, address + window->to_offset, findings)
                                                : fmt::format("{:#x}", address);
    findings[0] =
        finding(deed, "invalid free", fmt::format("gave {}() {}, which malloc() did not return", name, place));
  }
  report(std::move(findings));
}

void MemoryChecker::report_race(Thread& thread, Site site, const char* verb, const Races::Conflict& conflict) {
  if (!session_.findings.empty() || !session_.checks_everything) return;
  std::vector<Finding> findings(2);
  const std::string place = describe_place(thread, conflict.offset, findings);
  findings[0] = finding({site, thread.actor}, "data race", fmt::format("{} {}", verb, place));
  findings[1] =
      finding(conflict.deed, "", fmt::format("{} it earlier, and nothing orders the two", verb_for(conflict.use)));
  report(std::move(findings));
}

void MemoryChecker::report_leaks(const std::vector<const Heap::Block*>& lost) {
  constexpr std::size_t kMostPlaces = 8;
  struct Place {
    const Heap::Block* first;
    std::uint64_t blocks = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<Place> places;
  for (const Heap::Block* block : lost) {
    auto place =
        std::ranges::find(places, block->allocated.site, [](const Place& one) { return one.first->allocated.site; });
    if (place == places.end() && places.size() == kMostPlaces) continue;
    if (place == places.end()) place = places.insert(place, {block});
    ++place->blocks;
    place->bytes += block->bytes;
  }
  std::vector<Finding> findings;
  for (const auto& [first, blocks, bytes] : places) {
    findings.push_back(finding(first->allocated, "memory leak",
                               fmt::format("allocated {} in {} block{} that nothing points to at the end",
                                           in_bytes(bytes), blocks, blocks == 1 ? "" : "s")));
  }
  report(std::move(findings));
}

void MemoryChecker::check_sent(Thread& thread, std::uint64_t pc, std::uint64_t address, std::uint64_t bytes) {
  check_range(thread, pc, address, bytes, "sent");
  const Window* window = thread.window_at(address);
  if (window == nullptr || !session_.checks_everything || !session_.findings.empty()) return;
  const std::uint64_t offset = address + window->to_offset;
  if (!shadow_.find(offset, bytes, Shadow::kUnwritten)) return;
  const Shadow::Run run = shadow_.unwritten_runs(offset, bytes).front();
  std::vector<Finding> findings(1);
  describe_place(thread, offset + run.first, findings);
  findings[0] = finding(deed_of(thread, pc), "uninitialized data",
                        fmt::format("sent {}, of which {} at offset {} {} never written", in_bytes(bytes), run.bytes,
                                    run.first, run.bytes == 1 ? "was" : "were"));
  report(std::move(findings));
}

void MemoryChecker::check_posted(Thread& thread, std::uint64_t pc, std::uint64_t descriptor) {
  if (!thread.space->memory.contains(descriptor)) return;
  const auto work = peek<weir_work>(descriptor + thread.space->memory.to_offset);
  if ((work.operation & ~WEIR_WORK_QUIET) == WEIR_WORK_SEND) check_sent(thread, pc, work.buffer, work.length);
}

}  // namespace weir::check
