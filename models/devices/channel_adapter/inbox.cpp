#include "devices/channel_adapter/inbox.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "devices/channel_adapter/channel_adapter.hpp"

namespace weir {

// The line whose first receive is the earliest that a message from there fits.
Inbox::Lines::iterator Inbox::find_receive(std::uint16_t queue, NodeId source) {
  auto earliest = lines_.end();
  for (const NodeId named : {source, NodeId{WEIR_ANY_NODE}}) {
    const auto line = lines_.find({queue, named});
    if (line == lines_.end() || line->second.receives.empty()) continue;
    if (earliest == lines_.end() || line->second.receives.begin()->first < earliest->second.receives.begin()->first)
      earliest = line;
  }
  return earliest;
}

void Inbox::close_if_empty(Lines::iterator line) {
  if (line->second.receives.empty() && line->second.messages.empty()) lines_.erase(line);
}

bool Inbox::take_receive(Message& message) {
  const auto line = find_receive(message.queue, message.source);
  if (line == lines_.end()) return false;
  message.receive = line->second.receives.extract(line->second.receives.begin()).mapped();
  close_if_empty(line);
  return true;
}

void Inbox::post(std::uint32_t descriptor, const weir_work& work) {
  Line& line = lines_[{work.header.tag, work.header.source}];
  if (line.messages.empty()) return void(line.receives.emplace(++arrivals_, Receive{descriptor, work}));
  const auto [order, message] = *line.messages.begin();
  for (const NodeId named : {message->source, NodeId{WEIR_ANY_NODE}}) {
    const auto waited_in = lines_.find({message->queue, named});
    waited_in->second.messages.erase(order);
    close_if_empty(waited_in);
  }
  message->receive = Receive{descriptor, work};
  drain(message);
}

void Inbox::cancel(std::uint32_t descriptor, const weir_work& work) {
  const Picos done = now() + bus_.latency();
  const auto line = lines_.try_emplace({work.header.tag, work.header.source}).first;
  const auto is_meant = [&](const auto& entry) { return entry.second.descriptor == work.buffer; };
  if (std::erase_if(line->second.receives, is_meant) != 0)
    complete_(work.buffer, {0, WEIR_ANY_NODE, 0, WEIR_WORK_CANCELLED}, done);
  close_if_empty(line);
  complete_(descriptor, {0, WEIR_ANY_NODE, 0, WEIR_WORK_DONE}, done);
}

bool Inbox::take(Packet& packet) {
  const Header header = packet.header;
  const auto open = unfinished_.find(message_name(header));
  const bool is_new = open == unfinished_.end();
  if (backlog_ + packet.size() > backlog_limit_ && (is_new || !open->second->receive) &&
      find_receive(header.tag, header.source) == lines_.end())
    return false;

  const auto message = is_new ? std::make_shared<Message>(Message{header.source, header.tag}) : open->second;
  message->all_here = header.kind == WEIR_KIND_MESSAGE_END;
  if (is_new && !message->all_here) unfinished_.emplace(message_name(header), message);
  if (!is_new && message->all_here) unfinished_.erase(open);
  backlog_ += packet.size();
  message->waiting.push_back(std::move(packet));
  if (message->waiting.size() == 1) drain(message);
  return true;
}

// Moves what it can into posted buffers. The rest of a message that has filled one goes before all other messages.
void Inbox::drain(const std::shared_ptr<Message>& shared) {
  Message& message = *shared;
  for (bool is_rest = false; !message.waiting.empty(); is_rest = true) {
    if (!message.receive && !take_receive(message)) {
      ++arrivals_;
      for (const NodeId named : {message.source, NodeId{WEIR_ANY_NODE}})
        lines_[{message.queue, named}].messages.emplace(is_rest ? -arrivals_ : arrivals_, shared);
      return;
    }
    Receive& receive = *message.receive;
    const Packet& packet = message.waiting.front();
    const std::size_t count =
        std::min<std::size_t>(packet.payload.size() - message.consumed, receive.work.length - receive.filled);
    const Picos written = bus_.write(receive.work.buffer + receive.filled, packet.payload.data() + message.consumed,
                                     count, packet.tail, packet.lineage.last_seen);
    receive.written = std::max(receive.written, written);
    receive.filled += count;
    message.consumed += count;
    delivered_bytes_ += count;

    const bool overflows = message.consumed < packet.payload.size();
    const bool ends = !overflows && packet.header.kind == WEIR_KIND_MESSAGE_END;
    const std::uint32_t status =
        (ends ? WEIR_WORK_DONE : WEIR_WORK_MORE) | (is_congested(packet.header) ? WEIR_WORK_CONGESTED : 0);
    if (!overflows) {
      backlog_ -= packet.size();
      message.waiting.pop_front();
      message.consumed = 0;
    }
    if (!overflows && !ends) continue;
    complete_(receive.descriptor, {receive.filled, message.source, 0, status}, receive.written);
    message.receive.reset();
  }
}

std::vector<std::string> Inbox::describe_waits(const Attachment& network) const {
  std::map<std::uint16_t, std::string> receives, messages;  // one for each queue
  for (const auto& [name, message] : unfinished_) {
    if (!message->receive) continue;
    messages.try_emplace(message->queue, fmt::format("waits for the rest of a message from {} on queue {}",
                                                     network.name_of(message->source), message->queue));
  }
  for (const auto& [key, line] : lines_) {
    const auto [queue, source] = key;
    if (!line.receives.empty() && !is_standing_receive(line.receives.begin()->second.work))
      receives.try_emplace(queue, describe_receive(line.receives.begin()->second.work, network));
    if (line.messages.empty() || source != WEIR_ANY_NODE) continue;
    messages.try_emplace(queue, fmt::format("holds a message from {} on queue {}, which nothing receives",
                                            network.name_of(line.messages.begin()->second->source), queue));
  }
  std::vector<std::string> texts;
  for (const auto* kind : {&receives, &messages}) {
    for (const auto& [queue, text] : *kind) texts.push_back(text);
  }
  return texts;
}

}  // namespace weir
