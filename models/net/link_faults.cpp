#include "net/link_faults.hpp"

#include <fmt/format.h>

#include "base/chance.hpp"

namespace weir {

LinkFaults::Chance::Chance(LinkFaults& owner, double rate, const char* counter, const char* description)
    : rate_(rate),
      random_(owner.random_for(counter)),
      spared_(trials_before(rate, random_)),
      strikes_(owner, counter, description) {}

bool LinkFaults::Chance::strikes() {
  if (spared_-- != 0) return false;
  spared_ = trials_before(rate_, random_);
  ++strikes_;
  return true;
}

LinkFaults::LinkFaults(const Config& config, const Link& link, Picos jitter, std::function<void(Packet)> enqueue)
    : Component(config),
      link_(link),
      jitter_(jitter),
      enqueue_(std::move(enqueue)),
      held_timer_(*this, *inherited_timeline(config), [this] { release(now()); }) {}

Random LinkFaults::random_for(const char* purpose) const {
  return {*enclosing<Simulation>()->options().seed, config().path_of(purpose)};
}

void LinkFaults::admit(Packet packet) {
  packet.head += Picos(delays_.below(jitter_.count() + 1));
  if (!is_datagram(packet.header)) return enqueue_(std::move(packet));
  const Picos head = packet.head;
  if (duplicate_.strikes()) enqueue_(packet);
  if (!held_ && reorder_.strikes()) {
    held_ = std::move(packet);
    return held_timer_.at(head + link_.reorder_delay());
  }
  enqueue_(std::move(packet));
  if (held_) release(head);
}

void LinkFaults::release(Picos earliest) {
  held_timer_.cancel();
  Packet packet = std::exchange(held_, {}).value_or(Packet{});
  packet.head = std::max(packet.head, earliest);
  enqueue_(std::move(packet));
}

void LinkFaults::damage(Packet& packet) {
  if (!is_datagram(packet.header) || packet.route.is_lost) return;
  packet.route.is_lost = loss_.strikes();
  if (packet.route.is_lost || packet.payload.empty() || !corruption_.strikes()) return;
  const std::uint64_t place = bytes_.below(packet.payload.size());
  packet.payload[place] ^= 1U << bytes_.below(8);
}

void LinkFaults::lose(Packet& packet) {
  packet.route.is_lost = true;
  loss_.count();
}

unsigned LinkFaults::failures(const Packet& packet, bool may_corrupt) {
  constexpr unsigned kMostTries = 10'000;
  if (is_datagram(packet.header)) return 0;
  unsigned count = (duplicate_.strikes() ? 1 : 0) + (reorder_.strikes() ? 1 : 0);
  while (loss_.strikes() || (may_corrupt && corruption_.strikes())) {
    if (++count < kMostTries) continue;
    throw InputError(
        fmt::format("{} failed {} times in a row to carry {}, which must arrive; lower its loss_rate or "
                    "corruption_rate",
                    link_.path(), kMostTries, describe_kind(packet.header.kind)));
  }
  return count;
}

}  // namespace weir
