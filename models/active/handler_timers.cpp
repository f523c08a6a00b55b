#include "active/handler_timers.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::uint64_t kRunsBetweenLooks = 4096;

}  // namespace

HandlerTimers::HandlerTimers(const Config& config, Device& owner, Fire fire)
    : Component(config), fire_(std::move(fire)), timer_(owner, [this] { fire_due(); }) {}

std::string HandlerTimers::lack_of_room(Name name) const {
  if (entries_.size() < *count_ || entries_.contains(name)) return "";
  return fmt::format("started more than {} timers; cancel some, or raise {}", *count_, config().path_of("count"));
}

bool HandlerTimers::start(Name name, Picos delay, Picos period, const Milestone& started) {
  const bool was_running = cancel(name);
  schedule(name, entries_[name] = {now() + delay, period, started});
  return was_running;
}

bool HandlerTimers::cancel(Name name) {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return false;
  unschedule(entry->second);
  entries_.erase(entry);
  return true;
}

std::vector<std::uint32_t> HandlerTimers::keys() const {
  std::vector<std::uint32_t> all;
  for (const auto& [name, entry] : entries_) all.push_back(name.key);
  return all;
}

void HandlerTimers::returned(Name name) {
  if (const auto entry = entries_.find(name); entry != entries_.end()) entry->second.is_running = false;
}

void HandlerTimers::schedule(Name name, Entry& entry) {
  entry.place = schedule_.emplace(entry.due, name);
  timer_.no_later_than(entry.due);
}

// A cancelled timer must not make the run longer.
void HandlerTimers::unschedule(Entry& entry) {
  if (const auto place = std::exchange(entry.place, {})) schedule_.erase(*place);
  if (schedule_.empty()) {
    timer_.cancel();
  } else if (timer_.due() != schedule_.begin()->first) {
    timer_.at(schedule_.begin()->first);
  }
}

void HandlerTimers::fire_due() {
  while (!schedule_.empty() && schedule_.begin()->first <= now()) {
    const Name name = schedule_.begin()->second;
    Entry& entry = entries_.at(name);
    const bool fires = !std::exchange(entry.is_running, true);
    const Milestone order = entry.order;
    entry.period == Picos{0} ? void(cancel(name)) : repeat(name, entry);
    if (!fires) continue;
    ++fired_;
    if (fired_.value() % kRunsBetweenLooks == 0) ask_if_all_is_over(on_outlasting_all);
    fire_(name, order);
  }
}

void HandlerTimers::repeat(Name name, Entry& entry) {
  unschedule(entry);
  entry.due += entry.period;
  schedule(name, entry);
  if (std::exchange(entry.traffic_seen, traffic_) != traffic_) entry.idle_runs = 0;
  if (++entry.idle_runs % *idle_runs_ == 0) ask_if_all_is_over([this, name] { rest(name); });
}

// A repeating timer would keep a run without programs going for ever.
void HandlerTimers::rest(Name name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (!entry.place || entry.idle_runs < *idle_runs_ || entry.traffic_seen != traffic_) return;
  unschedule(entry);
  resting_.push_back(name);
  ++rested_;
}

void HandlerTimers::wake_resting() {
  for (const Name name : std::exchange(resting_, {})) {
    const auto found = entries_.find(name);
    if (found == entries_.end() || found->second.place) continue;
    Entry& entry = found->second;
    if (entry.due < now()) entry.due += ((now() - entry.due) / entry.period + 1) * entry.period;
    schedule(name, entry);
  }
}

}  // namespace weir
