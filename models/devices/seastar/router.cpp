#include "devices/seastar/router.hpp"

#include <bit>
#include <fmt/format.h>

#include "base/prefetch.hpp"

namespace weir::seastar {
namespace {

constexpr std::array kPortNames{"x_up", "x_down", "y_up", "y_down", "z_up", "z_down", "the NIC"};

// About as many as stay in the simulating machine's cache.
constexpr std::uint64_t kMostCachedRouters = 64;

constexpr unsigned opposite(unsigned port) { return port ^ 1; }

bool goes_before(const Packet& one, const Packet& other) {
  return one.channel != other.channel ? one.channel == WEIR_SEASTAR_CONTROL_CHANNEL : one.born < other.born;
}

}  // namespace

void Router::place(const Grid& grid, const Links& links, std::uint32_t number) {
  grid_ = &grid;
  links_ = &links;
  credits_ = *links.credits;
  place_ = grid.place_of(number);
  prefetches_ = grid.places() > kMostCachedRouters;
  noise_ = {links, Random(*simulation().options().seed, path())};
}

const Component& Router::connect(unsigned port, Router& peer) {
  Output& output = outputs_[port];
  peers_[port] = {&peer, &peer.timeline()};
  peer.timeline().add_input(timeline(), *links_->latency);
  output.credits.fill(Credits(peer.credits_));
  return *(figures_[port] = std::make_unique<PortFigures>(child(kPortNames[port]), output, *links_));
}

void Router::send(const Packet& packet) {
  const Picos present = now();
  if (on_injection) on_injection(packet, present);
  Held held = std::make_unique<PacketQueue::Held>(PacketQueue::Held{packet});
  held->born = present;
  held->target = grid_->place_of(packet.destination);
  enqueue(queue_of(kLocalPort, packet.channel), std::move(held), present);
}

void Router::enqueue(unsigned queue, Held packet, Picos ready) {
  packet->ready = ready;
  packet->port = grid_->route(place_, packet->target);
  inputs_[queue].push(std::move(packet));
  if (inputs_[queue].size() != 1) return;
  occupied_ |= 1U << queue;
  newest_ = &inputs_[queue].front();
  newest_queue_ = queue;
  newest_port_ = inputs_[queue].front().port;
  timer_.no_later_than({ready, {this, "a packet's flight"}});
}

// All that forwarding the newest packet touches, in this router, the next and the one before.
void Router::prefetch_hop() const {
  const unsigned from = newest_queue_ / kChannels;
  const unsigned channel = newest_queue_ % kChannels;
  prefetch_line(newest_);
  prefetch(inputs_[newest_queue_]);
  if (from != kLocalPort) prefetch(peers_[from].router->outputs_[opposite(from)].credits[channel]);
  if (newest_port_ == kLocalPort) return;
  const Router& next = *peers_[newest_port_].router;
  prefetch(outputs_[newest_port_], next.inputs_[queue_of(opposite(newest_port_), channel)]);
  prefetch_between(&next.occupied_, &next.timer_ + 1);
  prefetch(*peers_[newest_port_].timeline);
}

// Moves all that can move now, and sleeps until more may.
void Router::advance() {
  if (prefetches_) prefetch_hop();
  const Picos present = now();
  for (;;) {
    Moment next;
    unsigned wanted = 0;  // a bit for each output
    std::array<unsigned, kPorts> winners{};
    for (unsigned rest = occupied_; rest != 0; rest &= rest - 1) {
      const unsigned queue = std::countr_zero(rest);
      const Packet& packet = inputs_[queue].front();
      if (const Moment start = earliest_start(queue, present); start.time > present) {
        next = earliest_of(next, start);
      } else if ((wanted >> packet.port & 1) == 0 || goes_before(packet, inputs_[winners[packet.port]].front())) {
        wanted |= 1U << packet.port;
        winners[packet.port] = queue;
      }
    }
    if (wanted == 0) return timer_.no_later_than(next);
    for (; wanted != 0; wanted &= wanted - 1) forward(winners[std::countr_zero(wanted)], present);
  }
}

// Never, if that is not known yet. Whatever makes it known then sets the timer.
Moment Router::earliest_start(unsigned queue, Picos present) {
  const Packet& packet = inputs_[queue].front();
  if (packet.ready > present) return {packet.ready, {this, "a packet's flight"}};
  if (packet.port == kLocalPort) {
    if (local_free_at_ > present || endpoint_->has_room_for(packet)) return {local_free_at_, {this, "the NIC"}};
    refused_ = true;
    return {};
  }
  Output& output = outputs_[packet.port];
  Credits& credits = output.credits[packet.channel];
  const bool enters_ring = queue / kChannels != opposite(packet.port) && grid_->is_ring(packet.port / 2);
  const Picos usable = credits.held_from(enters_ring ? 2 : 1);
  if (usable == kNever) credits.are_awaited = true;
  const Component* port = figures_[packet.port].get();
  return latest(Moment{output.free_at, {port, "the link"}}, Moment{usable, {port, "a credit"}});
}

void Router::forward(unsigned queue, Picos present) {
  if (Tracer::active != nullptr)
    start_after(inputs_[queue].front().ready, Moment{present, earliest_start(queue, present).cause});
  Held packet = inputs_[queue].pop();
  if (inputs_[queue].empty()) occupied_ &= ~(1U << queue);
  if (packet->port == kLocalPort) {
    local_free_at_ = present + links_->packet_time;
    endpoint_->receive(*packet);
  } else {
    transmit(std::move(packet), present);
  }
  return_credit(queue, present);
}

// A frame with a bad CRC stops its link until word has come back, and is sent again. So order is kept.
void Router::transmit(Held packet, Picos present) {
  const unsigned port = packet->port;
  const unsigned channel = packet->channel;
  Output& output = outputs_[port];
  if (noise_.corrupts(*packet)) ++corrupted_;
  Picos start = present;
  for (; !noise_.passes(*packet); ++figures_[port]->retries) {
    const Picos again = start + links_->packet_time + 2 * *links_->latency;
    if (Tracer* tracer = Tracer::active) tracer->span(*figures_[port], "bad CRC", start, again);
    start = again;
  }
  output.free_at = start + links_->packet_time;
  ++output.sent;
  output.credits[channel].use(present);
  if (Tracer* tracer = Tracer::active) {
    const TraceMark mark = tracer->span(*figures_[port], packet->kind_name(), start, output.free_at, packet->last_seen);
    if (packet->kind == Packet::Kind::header) packet->last_seen = mark;
  }
  peers_[port].router->enqueue(queue_of(opposite(port), channel), std::move(packet), output.free_at + *links_->latency);
}

void Router::return_credit(unsigned queue, Picos present) {
  const unsigned port = queue / kChannels;
  if (port == kLocalPort) {
    if (inputs_[queue].size() + 1 == credits_) endpoint_->may_send();
    return;
  }
  Router& sender = *peers_[port].router;
  Credits& credits = sender.outputs_[opposite(port)].credits[queue % kChannels];
  const Picos back = present + *links_->latency;
  credits.give_back(back);
  if (std::exchange(credits.are_awaited, false)) sender.timer_.no_later_than({back, {&sender, "a credit"}});
}

void Router::describe_waits(std::vector<Finding>& findings) const {
  std::array<std::uint32_t, kPorts * kChannels> waiting{};
  for (const PacketQueue& input : inputs_) {
    if (!input.empty()) waiting[queue_of(input.front().port, input.front().channel)] += input.size();
  }
  for (unsigned output = 0; output < waiting.size(); ++output) {
    if (waiting[output] == 0) continue;
    findings.push_back({this, fmt::format("{} packets of the {} channel wait for room at {}", waiting[output],
                                          channel_name(output % kChannels), kPortNames[output / kChannels])});
  }
}

}  // namespace weir::seastar
