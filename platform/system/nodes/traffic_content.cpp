#include "system/nodes/traffic_content.hpp"

#include <fmt/format.h>

#include <weir/abi/active.h>
#include <weir/abi/memory_map.h>
#include <weir/abi/packet.h>

#include "base/random.hpp"
#include "base/rounding.hpp"
#include "config/paths.hpp"
#include "net/mac_table.hpp"
#include "workloads/udp_frames.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kGeneratedFrames = 1000;

class TypedMessages final : public MessageList {
 public:
  explicit TypedMessages(const std::vector<Value>& values) {
    for (const Value& value : values)
      longest_ = std::max(longest_, messages_.emplace_back(parse_message(value)).size());
  }

  std::uint64_t size() const override { return messages_.size(); }
  Message at(std::uint64_t index) const override { return messages_[index]; }
  std::uint64_t longest() const override { return longest_; }

 private:
  std::vector<Message> messages_;
  std::size_t longest_ = 0;
};

std::uint32_t fitted_to_mtu(const ParamBase& culprit, const std::string& what, std::uint64_t bytes,
                            std::optional<std::uint32_t> set_mtu, std::uint32_t framing = 0) {
  if (bytes > WEIR_MAX_MTU)
    culprit.reject(fmt::format("{} {} bytes, but an MTU is at most {}", what, bytes, WEIR_MAX_MTU));
  if (set_mtu && bytes > std::max<std::uint64_t>(*set_mtu + framing, round_up(*set_mtu, WEIR_BUFFER_LINE))) {
    culprit.reject(fmt::format("{} {} bytes, but the MTU is set to {}; raise it to {}, or do not set it", what, bytes,
                               *set_mtu, bytes - framing));
  }
  return bytes;
}

}  // namespace

TrafficContent::TrafficContent(Component& source)
    : source_(source),
      messages_(source, "messages", ListParam::Of::texts, "Messages to send: text, hex:0aff or u32:1 2 3"),
      pcap_(source, "pcap", "", "A pcap or pcapng file, whose frames are the messages"),
      longest_gap_(source, "longest_gap", Picos{0}, "A longer silence in the pcap is cut to this; 0 ns cuts none"),
      file_(source, "file", "", "A file to send as the handler's stream"),
      args_(source, "args", ListParam::Of::texts, "That handler's arguments, in parts written as messages are"),
      count_(source, "message_count", 0,
             "How many to send, going round a list or pcap; 0 is each once, or 1,000 generated"),
      sizes_(source, "sizes", ListParam::Of::texts, "Of generated frames, such as 64 or 64..512; 64 if empty"),
      flows_(source, "flows", 1, "Flows that generated frames are drawn from", {}, {{1, UdpFrames::kMostFlows}}),
      seed_(source, "seed", 0, "Of generated frames, together with sim.seed and the node's name"),
      ecn_(source, "ecn", false, "Generated frames say that their sender understands ECN") {}

void TrafficContent::open(std::uint64_t system_seed) {
  constexpr const char* kOneContent = "a source sends only one of 'messages', 'pcap' and 'file'";
  if (!file_.empty() && (!pcap_.empty() || !messages_->empty())) file_.reject(kOneContent);
  if (!pcap_.empty() && !messages_->empty()) pcap_.reject(kOneContent);
  if (file_.empty() && !args_->empty()) args_.reject("they go with a 'file'; a packet handler gets only its message");
  const bool generated = file_.empty() && pcap_.empty() && messages_->empty();
  if (!generated && !sizes_->empty()) sizes_.reject("only generated frames take their sizes from here");
  if (!generated && *flows_ != 1) flows_.reject("only generated frames take their flows from here");
  if (!generated && *ecn_) ecn_.reject("only generated frames take their ECN bits from here");

  if (!file_.empty()) return open_stream();
  if (generated) {
    list_ = std::make_unique<UdpFrames>(frame_sizes(), *flows_, *ecn_,
                                        Random(Random(system_seed, *seed_).next(), source_.path()).next());
  } else if (pcap_.empty()) {
    list_ = std::make_unique<TypedMessages>(*messages_);
  } else {
    const auto longest_gap = std::chrono::ceil<std::chrono::nanoseconds>(*longest_gap_);
    list_ = std::make_unique<PcapFile>(*pcap_, longest_gap == 0ns ? std::chrono::nanoseconds::max() : longest_gap);
    if (list_->size() == 0 && *count_ != 0) count_.reject("the pcap has no frames");
  }
  total_ = *count_ != 0 ? *count_ : generated ? kGeneratedFrames : list_->size();
}

std::uint32_t TrafficContent::longest_packet(std::optional<std::uint32_t> set_mtu) const {
  if (stream_) return fitted_to_mtu(args_, "they have", arg_bytes_.size(), set_mtu);
  if (!messages_->empty()) return fitted_to_mtu(messages_, "the longest message has", list_->longest(), set_mtu);
  if (pcap_.empty()) return fitted_to_mtu(sizes_, "the longest frame has", list_->longest(), set_mtu, kFrameOverhead);
  const std::string what = fmt::format("frame {} has", capture()->index_of_longest() + 1);
  if (list_->longest() > WEIR_MAX_MTU) {
    pcap_.reject(fmt::format(
        "{} {} bytes, but an MTU is at most {}. Such frames come from segmentation offload or a loopback device: "
        "capture with offload off and a smaller MTU, or leave them out with tshark -Y 'frame.len <= {}'",
        what, list_->longest(), WEIR_MAX_MTU, WEIR_MAX_MTU - capture()->link_layer().growth()));
  }
  return fitted_to_mtu(pcap_, what, list_->longest(), set_mtu, kFrameOverhead);
}

Picos TrafficContent::captured_time(std::uint64_t index) const {
  // Later than any run ends, and yet far from overflowing.
  constexpr __int128_t kLatest = kNever.count() / 2;
  const auto picos = [](std::chrono::nanoseconds time) { return __int128_t{time.count()} * 1000; };
  const std::uint64_t last = list_->size() - 1;
  const std::uint64_t frame = index % list_->size();
  const __int128_t duration = picos(capture()->duration());
  const __int128_t period = std::min(kLatest, duration + duration / std::max<std::uint64_t>(last, 1));
  const __int128_t time =
      period * (index / list_->size()) + (frame == last ? duration : picos(capture()->time_of(frame)));
  return Picos(static_cast<std::int64_t>(std::min(kLatest, time)));
}

void TrafficContent::open_stream() {
  if (*count_ != 0) count_.reject("a 'file' is sent once, as a stream");
  try {
    stream_ = host_file_source(resolve(*file_));
  } catch (const InputError& error) {
    file_.reject(error.what());
  }
  if (stream_->size() > WEIR_STREAM_END - WEIR_STREAM_BASE)
    file_.reject("it is past the limit of 1.75 GiB for a stream");
  for (const Value& part : *args_) std::ranges::copy(parse_message(part), std::back_inserter(arg_bytes_));
}

std::vector<Range<std::uint64_t>> TrafficContent::frame_sizes() const {
  std::vector<Range<std::uint64_t>> sizes;
  for (const Value& item : *sizes_) {
    const std::size_t dots = item.text.find("..");
    try {
      const std::uint64_t least = Quantity<Bytes>::parse(item.text.substr(0, dots)).count;
      sizes.push_back(
          {least, dots == std::string::npos ? least : Quantity<Bytes>::parse(item.text.substr(dots + 2)).count});
    } catch (const InputError& error) {
      sizes_.reject(error.what());
    }
    if (sizes.back().most < sizes.back().least)
      sizes_.reject(fmt::format("'{}' must start with the smaller size", item.text));
    if (sizes.back().least < UdpFrames::kHeaderBytes)
      sizes_.reject(fmt::format("'{}' is less than a frame's {} bytes of headers", item.text, UdpFrames::kHeaderBytes));
  }
  if (sizes.empty()) sizes.push_back({64, 64});
  return sizes;
}

}  // namespace weir
