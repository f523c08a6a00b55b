#include "system/nodes/traffic_node.hpp"

#include <fmt/format.h>

#include "workloads/pcap.hpp"

namespace weir {

void TrafficNode::load(Environment& environment) {
  constexpr const char* kOneFormat = "each format needs a file of its own";
  environment_ = &environment;
  for (const Param<std::string>* name : {&save_, &save_pcap_, &save_messages_}) {
    if ((*name)->empty()) continue;
    if (const auto problem = OutputFolder::problem_with(**name)) name->reject(*problem);
    saving_ = environment.outputs().enabled();
  }
  if (!save_->empty() && (*save_ == *save_pcap_ || *save_ == *save_messages_)) save_.reject(kOneFormat);
  if (!save_pcap_->empty() && *save_pcap_ == *save_messages_) save_pcap_.reject(kOneFormat);
  if (!saving_) return;
  timeline().keep_in_order();
  opening_.at(Picos{0});
}

// A file exists even if nothing arrives. Nodes that name the same one share it.
void TrafficNode::open_files() {
  open_file(save_, "");
  open_file(save_pcap_, ethernet_pcap_header());
  open_file(save_messages_, kMessagesHeader);
}

void TrafficNode::open_file(const Param<std::string>& name, std::string_view header) {
  OutputFolder& outputs = environment_->outputs();
  if (name->empty() || std::ranges::count(outputs.names(), *name) != 0) return;
  outputs.append(*name, header);
}

void TrafficNode::receive(const Packet& packet) {
  const Header& header = packet.header;
  if (header.kind != WEIR_KIND_MESSAGE && header.kind != WEIR_KIND_MESSAGE_END) {
    return simulation().fault({this, fmt::format("got {} from {}, but it takes only plain messages",
                                                 describe_kind(header.kind), network_.name_of(header.source))});
  }
  const std::uint64_t sender = message_name(header);
  const bool ends = header.kind == WEIR_KIND_MESSAGE_END;
  Unfinished whole{header, packet.lineage.born};
  const bool is_whole = ends && (unfinished_.empty() || !unfinished_.contains(sender));
  Unfinished& message = is_whole ? whole : unfinished_.try_emplace(sender, whole).first->second;
  if (saving_) message.bytes.insert(message.bytes.end(), packet.payload.begin(), packet.payload.end());
  arrivals_.bytes += packet.payload.size();
  arrivals_.first_born = std::min(arrivals_.first_born, message.born);
  arrivals_.last_tail = std::max(arrivals_.last_tail, packet.tail);
  // A packet is taken ahead of its bytes, and the run must last until they are here.
  timeline().keep_busy_until(packet.tail);
  if (!ends) return;
  ++arrivals_.messages;
  if (is_congested(header)) ++marked_;
  arrivals_.latency_ns.add((packet.tail - message.born) / 1ns);
  if (saving_) save(message, packet.tail);
  if (!is_whole) unfinished_.erase(sender);
}

void TrafficNode::save(const Unfinished& message, Picos time) {
  // With its line in `save_messages`, even an empty message takes room.
  if (!environment_->guest_files().admit(message.bytes.size() + sizeof(Header))) return;
  OutputFolder& outputs = environment_->outputs();
  if (!save_->empty()) outputs.append(*save_, as_text(message.bytes));
  if (!save_pcap_->empty()) outputs.append(*save_pcap_, ethernet_pcap_record(time, message.bytes));
  if (save_messages_->empty()) return;
  outputs.append(*save_messages_,
                 fmt::format("{} {} {} {} hex:{}\n", time / 1ns, network_.name_of(message.header.source), path(),
                             message.header.tag, to_hex(message.bytes)));
}

void TrafficNode::describe_waits(std::vector<Finding>& findings) const {
  if (unfinished_.empty()) return;
  const Header& header = unfinished_.begin()->second.header;
  findings.push_back({this, fmt::format("waits for the rest of a message from {} on queue {}",
                                        network_.name_of(header.source), header.tag)});
}

}  // namespace weir
