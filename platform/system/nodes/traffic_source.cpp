#include <fmt/format.h>

#include <weir/abi/active.h>
#include <weir/abi/memory_map.h>

#include "base/chance.hpp"
#include "base/text.hpp"
#include "net/outbox.hpp"
#include "system/nodes/traffic_content.hpp"
#include "system/nodes/traffic_node.hpp"
#include "system/nodes/traffic_pattern.hpp"

namespace weir {
namespace {

// Each message is due when the bytes before it have had their time at `rate`, or else when it was captured. One that
// the link cannot take waits here, and that counts towards its latency; nothing is dropped.
class TrafficSource final : public TrafficNode {
 public:
  TrafficSource(const sc_module_name& name, const Config& config) : TrafficNode(name, config) {
    port_.on_room([this] { send_due(); });
    if (has_rate() && *rate_ < kRates.least) rate_.reject("it must be at least 1 kB/s, or 0 B/s for none");
  }

  std::uint32_t longest_packet(std::optional<std::uint32_t> set_mtu) override {
    content_.open(*simulation().options().seed);
    return content_.longest_packet(set_mtu);
  }

  void load(Environment& environment) override {
    TrafficNode::load(environment);
    at_captured_times_ = !has_rate() && content_.capture() != nullptr;
    if (at_captured_times_ && is_poisson_) arrivals_.reject("a pcap needs a rate for that");
    if (at_captured_times_) check_captured_times();
    if (handler_->empty() && content_.stream() != nullptr) handler_.reject("name the handler that reads the 'file'");
    if (handler_->empty() && !via_->empty()) via_.reject("name the 'handler' to run there");
    if (handler_->size() >= WEIR_HANDLER_NAME_BYTES) handler_.reject("the name is too long for a handler's");
    if (to_->empty() && content_.stream() == nullptr) to_.reject("name the node that the messages are for");
    pattern_.aim(to_, network_);
    if (!notify_->empty()) listener_ = node_named(notify_);
    if (!via_->empty()) runner_ = node_named(via_);
    if (via_->empty()) runner_ = environment.next_hop(network_.self, network_.self == 0 ? 1 : 0).value_or(0);
    environment.traffic().add_source([this] { boot(); });
  }

  void describe_waits(std::vector<Finding>& findings) const override {
    TrafficNode::describe_waits(findings);
    outbox_.describe_waits(*this, findings);
    if (looking_up_) {
      findings.push_back({this, fmt::format("waits for {} to look up '{}'", network_.name_of(runner_), *handler_)});
    } else if (sent_messages_.value() < content_.count()) {
      findings.push_back({this, fmt::format("has sent {} of {} messages", sent_messages_.value(), content_.count())});
    }
  }

 private:
  static constexpr Range<Bandwidth> kRates{{8'000}, 100'000_GBps};

  class FileTransfer final : public Transfer {
   public:
    FileTransfer(TrafficSource& source, const Header& header)
        : Transfer(header, source.content_.stream()->size()), source_(source) {}

   private:
    std::uint64_t available() const override { return std::min(source_.offered_, length()); }

    Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) override {
      source_.content_.stream()->read(offset, bytes);
      source_.sent_bytes_ += bytes.size();
      if (offset + bytes.size() == length()) source_.environment_->traffic().end();
      return now();
    }

    TrafficSource& source_;
  };

  NodeId node_named(const Param<std::string>& name) const {
    const std::optional<NodeId> node = environment_->find_node(*name);
    if (!node) name.reject(fmt::format("there is no node '{}'{}", *name, suggest(*name, *network_.names)));
    return *node;
  }

  Header header_for(NodeId node, std::uint8_t kind) const {
    Header header{};
    header.destination = node;
    header.source = network_.self;
    header.kind = kind;
    header.tag = static_cast<std::uint16_t>(*queue_);
    header.handler = handler_id_;
    header.cpu = WEIR_ANY_CPU;
    return header;
  }

  void boot() {
    marks_region_ = environment_->programs_running() == 0;
    if (handler_->empty()) return start();
    looking_up_ = true;
    Header question = header_for(runner_, WEIR_KIND_INVOKE);
    question.tag = WEIR_LOOKUP_QUEUE;
    port_.send({question, {handler_->begin(), handler_->end()}});
  }

  void receive(const Packet& packet) override {
    if (packet.header.kind == WEIR_KIND_STREAM_CREDIT) return outbox_.take_credit(packet);
    const auto reply = packet.payload_as<weir_lookup_reply>();
    if (!looking_up_ || packet.header.source != runner_ || packet.header.tag != WEIR_LOOKUP_QUEUE || !reply)
      return TrafficNode::receive(packet);
    looking_up_ = false;
    handler_id_ = static_cast<std::uint8_t>(reply->handler);
    // So that the measured region begins on all nodes at once.
    Outside& outside = simulation().outside();
    const Picos begin = std::max(packet.tail, now() + outside.control_latency());
    outside.post([this, &outside, begin, is_found = reply->handler >= 0] {
      if (!is_found) reject_handler();
      outside.at(begin, [this] { start(); });
    });
  }

  // The handlers' figures bear their names.
  void reject_handler() const {
    const std::string node = network_.name_of(runner_);
    std::vector<std::string> names;
    simulation().for_each([&](const Component& part) {
      if (part.config().name() != "handler" || !part.path().starts_with(node + ".")) return;
      for (const Component* figures : part.children()) names.push_back(figures->config().name());
    });
    handler_.reject(
        fmt::format("{} has no handler '{}'{}", node, *handler_, names.empty() ? "" : suggest(*handler_, names)));
  }

  void start() {
    start_ = now();
    if (marks_region_) environment_->measurement().begin(nullptr);
    if (content_.stream() != nullptr) open_stream();
    notify();
    if (content_.count() == 0) notify();
    if (content_.count() == 0 && (content_.stream() == nullptr || content_.stream()->size() == 0))
      environment_->traffic().end();
    send_due();
  }

  void notify() {
    if (!listener_) return;
    Packet notice{header_for(*listener_, WEIR_KIND_MESSAGE_END)};
    ++notice.header.tag;
    const std::int64_t growth = content_.capture() != nullptr ? content_.capture()->link_layer().growth() : 0;
    notice.set_payload(std::array{static_cast<std::int64_t>(content_.count()), growth});
    if (growth == 0) notice.payload.resize(sizeof(std::uint64_t));
    port_.send(std::move(notice));
  }

  Header stream_header() const {
    Header data = header_for(runner_, WEIR_KIND_STREAM);
    weir_set_stream_name(&data, weir_first_stream_name(network_.self));
    data.address = WEIR_STREAM_BASE;
    return data;
  }

  void open_stream() {
    const auto length = static_cast<std::uint32_t>(content_.stream()->size());
    Packet invocation{header_for(runner_, WEIR_KIND_INVOKE), content_.stream_args()};
    invocation.header.address = length == 0 ? 0 : WEIR_STREAM_BASE + length;
    invocation.lineage.born = now();
    port_.send(std::move(invocation));
    outbox_.add(std::make_unique<FileTransfer>(*this, stream_header()));
  }

  // A user who sets a time limit means to replay only the start.
  void check_captured_times() const {
    if (content_.count() == 0 || *simulation().options().time_limit != Picos{0}) return;
    if (content_.captured_time(content_.count() - 1) >= simulation().time_limit())
      rate_.reject("set one, since at its own times the pcap would outlast the limit of 30 days of simulated time");
  }

  bool has_rate() const { return rate_->bits_per_second != 0; }

  Picos next_due() const {
    if (start_ == kNever) return kNever;
    if (at_captured_times_) return start_ + content_.captured_time(sent_messages_.value());
    return start_ + (is_poisson_ ? poisson_time_ : rate().time_for(offered_));
  }

  Bandwidth rate() const { return has_rate() ? *rate_ : *default_rate_; }

  void offer(std::uint64_t bytes) {
    offered_ += bytes;
    if (!is_poisson_) return;
    const auto mean = static_cast<double>(rate().time_for(bytes).count());
    poisson_time_ += Picos(std::llround(-mean * std::log(uniform_share(gaps_))));
  }

  void send_due() {
    if (const ByteSource* stream = content_.stream()) {
      while (offered_ < stream->size() && next_due() <= now()) offer(network_.mtu);
      if (offered_ < stream->size()) pace_.at(next_due());
      outbox_.wake(stream_header());
      return outbox_.pump();
    }
    const std::uint8_t kind = handler_->empty() ? WEIR_KIND_MESSAGE_END : WEIR_KIND_PACKET;
    while (sent_messages_.value() < content_.count() && port_.queued(lane_of(kind)) == 0) {
      const Picos due = next_due();
      if (due > now()) return pace_.no_later_than(due);
      const NodeId destination = pattern_.next();
      Packet packet{header_for(handler_->empty() ? destination : runner_, kind),
                    content_.message(sent_messages_.value())};
      if (const MulticastGroup* ethernet = network_.group(WEIR_ETHERNET); ethernet != nullptr && !queue_.is_set())
        packet.header.tag = ethernet->has(destination) ? WEIR_ETHERNET_QUEUE : 0;
      packet.header.address = WEIR_DATAGRAM | (kind == WEIR_KIND_PACKET ? destination : 0);
      packet.lineage.born = due;
      offer(packet.payload.size());
      sent_bytes_ += packet.payload.size();
      ++sent_messages_;
      port_.send(std::move(packet));
      if (sent_messages_.value() != content_.count()) continue;
      notify();
      environment_->traffic().end();
    }
  }

  Param<std::string> to_{*this, "to", "",
                         "The node that the messages are for, a glob of several, or a multicast group"};
  TrafficPattern pattern_{*this};
  Choice arrivals_{*this, "arrivals", "constant", {"constant", "poisson"}, "How the gaps between messages vary"};
  const bool is_poisson_ = *arrivals_ == "poisson";
  Param<std::uint32_t> queue_{*this, "queue", 0, "The queue there, and the one for replies", {}, {{0, UINT16_MAX}}};
  Param<std::string> handler_{*this, "handler", "", "The handler that they pass through; none if empty"};
  Param<std::string> via_{*this, "via", "", "The node that runs it; if empty, the one at the end of this node's link"};
  Param<std::string> notify_{*this, "notify", "", "A node that is told how many messages there are, before and after"};
  Param<Bandwidth> rate_{
      *this, "rate", {0}, "Payload offered; with 0 B/s, a pcap keeps its own times", {}, {{{0}, kRates.most}}};
  Param<Bandwidth> default_rate_{*this, "default_rate", {1'000'000'000}, "Offered if there is no rate and no pcap",
                                 {},    kRates};
  TrafficContent content_{*this};

  NodeId runner_ = 0;
  std::optional<NodeId> listener_;
  std::uint8_t handler_id_ = WEIR_LOOKUP_HANDLER;
  bool at_captured_times_ = false;
  bool looking_up_ = false;
  bool marks_region_ = false;  // where there are programs, the measured region is theirs
  Picos start_ = kNever;
  std::uint64_t offered_ = 0;
  Random gaps_{*simulation().options().seed, path() + " gaps"};
  Picos poisson_time_{0};
  Outbox outbox_{port_, network_};
  Timer pace_{*this, [this] { send_due(); }};

  Counter sent_messages_{*this, "sent_messages", "Messages handed to the link"};
  Counter sent_bytes_{*this, "sent_bytes", "Their payload, or that of the stream"};
};

const Registration<TrafficSource> kTrafficSource{"traffic_source",
                                                 "Sends frames, messages or a file at a given rate, or replays a pcap"};

}  // namespace
}  // namespace weir
