// What an active side does for packet handlers: rules, chains, flows, messages, timers and kept buffers.
#include <bit>

#include "active/active_side.hpp"
#include "base/model_error.hpp"
#include "net/frames.hpp"

namespace weir {
namespace {

bool is_whole_message(const Packet& packet) {
  return packet.header.kind == WEIR_KIND_MESSAGE_END && packet.steering.offset == 0;
}

}  // namespace

// ---- Rules

ActiveSide::Call ActiveSide::call_by_rule(const Packet& packet, std::uint8_t handler, Role role,
                                          std::shared_ptr<MatchedMessage> message) const {
  const Header& plain = packet.header;
  const std::uint32_t marks = is_datagram(plain) ? plain.address & (WEIR_DATAGRAM | WEIR_CONGESTED) : 0;
  return {{.destination = network().self,
           .source = plain.source,
           .length = static_cast<std::uint16_t>(packet.payload.size()),
           .kind = WEIR_KIND_PACKET,
           .serial = 0,
           .address = plain.destination | marks,
           .tag = plain.tag,
           .handler = handler,
           .cpu = WEIR_ANY_CPU},
          role,
          std::move(message)};
}

bool ActiveSide::take_by_rule(Packet& packet) {
  const Rule& rule = rules_.of(packet);
  const Call call = call_by_rule(packet, rule.handler);
  if (packet.payload.size() > mtu()) return reject(packet, "which is longer than the MTU");
  const bool is_one_run = is_whole_message(packet) && !rule.handles_messages();
  const bool taken = enabled_ && queued_runs_.empty() && (!is_one_run || try_to_start(packet, call));
  waiting_[plain_lane] = taken ? std::nullopt : std::optional(call.header);
  if (taken && !is_one_run) queue_runs_for(std::move(packet));
  return taken;
}

void ActiveSide::queue_runs_for(Packet packet) {
  const Rule& rule = rules_.of(packet);
  std::shared_ptr<MatchedMessage> message;
  if (!is_whole_message(packet) || rule.handles_messages()) {
    // A datagram may come between the packets of a longer message of the same name.
    const auto key = std::tuple(message_name(packet.header), packet.header.destination, packet.steering.rule);
    const bool is_first = is_whole_message(packet) || !open_messages_.contains(key);
    message = is_first ? std::make_shared<MatchedMessage>() : open_messages_[key];
    message->length += packet.payload.size();
    ++message->unfinished;
    if (packet.header.kind == WEIR_KIND_MESSAGE) {
      open_messages_[key] = message;
    } else {
      if (!is_first) open_messages_.erase(key);
      message->end = Packet{.header = packet.header, .lineage = packet.lineage, .steering = packet.steering};
    }
    if (is_first && rule.header_handler != 0) {
      message->awaits_header = true;
      ++message->unfinished;
      queue_run(packet, call_by_rule(packet, rule.header_handler, Role::header, message));
    }
  }
  Call call = call_by_rule(packet, rule.handler, Role::plain, std::move(message));
  queue_run(std::move(packet), std::move(call));
}

void ActiveSide::queue_run(Packet packet, Call call) {
  if (queued_runs_.empty()) retry_timer_.at(now());
  queued_runs_.emplace_back(std::move(packet), std::move(call));
}

// What goes on to another handler of this node does not pass the port, where it would compete for buffers with the
// packets that have yet to enter the chain.
Picos ActiveSide::send(const Invocation& sender, Packet&& packet) {
  timers_.note_traffic();
  const Picos complete = packet.tail;
  const Header header = packet.header;
  const bool meets_rule = packet.steering.rule != Steering::kNone && rules_.classify_forwarded(packet);
  const bool names_handler =
      header.kind == WEIR_KIND_PACKET && header.destination == network().self && sender.is_packet();
  if (!meets_rule && !names_handler) return send_unit_.send(std::move(packet), complete);
  packet.header.length = static_cast<std::uint16_t>(packet.payload.size());
  packet.head = now();
  const Picos copied = packet.tail = std::max(now(), complete);
  if (meets_rule) {
    queue_runs_for(std::move(packet));
  } else if (is_valid_invocation(packet)) {
    queue_run(std::move(packet), {header});
  }
  return copied;
}

void ActiveSide::fire(HandlerTimers::Name timer, const Milestone& order) {
  Packet packet = own_invocation(timer.handler);
  packet.set_payload(timer.key);
  packet.header.length = sizeof timer.key;
  packet.header.cpu = WEIR_ANY_CPU;
  queue_run(packet, {packet.header, Role::timer, {}, order});
}

// ---- Order

// Nothing, if the run may overtake others. A message that goes on in parts must keep them in order.
std::optional<std::uint64_t> ActiveSide::flow_of(const Packet& packet, const Call& call) const {
  if (!goes_on_in_parts(packet, call) && (!dispatches_by_flow_ || call.header.kind != WEIR_KIND_PACKET)) return {};
  const std::optional<std::uint64_t> hash = call.message ? std::nullopt : flow_hash(packet.payload);
  return hash.value_or(Random(call.header.source, call.header.tag).next());
}

void ActiveSide::wait_for_turn(Invocation& run) {
  if (run.message && run.message->awaits_header && run.role != Role::header) {
    run.message->gated.push_back(&run);
    ++run.gates;
  }
  if (!run.flow) return;
  if (Invocation* earlier = std::exchange(last_of_flow_[*run.flow], &run)) {
    earlier->next_in_flow = &run;
    ++run.gates;
  }
}

// Tells the race checker what the gates above make sure of.
void ActiveSide::state_order(const Invocation& run, const Call& call) {
  if (!run.strand) return;
  if (run.flow) run.takes_turn_at(flow_orders_[*run.flow]);
  if (run.role == Role::timer) run.takes_turn_at(call.timer_order);
  if (!run.message) return;
  if (run.role == Role::completion) return run.starts_after(run.message->done);
  run.role == Role::header ? run.ends_before(run.message->begun) : run.starts_after(run.message->begun);
  run.ends_before(run.message->done);
}

void ActiveSide::pass_turn_on(Invocation& run) {
  if (run.role == Role::timer) timers_.returned({run.header.handler, run.timer_key});
  if (run.flow) run.next_in_flow != nullptr ? open_gate(*run.next_in_flow) : void(last_of_flow_.erase(*run.flow));
  if (!run.message || run.role == Role::completion) return;
  MatchedMessage& message = *run.message;
  if (run.role == Role::header) {
    message.awaits_header = false;
    for (Invocation* payload : std::exchange(message.gated, {})) open_gate(*payload);
  }
  if (--message.unfinished != 0 || !message.end) return;
  Packet& end = *message.end;
  const std::uint8_t handler = rules_.of(end).completion_handler;
  end.head = end.tail = now();
  end.steering.offset = message.length;
  if (handler != 0) queue_run(end, call_by_rule(end, handler, Role::completion, run.message));
}

// ---- Kept buffers

// What is left lets a handler with a stream start.
std::uint32_t ActiveSide::most_kept() const { return *buffer_count_ - cpu_count() - 1 - window_; }

std::uint32_t ActiveSide::keep(Invocation& run) {
  if (run.kept_at != 0 || kept_.size() == most_kept()) return run.kept_at;
  ask(*administrator_, &BufferAdministrator::retain, run.number);
  cpu_ports_[run.cpu]->revoke(WEIR_ARGS_BASE, WEIR_ARGS_BASE + mtu());
  return run.kept_at = kept_.add(run.number, run.course);
}

void ActiveSide::discard(KeptBuffers::Kept& kept) {
  revoke_from_readers(kept, nullptr);
  release_buffer(kept.buffer);
  if (Invocation* owner = invocations_[kept.buffer].get()) {
    owner->kept_at = 0;
  } else {
    ask(*administrator_, &BufferAdministrator::unreserve, 1);
    retry_timer_.at(now());
    on_change();
  }
  kept_.remove(kept);
}

void ActiveSide::revoke_from_readers(KeptBuffers::Kept& kept, const CpuPort* except) {
  for (std::uint64_t readers = kept.readers; readers != 0; readers &= readers - 1) {
    const int cpu = std::countr_zero(readers);
    if (cpu_ports_[cpu].get() == except) continue;
    cpu_ports_[cpu]->revoke(kept.address, kept.address + mtu());
    kept.readers &= ~(std::uint64_t{1} << cpu);
  }
}

}  // namespace weir
