#include "net/port.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/model_error.hpp"
#include "base/text.hpp"
#include "net/link_faults.hpp"
#include "net/port_sockets.hpp"

namespace weir {

Port::Port(const Config& config, Receiver receiver)
    : Component(config), timeline_(*inherited_timeline(config)), receiver_(std::move(receiver)) {}

Port::~Port() = default;

void Port::connect(Port& a, Port& b, const Link& link, Span span) {
  a.peer_ = &b;
  b.peer_ = &a;
  for (Port* port : {&a, &b}) {
    port->link_ = &link;
    port->credits_ = link.credits();
    port->noise_ = link.noise(Random(*port->simulation().options().seed, port->path()));
    port->leaves_node_ = span == Span::between_nodes;
    const Picos jitter = port->leaves_node_ ? *port->simulation().options().jitter : Picos{0};
    if (link.fault_rates().any() || link.down_at() != kNever || jitter != Picos{0}) {
      port->faults_ = std::make_unique<LinkFaults>(port->child("faults"), link, jitter,
                                                   [port](Packet packet) { port->enqueue(std::move(packet)); });
    }
    for (LaneState& lane : port->first_lanes_) lane.credits = Credits(port->credits_);
    port->timeline_.add_input(port->peer_->timeline_, link.latency());
  }
}

void Port::also_on_room(std::function<void()> callback) {
  room_ = [first = std::move(callback), second = std::move(room_)] {
    first();
    if (second) second();
  };
}

void Port::lead_to_switch(bool is_dateline, const std::set<Picos>& route_changes) {
  route_changes_ = &route_changes;
  leads_to_switch_ = true;
  peer_->ends_dateline_ = is_dateline;
}

Port::LaneState& Port::higher_state_of(std::size_t lane) {
  while (lane >= lane_count()) higher_lanes_.emplace_back(std::make_unique<LaneState>())->credits = Credits(credits_);
  return at(lane);
}

// ---- Sending

std::size_t Port::queued(Lane lane) const {
  if (queued_ == 0) return 0;
  const std::size_t index = leads_to_switch_ ? std::size_t{lane} : lane % kLanes;
  return index < lane_count() ? at(index).outgoing.size() : 0;
}

std::size_t Port::backlog() const {
  std::size_t packets = queued_;
  for (std::size_t lane = 0; lane < lane_count(); ++lane) packets += credits_ - at(lane).credits.held_at(now());
  return packets;
}

void Port::send(Packet&& packet) {
  prefetch(first_lanes_[packet.lane() % kLanes]);
  peer_->prefetch_for_use();
  packet.header.length = static_cast<std::uint16_t>(packet.payload.size());
  packet.head = std::max(packet.head, now());
  if (packet.lineage.born == kNever) {
    packet.lineage.born = packet.head;
    if (messenger_ != nullptr && !packet.lineage.history) packet.lineage.history = messenger_->tell();
  }
  packet.route.level = leads_to_switch_ ? std::max(packet.route.level, packet.steering.level) : 0;
  faults_ ? faults_->admit(std::move(packet)) : enqueue(std::move(packet));
}

void Port::enqueue(Packet&& packet) {
  if (is_known_down() && divert_(packet)) return;
  LaneState& lane = state_of(packet.lane());
  busy_lanes_ += lane.outgoing.empty() ? 1 : 0;
  if (spare_places.empty()) spare_places.emplace_back();
  lane.outgoing.splice(lane.outgoing.end(), spare_places, spare_places.begin());
  lane.outgoing.back() = std::move(packet);
  // With nothing in its way, the packet is booked at once and costs no event here. A credit that is still in flight
  // does not count, since whether it has been sent yet depends on the schedule.
  const Picos head = lane.outgoing.front().head;
  const bool is_free = ++queued_ == 1 && std::max(busy_until_, down_until_) <= head && lane.credits.next() <= now();
  if (is_free && transmit(lane, head)) return;
  send_timer_.no_later_than(earliest_start(lane));
  await_other_routes();
}

Picos Port::earliest_time(const LaneState& lane) const {
  if (lane.outgoing.empty()) return kNever;
  return std::max(std::max(lane.outgoing.front().head, lane.credits.next()), std::max(busy_until_, down_until_));
}

Moment Port::earliest_start(const LaneState& lane) const {
  const Picos time = earliest_time(lane);
  if (lane.outgoing.empty() || time == lane.outgoing.front().head) return {time};
  if (time == lane.credits.next()) return {time, {this, "a credit"}};
  return time == busy_until_ ? free_again() : Moment{time, {this, "the link to come back"}};
}

void Port::on_send_timer() {
  const bool has_room = (is_known_down() && divert_waiting()) || transmit_next();
  for (std::size_t lane = 0; queued_ != 0 && lane < lane_count(); ++lane)
    send_timer_.no_later_than(earliest_start(at(lane)));
  await_other_routes();
  if (has_room && room_) room_();
}

// Lanes that are ready take turns.
bool Port::transmit_next() {
  for (std::size_t turn = 1; turn <= lane_count(); ++turn) {
    LaneState& lane = at((last_lane_ + turn) % lane_count());
    if (earliest_time(lane) <= now()) return transmit(lane, now());
  }
  return false;
}

// A packet that would not arrive before the link fails stays here, as the sender keeps a copy until it has. Only an
// Ethernet frame is lost.
bool Port::transmit(LaneState& lane, Picos earliest) {
  Packet& packet = lane.outgoing.front();
  const Link::Passage passage = noise_ || faults_ ? pass_with_noise(packet, earliest) : pass(packet, earliest);
  const bool meets_outage = passage.tail + link_->latency() > link_->down_at() && passage.head < link_->up_at();
  if (meets_outage && is_ethernet(packet.header)) {
    faults_->lose(packet);
  } else if (meets_outage) {
    if (passage.head < link_->down_at()) ++retries_;
    down_until_ = link_->up_at();
    return false;
  }

  if (earliest_time(lane) == packet.head) {
    packet.lineage.cause = {this, "a packet's flight"};
  } else {
    packet.lineage.cause = start_after(packet.head, earliest_start(lane)).cause;
    credit_wait_ += std::max(lane.credits.next() - std::max({packet.head, busy_until_, down_until_}), Picos{0}).count();
  }
  lane.credits.use(now());
  last_lane_ = packet.lane();
  --queued_;
  busy_lanes_ -= lane.outgoing.size() == 1 ? 1 : 0;
  put_on_wire(lane.outgoing, passage);
  return true;
}

Link::Passage Port::pass(const Packet& packet, Picos earliest) const {
  const Link::Passage passage = ask(*link_, &Link::pass, packet, earliest);
  if (passage.head < earliest || passage.tail < passage.head || passage.busy < Picos{0})
    throw ModelError(*link_, "went back in time: a packet left before it could, or ended before it began");
  return passage;
}

// A try that fails stops the link until word of that has come back, so order is kept.
Link::Passage Port::pass_with_noise(Packet& packet, Picos earliest) {
  Link::Passage passage = pass(packet, earliest);
  unsigned failures = noise_ ? ask(*noise_, &LinkNoise::send, packet) : 0;
  if (faults_) failures += faults_->failures(packet, !noise_ || !packet.has_own_header());
  for (; failures != 0; --failures) {
    const Picos again = passage.tail + 2 * link_->latency();
    if (Tracer* tracer = Tracer::active) tracer->span(track(), "bad CRC", passage.head, again);
    ++retries_;
    busy_ += passage.busy.count();
    passage = pass(packet, again);
  }
  return passage;
}

void Port::put_on_wire(Queue& queue, const Link::Passage& passage) {
  Packet& packet = queue.front();
  if (passage.busy > Picos{0}) busy_until_ = passage.head + passage.busy;
  ++packets_;
  bytes_ += packet.size();
  busy_ += passage.busy.count();
  if (!std::exchange(packet.has_travelled, true) && on_departure) on_departure(packet, passage.head);
  if (Tracer::active != nullptr && link_->latency() != Picos{0}) {
    const std::string what = fmt::format("{}, {} B", kind_name(packet.header.kind), packet.payload.size());
    packet.lineage.last_seen =
        Tracer::active->span(track(), what, passage.head, passage.tail, packet.lineage.last_seen);
  }
  packet.head = passage.head + link_->latency();
  packet.tail = passage.tail + link_->latency();
  packet.route.exit.reset();
  if (leaves_node_) packet.steering = {};
  if (faults_) faults_->damage(packet);
  if (sockets_ == nullptr) return peer_->arrive(queue);
  sockets_->send(packet);
  queue.pop_front();
}

bool Port::is_known_down() const {
  return leads_to_switch_ && link_->down_at() != kNever &&
         link_->is_down_at(now() - simulation().outside().control_latency());
}

void Port::await_other_routes() {
  if (queued_ == 0 || !leads_to_switch_ || link_->down_at() == kNever) return;
  if (const auto next = route_changes_->upper_bound(now()); next != route_changes_->end())
    send_timer_.no_later_than({*next, {this, "new routes"}});
}

bool Port::divert_waiting() {
  const std::size_t before = queued_;
  for (std::size_t index = 0; index < lane_count(); ++index) {
    Queue& queue = at(index).outgoing;
    if (queue.empty()) continue;
    queued_ -= queue.remove_if(std::ref(divert_));
    busy_lanes_ -= queue.empty() ? 1 : 0;
  }
  return queued_ != before;
}

Tracer::Track Port::track() {
  if (!track_name_)
    track_name_ = std::make_unique<std::string>(link_->config().name() + " to " + split(peer_->path(), '.').front());
  return {*this, *track_name_};
}

// ---- Receiving

void Port::arrive(Queue& from) {
  Packet& packet = from.front();
  LaneState& lane = state_of(packet.lane());
  packet.route.level += ends_dateline_ ? 1 : 0;
  if (lane.incoming.empty()) arrival_timer_.no_later_than(offer_time(packet));
  lane.incoming.splice(lane.incoming.end(), from, from.begin());
  ++arrived_;
}

void Port::take_credit(Lane lane, Picos arrival) {
  LaneState& state = state_of(lane);
  state.credits.give_back(arrival);
  if (queued_ != 0) send_timer_.no_later_than(earliest_start(state));
}

Moment Port::offer_time(const Packet& packet) const {
  return {offers_whole_ ? packet.tail : packet.time_of(0), packet.lineage.cause};
}

void Port::deliver_all() {
  prefetch(first_lanes_[control_lane], first_lanes_[plain_lane]);
  peer_->prefetch_for_use();
  for (std::size_t lane = 0; lane < lane_count() && (arrived_ != 0 || resequencer_); ++lane) {
    if (const LaneState& state = at(lane); state.sorted || !state.incoming.empty()) deliver(lane);
  }
}

void Port::offer_again(Lane lane) {
  const std::size_t index = lane - (ends_dateline_ ? kLanes : 0);
  if (index < lane_count() && std::exchange(at(index).held, false)) deliver(index);
}

void Port::deliver(std::size_t lane) {
  LaneState& state = at(lane);
  while (!state.held && (state.sorted || !state.incoming.empty())) {
    const bool has_credit = !state.sorted;
    Packet& packet = has_credit ? state.incoming.front() : *state.sorted;
    if (packet.tail > now()) {
      if (const Moment due = offer_time(packet); due.time > now()) return arrival_timer_.no_later_than(due);
    }
    const Picos credit_back = std::max(now(), packet.tail) + link_->latency();
    if (!hand_over(state, packet)) {
      state.held = true;
      return ++held_;
    }
    if (!has_credit) continue;
    spare_places.splice(spare_places.begin(), state.incoming, state.incoming.begin());
    --arrived_;
    const auto number = static_cast<Lane>(lane);
    sockets_ == nullptr ? peer_->take_credit(number, credit_back) : sockets_->send_credit(number, credit_back);
  }
}

// False if the owner has no room for it.
bool Port::hand_over(LaneState& state, Packet& packet) {
  if (packet.route.is_lost) return true;
  if (messenger_ != nullptr) messenger_->hear(packet.lineage.history);
  const std::uint64_t sequence = packet.route.sequence;
  if (sequence == 0 || passes_packets_on_) return receiver_(packet);
  if (!resequencer_) resequencer_ = std::make_unique<Resequencer>();
  if (!resequencer_->is_next(packet)) {
    ++reordered_;
    resequencer_->hold(std::move(packet));
    return true;
  }
  const std::uint64_t flow = Resequencer::flow_of(packet);
  const Picos tail = packet.tail;
  packet.route.sequence = 0;
  if (!receiver_(packet)) {
    packet.route.sequence = sequence;
    return false;
  }
  state.sorted = resequencer_->advance(flow, tail);
  return true;
}

void Port::describe_waits(std::vector<Finding>& findings) const {
  if (const std::size_t count = resequencer_ ? resequencer_->size() : 0; count != 0)
    findings.push_back({this, fmt::format("holds {} packets until earlier ones have come", count)});
  for (std::size_t index = 0; index < lane_count(); ++index) {
    const LaneState& lane = at(index);
    if (lane.outgoing.empty()) continue;
    const std::string what = down_until_ > now() ? fmt::format("{}, which is down,", link_->path()) : "a link credit";
    findings.push_back({this, fmt::format("waits for {} to send {}, the first of {}", what,
                                          describe_kind(lane.outgoing.front().header.kind), lane.outgoing.size())});
  }
}

}  // namespace weir
