// What a handler may not do, and what to tell its author.
#include <fmt/format.h>

#include "active/active_side.hpp"

namespace weir {
namespace {

// An address this little below a range is taken to be meant for it.
constexpr std::uint32_t kJustBelow = 0x800;

}  // namespace

bool CpuPort::is_checked(Place::Flaw flaw) const {
  if (flaw == Place::Flaw::outside) return *side_.checks().bounds;
  if (flaw == Place::Flaw::released || flaw == Place::Flaw::discarded) return *side_.checks().use_after_release;
  return flaw != Place::Flaw::none;
}

std::string CpuPort::describe_access(Place::Flaw flaw, std::uint32_t address, const char* verb) const {
  if (flaw == Place::Flaw::no_handler) return kNoHandler;
  const Invocation& run = *queue_.current();
  // A large enough frame reaches from the stack down to the stream.
  if (core_ != nullptr && !core_->in_kernel() && *side_.checks().stack) {
    if (std::string overflow = core_->stack_overflow(run, core_->stack_pointer()); !overflow.empty()) return overflow;
  }
  if (flaw == Place::Flaw::released) {
    return fmt::format(
        "use after release: {} offset {} of the stream, whose buffer was released; call weir_release() only after the "
        "last use",
        verb, address - WEIR_STREAM_BASE);
  }
  if (flaw == Place::Flaw::discarded) {
    return fmt::format("use after release: {} offset {} of a kept buffer that was discarded or forwarded", verb,
                       address % WEIR_KEPT_SLOT_BYTES);
  }
  const auto outside = [&](const char* what, std::uint32_t base, std::uint32_t size, const char* limit) {
    return fmt::format("out of bounds: {} offset {}, outside {} of {} bytes; check the offset against {} first", verb,
                       std::int64_t{address} - base, what, size, limit);
  };
  if (const KeptBuffers::Kept* kept = side_.kept_.find(address))
    return outside("a kept buffer", kept->address, side_.buffers_[kept->buffer].filled(), "weir_kept_length()");
  if (address >= WEIR_KEPT_END)
    return outside("a stream", WEIR_STREAM_BASE, run.stream_length(), "weir_stream_length()");
  if (address >= WEIR_TEAM_BASE - kJustBelow)
    return outside("a team's line", WEIR_TEAM_BASE, WEIR_TEAM_BYTES, "WEIR_TEAM_WORDS");
  if (address >= WEIR_SCRATCHPAD_BASE - kJustBelow)
    return outside("a scratchpad", WEIR_SCRATCHPAD_BASE, side_.scratchpad_.size(), "weir_scratchpad_bytes()");
  if (address >= WEIR_SEND_BASE - kJustBelow)
    return outside("a send buffer", WEIR_SEND_BASE, side_.mtu(), "weir_mtu()");
  return outside("a message", WEIR_ARGS_BASE, run.header.length, "its length");
}

// The C library reads strings in aligned words, of which the last may reach past the end. Returns how many of a
// load's bytes must be there.
std::size_t CpuPort::string_bytes(std::uint32_t address, std::size_t word_bytes) {
  std::size_t inside = word_bytes;
  while (inside > 1 && locate(address + inside - 1).flaw == Place::Flaw::outside) --inside;
  return inside < word_bytes && core_ != nullptr && core_->scans_string() ? inside : word_bytes;
}

// PMP keeps a handler from all that is below its stack, and nothing answers just below its message.
void CpuPort::check_trap(const Invocation& run, std::uint32_t stack_pointer, Access& access) {
  if (core_ == nullptr) return;
  const auto [pc, address] = core_->last_trap();
  const std::string overflow = core_->stack_overflow(run, stack_pointer);
  if (*side_.checks().stack && !overflow.empty()) return blame(pc, overflow, access);
  if (*side_.checks().bounds && address < WEIR_ARGS_BASE && address >= WEIR_ARGS_BASE - kJustBelow)
    blame(pc, describe_access(Place::Flaw::outside, address, "accessed"), access);
}

std::string CpuPort::flaw_at_return(const Invocation& run) const {
  const std::uint64_t released = std::uint64_t{run.released_blocks} * side_.mtu();
  if (!*side_.checks().leaks || released >= run.stream_length()) return meter_->excess(run);
  return fmt::format(
      "buffer leak: {} returned with only {} of its stream's {} bytes released; call weir_release() up to the end, or "
      "weir_release_all() to stop early",
      side_.name_of(run.header), released, run.stream_length());
}

// For a mistake that shows only once the CPU is in the kernel. The refusal stops the CPU.
void CpuPort::blame(std::uint64_t pc, const std::string& what, Access& access) {
  simulation().fault({&core_->core(), what, pc});
  access.refuse(what);
}

}  // namespace weir
