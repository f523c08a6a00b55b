// What atomic operations and fences order, by the rules of C11.
#include <fstream>

#include "check/memory_checker.hpp"

namespace weir::check {
namespace {

constexpr std::uint64_t kSyncBytes = 4;

// In C it is a macro, so only the text of the line tells.
bool is_atomic_store(const SourceLine& line) {
  if (line.file->name == "atomic_base.h" || line.file->name == "atomic.rs") return true;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(line.file->path, ignored)) return false;
  std::ifstream source(line.file->path);
  std::string text;
  for (unsigned number = 0; number < line.number && std::getline(source, text);) ++number;
  return text.find("atomic_store") != std::string::npos;
}

}  // namespace

MemoryChecker::Sync* MemoryChecker::find_sync(std::uint64_t offset) {
  return (shadow_.at(offset) & Shadow::kSync) != 0 ? &syncs_[offset & -kSyncBytes] : nullptr;
}

// The flag goes when the memory is put to another use, and what was released there with it.
MemoryChecker::Sync& MemoryChecker::sync_at(std::uint64_t offset) {
  if (Sync* known = find_sync(offset)) return *known;
  shadow_.change(offset & -kSyncBytes, kSyncBytes, 0, Shadow::kSync);
  return syncs_[offset & -kSyncBytes] = {};
}

SharedHistory MemoryChecker::history_of(Thread& thread) {
  if (thread.space->shared_bytes == 0) return thread.clock.known.elsewhere;
  VectorClock clock;
  races_.release(thread.clock, clock);
  return std::move(clock).as_history(number_);
}

void MemoryChecker::note_range(Thread& thread, Site site, std::uint64_t offset, std::uint64_t bytes, Races::Use use) {
  if (!thread.space->is_shared(offset) || is_opaque(site)) return;
  const std::optional<Races::Conflict> conflict = races_.access(thread.clock, offset, bytes, use, site);
  if (!conflict) return;
  // Those work on the whole word, and so touch their object's neighbours.
  for (const Site one : {site, conflict->deed.site}) {
    const ElfImage::Symbol* function = code_.find(session_.sites.pc_of(one)).function();
    if (function != nullptr && is_small_atomic(function->name)) return;
  }
  if (is_atomic_in_source(site, use) && is_atomic_in_source(conflict->deed.site, conflict->use))
    return races_.forget(offset, bytes);
  report_race(thread, site, verb_for(use), *conflict);
}

// Whether it may be. Any load may, and some compilers make a plain store of a relaxed one.
bool MemoryChecker::is_atomic_in_source(Site site, Races::Use use) {
  if (use != Races::write) return true;
  const auto [known, is_new] = stores_atomically_.try_emplace(session_.sites.pc_of(site));
  if (is_new) {
    const std::vector<SourceFrame> frames = code_.find(known->first).frames();
    known->second = !frames.empty() && frames.front().line.file != nullptr && is_atomic_store(frames.front().line);
  }
  return known->second;
}

void MemoryChecker::note_plain(Thread& thread, const iss::Probe& probe, std::uint64_t offset, Races::Use use) {
  const bool has_context = !thread.frames.empty() && thread.frames.back().site != Sites::kNone;
  const Site site = session_.sites.find(has_context ? thread.frames.back().site : context_of(thread), probe);
  note_range(thread, site, offset, probe.bytes, use);
  if (use == Races::write && scratchpad_.leads_to(offset)) races_.release(thread.clock, sync_at(offset).clock);
}

void MemoryChecker::order_access(Thread& thread, const iss::Probe& probe, std::uint64_t offset,
                                 Thread::Fencing fencing) {
  Sync* sync = find_sync(offset);
  const bool is_open = sync != nullptr && sync->is_open;
  if (probe.kind == iss::Probe::Kind::load) {
    if (sync != nullptr) (is_open ? thread.clock.known : thread.clock.pending).join(sync->clock);
    if (!is_open) note_plain(thread, probe, offset, Races::read);
    return;
  }
  // The compilers whose atomic loads end in a full fence store a whole word by swapping it.
  const bool is_atomic =
      fencing == Thread::Fencing::fence || (fencing == Thread::Fencing::whole_load && probe.bytes < kSyncBytes);
  if (!is_open && !is_atomic) return note_plain(thread, probe, offset, Races::write);
  if (!is_open) note_range(thread, session_.sites.find(context_of(thread), probe), offset, probe.bytes, Races::atomic);
  races_.release(thread.clock, sync_at(offset).clock);
}

void MemoryChecker::order_atomic(Thread& thread, const iss::Probe& probe, std::uint64_t offset) {
  Races::Clock& clock = thread.clock;
  if (!probe.writes && scratchpad_.leads_to(offset)) sync_at(offset).is_open = true;  // as by weir_wait_while()
  const Sync* sync = find_sync(offset);
  if (sync != nullptr) (probe.acquires ? clock.known : clock.pending).join(sync->clock);
  if (!probe.writes) return;
  note_range(thread, session_.sites.find(context_of(thread), probe), offset, probe.bytes, Races::atomic);
  if (probe.releases) {
    races_.release(clock, sync_at(offset).clock);
  } else if (!clock.fenced.empty()) {
    sync_at(offset).clock.join(clock.fenced);
  }
}

void MemoryChecker::fence(Thread& thread, const iss::Probe& probe) {
  using Fencing = Thread::Fencing;
  if (probe.acquires && !thread.clock.pending.empty()) {
    thread.clock.known.join(thread.clock.pending);
    thread.clock.pending.times.clear();
    thread.clock.pending.elsewhere.reset();
  }
  if (!probe.releases) return;
  races_.fence(thread.clock);
  thread.fencing = probe.acquires && thread.fencing == Fencing::fence_and_load ? Fencing::whole_load : Fencing::fence;
}

}  // namespace weir::check
