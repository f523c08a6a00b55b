#include "nic/inbox.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "nic/channel_adapter.hpp"

namespace weir {

std::list<Inbox::Receive>::iterator Inbox::find_receive(Queue& queue, NodeId source) {
  return std::find_if(queue.posted.begin(), queue.posted.end(), [&](const Receive& receive) {
    return receive.work.header.source == WEIR_ANY_NODE || receive.work.header.source == source;
  });
}

void Inbox::post(std::uint32_t descriptor, const weir_work& work) {
  queues_[work.header.tag].posted.push_back({descriptor, work});
  advance(work.header.tag);
}

bool Inbox::take(Packet& packet) {
  const Header header = packet.header;
  const std::uint32_t sender = header.serial | header.handler << 8 | header.cpu << 16;
  Queue& queue = queues_[header.tag];
  auto message = std::find_if(queue.messages.begin(), queue.messages.end(), [&](const Message& open) {
    return !open.all_here && open.source == header.source && open.sender == sender;
  });
  const bool has_buffer =
      (message != queue.messages.end() && message->receive) || find_receive(queue, header.source) != queue.posted.end();
  if (!has_buffer && backlog_ + packet.size() > backlog_limit_) return false;

  if (message == queue.messages.end()) message = queue.messages.insert(message, {header.source, sender});
  message->all_here = header.kind == WEIR_KIND_MESSAGE_END;
  backlog_ += packet.size();
  message->waiting.push_back(std::move(packet));
  advance(header.tag);
  return true;
}

void Inbox::advance(std::uint16_t number) {
  Queue& queue = queues_[number];
  for (auto message = queue.messages.begin(); message != queue.messages.end();) {
    message = drain(queue, *message) ? queue.messages.erase(message) : std::next(message);
  }
  if (queue.messages.empty() && queue.posted.empty()) queues_.erase(number);
}

// Moves what it can into posted buffers. True once the whole message is delivered.
bool Inbox::drain(Queue& queue, Message& message) {
  while (!message.waiting.empty()) {
    if (!message.receive) {
      const auto posted = find_receive(queue, message.source);
      if (posted == queue.posted.end()) return false;
      message.receive = *posted;
      queue.posted.erase(posted);
    }
    Receive& receive = *message.receive;
    const Packet& packet = message.waiting.front();
    const std::size_t count =
        std::min<std::size_t>(packet.payload.size() - message.consumed, receive.work.length - receive.filled);
    const Picos written = dma_.write(receive.work.buffer + receive.filled, packet.payload.data() + message.consumed,
                                     count, packet.tail, packet.lineage.last_seen);
    receive.written = std::max(receive.written, written);
    receive.filled += count;
    message.consumed += count;
    delivered_bytes_ += count;

    const bool overflows = message.consumed < packet.payload.size();
    const bool ends = !overflows && packet.header.kind == WEIR_KIND_MESSAGE_END;
    if (!overflows) {
      backlog_ -= packet.size();
      message.waiting.pop_front();
      message.consumed = 0;
    }
    if (!overflows && !ends) continue;
    complete_(receive.descriptor, {receive.filled, message.source, 0, ends ? WEIR_WORK_DONE : WEIR_WORK_MORE},
              receive.written);
    message.receive.reset();
  }
  return message.all_here;
}

std::vector<std::string> Inbox::describe_waits(const Attachment& network) const {
  std::vector<std::string> lines;
  for (const auto& [number, queue] : queues_) {
    if (!queue.posted.empty()) lines.push_back(describe_receive(queue.posted.front().work, network));
    if (queue.messages.empty()) continue;
    const Message& first = queue.messages.front();
    lines.push_back(
        fmt::format(fmt::runtime(first.receive ? "waits for the rest of a message from {} on queue {}"
                                               : "holds a message from {} on queue {}, which nothing receives"),
                    network.name_of(first.source), number));
  }
  return lines;
}

}  // namespace weir
