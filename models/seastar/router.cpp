#include "seastar/router.hpp"

#include <bit>
#include <fmt/format.h>

namespace weir::seastar {
namespace {

constexpr std::array kPortNames{"x_up", "x_down", "y_up", "y_down", "z_up", "z_down", "the NIC"};

constexpr unsigned opposite(unsigned port) { return port ^ 1; }

bool goes_before(const Packet& one, const Packet& other) {
  return one.channel != other.channel ? one.channel == WEIR_SEASTAR_CONTROL_CHANNEL : one.born < other.born;
}

}  // namespace

Router::Output::Output(const Config& config, Router& peer) : Component(config), peer(peer) {
  for (Credits& channel : credits) channel.held = peer.credits_;
}

void Router::place(const Grid& grid, const Links& links, std::uint32_t number) {
  grid_ = &grid;
  links_ = &links;
  credits_ = *links.credits;
  place_ = grid.place_of(number);
  noise_ = {links, Random(*simulation().options().seed, path())};
}

const Component& Router::connect(unsigned port, Router& peer) {
  return *(outputs_[port] = std::make_unique<Output>(child(kPortNames[port]), peer));
}

void Router::send(const Packet& packet) {
  const Picos present = now();
  if (on_injection) on_injection(packet, present);
  const unsigned queue = queue_of(kLocalPort, packet.channel);
  enqueue(queue, packet, present);
  inputs_[queue].back().born = present;
}

void Router::enqueue(unsigned queue, const Packet& packet, Picos ready) {
  Packet& queued = inputs_[queue].push(packet);
  queued.ready = ready;
  queued.port = grid_->route(place_, packet.target);
  if (inputs_[queue].size() != 1) return;
  occupied_ |= 1U << queue;
  timer_.no_later_than(ready);
}

// Moves all that can move now, and sleeps until more may.
void Router::advance() {
  const Picos present = now();
  for (;;) {
    Picos next = kNever;
    unsigned wanted = 0;  // a bit for each output
    std::array<unsigned, kPorts> winners{};
    for (unsigned rest = occupied_; rest != 0; rest &= rest - 1) {
      const unsigned queue = std::countr_zero(rest);
      const Packet& packet = inputs_[queue].front();
      if (const Picos start = earliest_start(queue, present); start > present) {
        next = std::min(next, start);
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
Picos Router::earliest_start(unsigned queue, Picos present) {
  const Packet& packet = inputs_[queue].front();
  if (packet.ready > present) return packet.ready;
  if (packet.port == kLocalPort) {
    if (local_free_at_ > present || endpoint_->has_room_for(packet)) return local_free_at_;
    refused_ = true;
    return kNever;
  }
  Output& output = *outputs_[packet.port];
  Credits& credits = output.credits[packet.channel];
  for (; !credits.returning.empty() && credits.returning.front() <= present; credits.returning.pop()) ++credits.held;

  const bool enters_ring = queue / kChannels != opposite(packet.port) && grid_->is_ring(packet.port / 2);
  const std::uint32_t needed = enters_ring ? 2 : 1;
  if (credits.held >= needed) return output.free_at;
  const std::uint32_t missing = needed - credits.held;
  if (credits.returning.size() >= missing) return std::max(output.free_at, credits.returning[missing - 1]);
  credits.awaited = true;
  return kNever;
}

void Router::forward(unsigned queue, Picos present) {
  Ring<Packet>& input = inputs_[queue];
  Packet& packet = input.front();
  if (packet.port == kLocalPort) {
    local_free_at_ = present + links_->packet_time;
    endpoint_->receive(packet);
  } else {
    transmit(*outputs_[packet.port], packet, present);
  }
  input.pop();
  if (input.empty()) occupied_ &= ~(1U << queue);
  return_credit(queue, present);
}

// A frame with a bad CRC stops its link until word has come back, and is sent again. So order is kept.
void Router::transmit(Output& output, Packet& packet, Picos present) {
  if (noise_.corrupts(packet)) ++corrupted_;
  Picos start = present;
  for (; !noise_.passes(packet); ++output.resent) {
    const Picos again = start + links_->packet_time + 2 * *links_->latency;
    if (Tracer* tracer = Tracer::active) tracer->span(output, "bad CRC", start, again);
    start = again;
  }
  output.free_at = start + links_->packet_time;
  ++output.sent;
  --output.credits[packet.channel].held;
  if (Tracer* tracer = Tracer::active) {
    const TraceMark mark = tracer->span(output, packet.kind_name(), start, output.free_at, packet.last_seen);
    if (packet.kind == Packet::Kind::header) packet.last_seen = mark;
  }
  output.peer.enqueue(queue_of(opposite(packet.port), packet.channel), packet, output.free_at + *links_->latency);
}

void Router::return_credit(unsigned queue, Picos present) {
  const unsigned port = queue / kChannels;
  if (port == kLocalPort) {
    if (inputs_[queue].size() + 1 == credits_) endpoint_->may_send();
    return;
  }
  Router& sender = outputs_[port]->peer;
  Credits& credits = sender.outputs_[opposite(port)]->credits[queue % kChannels];
  const Picos back = credits.returning.push(present + *links_->latency);
  if (std::exchange(credits.awaited, false)) sender.timer_.no_later_than(back);
}

void Router::describe_waits(std::vector<Finding>& findings) const {
  std::array<std::uint32_t, kPorts * kChannels> waiting{};
  for (const Ring<Packet>& input : inputs_) {
    if (!input.empty()) waiting[queue_of(input.front().port, input.front().channel)] += input.size();
  }
  for (unsigned output = 0; output < waiting.size(); ++output) {
    if (waiting[output] == 0) continue;
    findings.push_back({this, fmt::format("{} packets of the {} channel wait for room at {}", waiting[output],
                                          channel_name(output % kChannels), kPortNames[output / kChannels])});
  }
}

}  // namespace weir::seastar
