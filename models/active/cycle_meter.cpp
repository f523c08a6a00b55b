#include "active/cycle_meter.hpp"

#include <fmt/format.h>

#include "active/handler_figures.hpp"

namespace weir {
namespace {

// A timer is set no further ahead than this, which keeps any limit at any clock rate within the range of time.
constexpr Cycles kLongestWatch = 1'000'000'000;
// Between looks at a handler that is over its limit but in a system call.
constexpr Cycles kSecondLook = 7;
constexpr std::uint32_t kMostLooks = 10'000;
// A use of a register takes hundreds of times as long to simulate as an instruction. Towards the limits that look for
// endless loops it counts as this many cycles, so that a loop around one is found as soon as any other.
constexpr Cycles kRegisterWeight = 100;
constexpr std::uint64_t kUsesBetweenLooks = 1024;

}  // namespace

CycleMeter::CycleMeter(Device& owner, const Checks& checks, const CoreView& core,
                       std::function<void(std::string)> over_limit)
    : checks_(checks),
      core_(core),
      over_limit_(std::move(over_limit)),
      timer_(owner, [this] { inspect(); }, Timer::Kind::watch) {}

void CycleMeter::switch_to(Invocation* invocation) {
  settle();
  running_ = invocation != nullptr && invocation->figures != nullptr ? invocation : nullptr;
  pause();
  resume();
}

void CycleMeter::settle() {
  const Cycles before = std::exchange(settled_, core_.working_cycles());
  if (running_ == nullptr) return;
  running_->cycles += settled_ - before;
  running_->figures->ran(*running_, settled_ - before);
}

void CycleMeter::note_progress() {
  if (running_ == nullptr) return;
  running_->cycles_at_progress = running_->cycles + (core_.working_cycles() - settled_);
  running_->register_uses = 0;
}

void CycleMeter::note_register_use() {
  if (running_ != nullptr && ++running_->register_uses % kUsesBetweenLooks == 0) inspect();
}

std::array<CycleMeter::Limit, 2> CycleMeter::limits_of(const Invocation& run) const {
  const Limit strict{run.is_startup() ? 0 : *checks_.cycle_limit, run.cycles, "cycle_limit", "; make it faster, or"};
  const Cycles fruitless = run.cycles - run.cycles_at_progress + kRegisterWeight * run.register_uses;
  if (run.is_packet()) {
    return {strict,
            {*checks_.packet_limit, fruitless, "packet_limit",
             " for one packet, counting 100 for each access to a register; is this an endless loop? If not,"}};
  }
  return {
      strict,
      {*checks_.progress_limit, fruitless, "progress_limit",
       " without releasing a buffer, counting 100 for each access to a register; is this an endless loop? If not,"}};
}

std::string CycleMeter::excess(const Invocation& invocation) const {
  for (const Limit& limit : limits_of(invocation)) {
    if (limit.allowed == 0 || limit.used <= limit.allowed) continue;
    return fmt::format("over the cycle limit: took more than {} cycles{} raise {}.{}", limit.allowed, limit.advice,
                       checks_.path(), limit.parameter);
  }
  return "";
}

void CycleMeter::resume() {
  if (running_ == nullptr) return;
  settle();
  for (const Limit& limit : limits_of(*running_)) {
    if (limit.allowed == 0) continue;
    const Cycles left = limit.allowed - std::min(limit.allowed, limit.used);
    timer_.no_later_than(now() + core_.clock().time_of(std::min(left, kLongestWatch) + kSecondLook));
  }
}

void CycleMeter::inspect() {
  settle();
  const std::string what = excess(*running_);
  if (!what.empty() && (!core_.in_kernel() || ++looks_in_kernel_ > kMostLooks)) return over_limit_(what);
  // A handler that has put its CPU to sleep takes no cycles, and is left to the search for deadlock.
  if (!core_.asleep()) resume();
}

}  // namespace weir
