// Reading the cores' logs: their accesses, frames and calls.
#include "check/memory_checker.hpp"

#include "net/port.hpp"
#include "system/node.hpp"

namespace weir::check {

using Kind = iss::Probe::Kind;

class MemoryChecker::Reader final : public iss::ProbeReader {
 public:
  Reader(MemoryChecker& checker, std::size_t core) : checker_(checker), core_(core) {}

 private:
  const std::set<iss::Address>& entries() const override { return checker_.session_.entries; }
  void read(std::span<const std::uint64_t> log) override {
    Thread* thread = checker_.thread_on(core_);
    thread != nullptr ? checker_.read(*thread, log) : checker_.read_unchecked(core_, log);
  }
  void changed_mode(const iss::Trap* taken) override { checker_.changed_mode(core_, taken); }
  void uses_device(iss::AccessKind access, iss::Address address, std::span<const std::byte> data) override {
    checker_.uses_device(core_, access, address, data);
  }

  MemoryChecker& checker_;
  std::size_t core_;
};

MemoryChecker::MemoryChecker(Session& session, const Software& software, std::uint64_t extra_bytes)
    : session_(session),
      node_(*software.node),
      processors_(*software.processors),
      code_(session.environment.code_of(node_)),
      number_(session.memories++),
      word_bytes_(cpu(0).isa().xlen() / 8),
      shadow_(ram().size() + extra_bytes),
      races_(ram().size() + extra_bytes),
      address_mask_(cpu(0).isa().wrap(UINT64_MAX)) {
  // Cores have made no blocks of an image that comes later, so `entries` may still grow for it.
  code_.for_each_now_and_later([this, &session](const NodeCode::Placement& placement) {
    const auto& [image, bias] = placement;
    if (!session.functions.contains(image)) session.functions[image] = known_functions(*image);
    for (const auto& [address, function] : session.functions[image]) {
      functions_[address + bias] = function;
      session.entries.insert(address + bias);
    }
  });
  for (std::size_t core = 0; core < core_count(); ++core)
    cpu(core).hart().probe(*readers_.emplace_back(std::make_unique<Reader>(*this, core)));
}

void MemoryChecker::post(Messenger& messenger) const { post_at_ports(*cpu(0).enclosing<Node>(), messenger); }

void post_at_ports(const Component& node, Messenger& messenger) {
  node.for_each([&](const Component& block) {
    for (Component* inner : block.children()) {
      if (auto* port = dynamic_cast<Port*>(inner)) port->post(messenger);
    }
  });
}

// ---- Accesses

// Most accesses are to bytes that are plainly there, and change no flag but kUnwritten. This reads entries for as long
// as they are such, and returns the first that is not. It works on copies, since a store to a flag could be one to
// anything.
template <bool MayRace>
[[gnu::noinline]] const std::uint64_t* MemoryChecker::read_usual(Thread& thread, const std::uint64_t* entry,
                                                                 const std::uint64_t* end) {
  constexpr std::uint64_t kUnusual = ~in_each_byte(Shadow::kUnwritten | Shadow::kStack);
  static constexpr std::array<std::uint64_t, 9> kMasks{0, 0xff, 0xffff, 0, 0xffff'ffff, 0, 0, 0, UINT64_MAX};
  const Window memory = thread.space->memory;
  const std::uint64_t address_mask = address_mask_;
  Shadow::Flags* const* const pages = shadow_.pages();
  for (; entry != end; entry += iss::ProbeLog::kAccessWords) {
    while (!MayRace && probe_at(entry).kind == Kind::fence && entry + 1 != end) ++entry;
    const iss::Probe& probe = probe_at(entry);
    if (probe.kind > (MayRace ? Kind::store : Kind::atomic)) break;
    const bool is_load = probe.kind == Kind::load;
    const std::uint64_t address = (entry[1] + probe.offset) & address_mask;
    std::uint64_t offset = address + memory.to_offset;
    if (!memory.contains(address)) {
      const Window* window = thread.window_at(address);
      if (is_load) thread.unwritten[probe.data] = 0;
      if (window == nullptr) continue;
      offset = address + window->to_offset;
    }
    Shadow::Flags* const page = pages[offset / Shadow::kPageBytes];
    const std::uint64_t within = offset % Shadow::kPageBytes;
    if (within + probe.bytes > Shadow::kPageBytes || (page == nullptr && !is_load)) break;
    std::uint64_t flags = 0;
    if (page != nullptr) std::memcpy(&flags, page + within, sizeof flags);
    const std::uint64_t used = kMasks[probe.bytes];
    if ((flags & used & kUnusual) != 0) break;

    const std::uint64_t unwritten = flags & used & in_each_byte(Shadow::kUnwritten);
    if (is_load) {
      thread.unwritten[probe.data] = unwritten;
    } else if (const std::uint64_t stored = probe.copies ? thread.unwritten[probe.data] & used : 0;
               stored != unwritten) {
      if (Shadow::is_uniform(page)) break;
      flags ^= stored ^ unwritten;
      std::memcpy(page + within, &flags, sizeof flags);
    }
    if (MayRace && thread.space->is_shared(offset)) {
      const Races::Use use = is_load ? Races::read : Races::write;
      if (!races_.repeats(thread.clock, offset, probe.bytes, use)) note_plain(thread, probe, offset, use);
    }
  }
  return entry;
}

[[gnu::noinline]] void MemoryChecker::access_slowly(Thread& thread, const iss::Probe& probe, std::uint64_t address) {
  const Thread::Fencing fencing = std::exchange(thread.fencing, Thread::Fencing::none);
  const bool is_load = probe.kind == Kind::load;
  if (is_load && fencing == Thread::Fencing::fence) thread.fencing = Thread::Fencing::fence_and_load;
  if (is_load) thread.unwritten[probe.data] = 0;
  const Window* window = thread.window_at(address);
  if (window == nullptr) return;
  const std::uint64_t offset = address + window->to_offset;
  std::uint64_t flags = 0;
  for (unsigned byte = 0; byte < probe.bytes; ++byte) flags |= std::uint64_t{shadow_.at(offset + byte)} << 8 * byte;
  if ((flags & in_each_byte(Shadow::kForbidden)) != 0 && !is_allowed(thread, probe, offset)) return;
  if (probe.kind != Kind::store && (flags & in_each_byte(Shadow::kFromDevice)) != 0) read_from_device(thread, offset);

  if (is_load) {
    thread.unwritten[probe.data] = flags & in_each_byte(Shadow::kUnwritten);
  } else if (probe.kind == Kind::store || probe.writes) {
    shadow_.change(offset, probe.bytes, Shadow::kUnwritten | Shadow::kFromDevice, 0);
    for (unsigned byte = 0; probe.copies && byte < probe.bytes; ++byte) {
      if ((thread.unwritten[probe.data] >> 8 * byte & Shadow::kUnwritten) != 0)
        shadow_.change(offset + byte, 1, 0, Shadow::kUnwritten);
    }
  }
  if (!thread.space->is_shared(offset)) return;
  probe.kind == Kind::atomic ? order_atomic(thread, probe, offset) : order_access(thread, probe, offset, fencing);
}

// For an access of which some bytes are forbidden. If it is a mistake, this reports it.
bool MemoryChecker::is_allowed(Thread& thread, const iss::Probe& probe, std::uint64_t offset) {
  const std::uint64_t forbidden = shadow_.find(offset, probe.bytes, Shadow::kForbidden).value_or(offset);
  const bool is_partly_inside = forbidden != offset || (shadow_.at(offset + probe.bytes - 1) & Shadow::kForbidden) == 0;
  if (is_partly_inside && offset % probe.bytes == 0 && probe.kind != Kind::store) {
    if (probe.kind == Kind::atomic) return true;  // on a byte, by way of its word
    const auto [known, is_new] = reads_words_.try_emplace(probe.pc);
    if (is_new) {
      const ElfImage::Symbol* function = code_.find(probe.pc).function();
      known->second = function != nullptr && (is_string_function(function->name) || is_small_atomic(function->name));
    }
    if (known->second) return true;
  }
  report_forbidden(thread, probe.pc, forbidden,
                   describe_access(probe.kind == Kind::load ? "read" : "wrote", probe.bytes));
  return false;
}

// ---- Frames and calls

void MemoryChecker::open_frame(Thread& thread, std::uint64_t top, std::uint64_t bottom) {
  constexpr Shadow::Flags kFresh = Shadow::kStack | Shadow::kUnwritten;
  const Window& memory = thread.space->memory;
  bottom &= address_mask_;
  if (bottom >= top || !memory.contains(bottom) || !memory.contains(top - 1)) return;
  if (thread.has_left_main && !thread.top_after_main) thread.top_after_main = top;
  const std::uint64_t offset = bottom + memory.to_offset;
  const std::uint64_t within = offset % Shadow::kPageBytes;
  Shadow::Flags* page = shadow_.page_at(offset);
  if (page == nullptr || Shadow::is_uniform(page) || within + (top - bottom) > Shadow::kPageBytes)
    return shadow_.fill(offset, top - bottom, kFresh);
  std::memset(page + within, kFresh, top - bottom);
}

Site MemoryChecker::context_of(Thread& thread) {
  std::vector<Thread::Frame>& frames = thread.frames;
  std::size_t known = frames.size();
  while (known != 0 && frames[known - 1].site == Sites::kNone) --known;
  Site site = known != 0 ? frames[known - 1].site : Sites::kNone;
  for (; known < frames.size(); ++known) site = frames[known].site = session_.sites.find(site, frames[known].pc);
  return site;
}

Site MemoryChecker::site_of(Thread& thread, std::uint64_t pc) { return session_.sites.find(context_of(thread), pc); }

void MemoryChecker::call(Thread& thread, const iss::Probe& probe, std::uint64_t return_address) {
  constexpr std::size_t kMostFrames = 1 << 20;  // Code that switches stacks may call more often than it returns.
  if (!thread.calls.empty()) return;
  if (thread.frames.size() == kMostFrames) thread.frames.clear();
  const Site site = thread.space->shared_bytes != 0 ? session_.sites.find(context_of(thread), probe) : Sites::kNone;
  thread.frames.push_back({return_address, probe.pc, site, probe.kind == Kind::tail_call});
}

void MemoryChecker::leave(Thread& thread, std::uint64_t return_address, std::uint64_t result) {
  while (!thread.calls.empty()) {
    const Thread::Call call = thread.calls.back();
    if (call.return_address != return_address) return;
    thread.calls.pop_back();
    finish(thread, call, result);
  }
  if (return_address == thread.main_returns_to) thread.has_left_main = true;
  // longjmp() and exceptions return past several calls, and a signal's handler to none.
  constexpr std::size_t kMostSkipped = 256;
  std::vector<Thread::Frame>& frames = thread.frames;
  for (std::size_t skipped = 0; skipped < std::min(frames.size(), kMostSkipped); ++skipped) {
    const auto frame = frames.end() - 1 - static_cast<std::ptrdiff_t>(skipped);
    if (frame->return_address == return_address && !frame->is_tail_call) return void(frames.erase(frame, frames.end()));
  }
}

void MemoryChecker::read(Thread& thread, std::span<const std::uint64_t> log) {
  const bool may_race = thread.space->shared_bytes != 0;
  for (const std::uint64_t *entry = log.data(), *end = entry + log.size(); entry != end;) {
    if (probe_at(entry).is_access()) {
      if (!thread.calls.empty()) {
        entry += iss::ProbeLog::kAccessWords;
        continue;
      }
      if (thread.fencing == Thread::Fencing::none)
        entry = may_race ? read_usual<true>(thread, entry, end) : read_usual<false>(thread, entry, end);
      if (entry == end) return;
    }
    const iss::Probe& probe = probe_at(entry);
    const std::uint64_t* values = entry + 1;
    entry = values + probe.register_count;
    switch (probe.kind) {
      case Kind::call:
        call(thread, probe, probe.pc + probe.offset);
        break;
      case Kind::tail_call:
        call(thread, probe, values[0]);
        break;
      case Kind::leave:
        leave(thread, values[0], values[1]);
        break;
      case Kind::frame:
        open_frame(thread, values[0], values[0] + probe.offset);
        break;
      case Kind::frame_up:
        open_frame(thread, values[0], values[0] + values[1]);
        break;
      case Kind::frame_down:
        open_frame(thread, values[0], values[0] - values[1]);
        break;
      case Kind::enter:
        if (const auto known = functions_.find(probe.pc); known != functions_.end())
          enter(thread, {known->second, probe.pc, values[0], {values[1], values[2], values[3]}});
        break;
      case Kind::fence:
        if (thread.calls.empty() && may_race) fence(thread, probe);
        break;
      default:
        access_slowly(thread, probe, (values[0] + probe.offset) & address_mask_);
    }
  }
}

void MemoryChecker::set_red_zone(std::size_t core, std::uint64_t address, std::uint8_t code) {
  constexpr std::uint64_t kBytes = 8;
  const Thread* thread = thread_on(core);
  if (thread == nullptr || !thread->space->memory.contains(address)) return;
  const std::uint64_t offset = address + thread->space->memory.to_offset;
  const std::uint64_t allowed = code == 0 ? kBytes : code < kBytes ? code : 0;
  shadow_.change(offset, allowed, Shadow::kRedZone, 0);
  shadow_.change(offset + allowed, kBytes - allowed, 0, Shadow::kRedZone);
}

}  // namespace weir::check
