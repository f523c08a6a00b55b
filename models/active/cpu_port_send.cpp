// How a CPU's handlers send and forward.
#include <fmt/format.h>

#include "active/active_side.hpp"

namespace weir {
namespace {

// A node, and in the upper half a queue.
std::uint32_t queue_word(const Header& header) { return header.destination | std::uint32_t{header.tag} << 16; }

}  // namespace

void CpuPort::add_send_registers() {
  Registers& page = handler_registers;
  on_write(page, WEIR_HANDLER_SEND_FROM,
           [](Invocation& run, std::uint32_t address, Access&) { run.send_from = address; });
  for (std::uint32_t offset = 0; offset < sizeof(Header); offset += 4) {
    on_write(page, WEIR_HANDLER_SEND_HEADER + offset,
             [this, offset](Invocation& run, std::uint32_t word, Access& access) {
               std::memcpy(reinterpret_cast<std::uint8_t*>(&run.send_header) + offset, &word, sizeof word);
               if (offset == offsetof(Header, length)) send(run, nullptr, access);
             });
  }
  on_read(page, WEIR_HANDLER_BOUND_FOR, [](Invocation& run) { return run.course.bound_for; });
  on_write(page, WEIR_HANDLER_BOUND_FOR, [](Invocation& run, std::uint32_t word, Access&) {
    run.course.bound_for = word;
    run.redirected = UINT32_MAX;
    run.course.steering.egress = Steering::kNone;
  });
  on_write(page, WEIR_HANDLER_FORWARD, [this](Invocation& run, std::uint32_t word, Access& access) {
    forward(run, run.course, word & 0xffff, static_cast<std::uint8_t>(word >> 16), access);
  });
  on_write(page, WEIR_HANDLER_FORWARD_MESSAGE, [this](Invocation& run, std::uint32_t length, Access& access) {
    run.send_from = WEIR_ARGS_BASE;
    forward(run, run.course, length, WEIR_KIND_MESSAGE_END, access);
  });
}

void CpuPort::forward(Invocation& sender, const Course& course, std::uint32_t length, std::uint8_t kind,
                      Access& access) {
  // Too long for a packet is also too long for its buffer, which is the more helpful thing to say.
  if (length > side_.mtu() && !reach(sender.send_from, side_.mtu() + 1, "sent", access)) return;
  Header& header = sender.send_header = {};
  header.destination = static_cast<NodeId>(course.bound_for);
  header.tag = course.bound_for >> 16;
  header.length = std::min<std::uint32_t>(length, UINT16_MAX);
  header.kind = course.is_part && kind == WEIR_KIND_MESSAGE_END ? course.original.kind : kind;
  send(sender, &course, access);
}

void CpuPort::wait_to_send(std::list<Invocation*>& line, Access& access) {
  block(Invocation::State::waits_to_send, access);
  line.push_back(queue_.current());
}

// A CPU may try again without having been woken, and a kernel may end a run that waits.
void CpuPort::stop_waiting(Invocation& sender) {
  if (sender.state != Invocation::State::waits_to_send) return;
  for (std::list<Invocation*>& line : waiting_for_room_) line.remove(&sender);
  waiting_for_credit_.remove(&sender);
  sender.state = Invocation::State::ready;
}

void CpuPort::wake_senders() {
  for (std::uint32_t number = plain_lane; number < kLanes; ++number) {
    const auto lane = static_cast<Lane>(number);
    std::list<Invocation*>& line = waiting_for_room_[lane];
    if (line.empty() || !side_.send_unit().has_room(lane)) continue;
    queue_.make_ready(*line.front());
    line.pop_front();
  }
}

void CpuPort::wake_feeders(const Header& credit) {
  waiting_for_credit_.remove_if([&](Invocation* run) {
    const bool feeds =
        run->send_header.destination == credit.source && stream_name(run->send_header) == stream_name(credit);
    if (feeds) queue_.make_ready(*run);
    return feeds;
  });
}

// If not, it answers the access.
bool CpuPort::may_feed(const Header& header, Access& access) {
  if (const std::uint32_t next = side_.feeds_.next_address(header); header.address != next) {
    access.refuse(fmt::format("fed a stream at offset {}, but it goes on at {}; feed it in order",
                              header.address - WEIR_STREAM_BASE, next - WEIR_STREAM_BASE));
    return false;
  }
  if (side_.feeds_.spend(header)) return true;
  wait_to_send(waiting_for_credit_, access);
  wake_senders();
  return false;
}

// `forwarded` is the course of the message that it forwards, or null.
void CpuPort::send(Invocation& sender, const Course* forwarded, Access& access) {
  stop_waiting(sender);
  const Header& header = sender.send_header;
  const Lane lane = lane_of(header.kind);
  if (header.kind != WEIR_KIND_PACKET && (header.kind < WEIR_KIND_MESSAGE || header.kind > WEIR_KIND_STREAM)) {
    return access.refuse(fmt::format("a handler cannot send {}", describe_kind(header.kind)));
  }
  if (!side_.network().exists(header.destination)) {
    return access.refuse(fmt::format("sent to node {}, which does not exist", header.destination));
  }
  if (header.length > side_.mtu()) {
    return access.refuse(fmt::format("sent {} bytes in one packet, but the MTU is {}", header.length, side_.mtu()));
  }
  if (header.length != 0 && sender.send_from < kBuffersBase) return access.refuse("sent from outside the data buffers");
  const std::optional<Picos> complete = reach(sender.send_from, header.length, "sent", access);
  if (!complete) return;
  if (!side_.send_unit().has_room(lane)) return wait_to_send(waiting_for_room_[lane], access);

  Packet packet = empty_packet(sender, forwarded);
  if (header.kind == WEIR_KIND_STREAM && !may_feed(packet.header, access)) return;
  sender.forwarded |= static_cast<NodeId>(header.kind == WEIR_KIND_PACKET ? header.address : header.destination) ==
                      static_cast<NodeId>(sender.course.bound_for);
  if (Tracer* tracer = Tracer::active) packet.lineage.last_seen = tracer->mark(handler_track(), now());
  if (sender.strand) {
    sender.strand->sends(sender.send_from, header.length);
    packet.lineage.history = sender.strand->history();
  }
  packet.payload.resize(header.length);
  copy(sender.send_from, packet.payload, false);
  packet.tail = *complete;
  const bool gathers = sender.is_packet() && is_message(header) && (forwarded == nullptr || !forwarded->is_part);
  const Picos read = gathers ? gather(sender, std::move(packet)) : emit(sender, std::move(packet));
  wake_senders();  // the packet may have left at once
  if (header.length != 0) note_read(sender.send_from, read);
}

// The send buffer can be filled again once its bytes have left it.
void CpuPort::note_read(std::uint32_t address, Picos time) {
  if (!in_send_buffer(address) || send_buffer_ == nullptr) return;
  send_buffer_->make_valid_at(time);
  send_buffer_dirty_ = false;
  revoke(WEIR_SEND_BASE, WEIR_SEND_BASE + side_.mtu());
}

Packet CpuPort::empty_packet(const Invocation& sender, const Course* forwarded) const {
  const Course& course = forwarded != nullptr ? *forwarded : sender.course;
  Packet packet{.header = sender.send_header, .lineage = course.lineage, .steering = {.is_classified = true}};
  Header& header = packet.header;
  header.source = side_.network().self;
  if (!is_message(header) && header.kind != WEIR_KIND_PACKET) return packet;
  const std::uint32_t marks = header.tag >= WEIR_USER_QUEUES && forwarded == nullptr ? 0 : course.marks;
  header.address = static_cast<NodeId>(header.address) | (forwarded != nullptr ? marks : marks & WEIR_DATAGRAM);
  packet.steering.ingress = course.steering.ingress;
  packet.steering.has_place = course.steering.has_place;
  packet.steering.level = course.steering.has_place ? course.steering.level : 0;
  if (!is_message(header)) return packet;

  // Receivers tell concurrent messages from one node apart by these.
  const bool is_alone = team_size(sender.header) == 1;
  const std::uint32_t name = is_alone ? sender.number : sender.team->serial;
  header.serial = static_cast<std::uint8_t>(name);
  header.handler = static_cast<std::uint8_t>(name >> 8);
  header.cpu = static_cast<std::uint8_t>(is_alone ? index_ : sender.header.cpu);
  if (forwarded == nullptr) return packet;
  packet.steering.egress = course.steering.egress;
  if (course.follows_rule()) disguise(packet, course);
  return packet;
}

// What a rule's handler forwards still comes from its first sender.
void CpuPort::disguise(Packet& packet, const Course& course) const {
  constexpr std::uint8_t kOtherNodesCpu = 0x40;
  Header& header = packet.header;
  const Header& original = course.original;
  header.source = original.source;
  header.serial = course.is_part ? original.serial : header.serial;
  header.handler = course.is_part ? original.handler : header.handler | side_.network().self << 2;
  header.cpu = course.is_part ? original.cpu : kOtherNodesCpu | index_;
  packet.steering.rule = course.steering.rule;
  if (header.destination == original.destination && packet.steering.egress == Steering::kNone)
    packet.route.members = course.members;
}

// The parts of a packet handler's message share packets, so that a frame with a new header in front is still one.
Picos CpuPort::gather(Invocation& sender, Packet&& packet) {
  const Header& header = packet.header;
  if (sender.gathered && std::pair(queue_word(sender.gathered->header), sender.gathered->header.source) !=
                             std::pair(queue_word(header), header.source))
    send_gathered(sender);
  if (const std::unique_ptr<Packet> earlier = std::move(sender.gathered)) {
    packet.payload.insert(packet.payload.begin(), earlier->payload.begin(), earlier->payload.end());
    packet.tail = std::max(packet.tail, earlier->tail);
  }
  if (packet.payload.size() > side_.mtu()) {
    Packet full = packet;
    full.header.kind = WEIR_KIND_MESSAGE;
    full.payload.resize(side_.mtu());
    packet.payload.erase(packet.payload.begin(), packet.payload.begin() + side_.mtu());
    emit(sender, std::move(full));
  }
  if (header.kind == WEIR_KIND_MESSAGE_END) return emit(sender, std::move(packet));
  sender.gathered = std::make_unique<Packet>(std::move(packet));
  return now();
}

void CpuPort::send_gathered(Invocation& sender) {
  if (!sender.gathered) return;
  emit(sender, std::move(*sender.gathered));
  sender.gathered.reset();
}

// Its last byte is in its buffer at its `tail`. Returns when that buffer has been read.
Picos CpuPort::emit(Invocation& sender, Packet&& packet) {
  Header& header = packet.header;
  if (is_message(header) && (header.address & WEIR_DATAGRAM) != 0) {
    // Only a message of one packet is a datagram.
    const bool has_begun = std::erase(sender.open_messages, queue_word(header)) != 0;
    if (header.kind == WEIR_KIND_MESSAGE) sender.open_messages.push_back(queue_word(header));
    if (has_begun || header.kind == WEIR_KIND_MESSAGE) header.address = 0;
  }
  return side_.send(sender, std::move(packet));
}

}  // namespace weir
