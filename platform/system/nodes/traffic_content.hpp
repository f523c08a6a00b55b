#pragma once

#include "base/param.hpp"
#include "storage/file.hpp"
#include "workloads/pcap.hpp"

namespace weir {

// What a traffic source sends: messages, which are generated unless they are listed or in a pcap, or else a stream.
class TrafficContent {
 public:
  explicit TrafficContent(Component& source);

  void open(std::uint64_t system_seed);
  // As Node::longest_packet(). This and open() throw InputErrors.
  std::uint32_t longest_packet(std::optional<std::uint32_t> set_mtu) const;

  std::uint64_t count() const { return total_; }
  Message message(std::uint64_t index) const { return list_->at(index % list_->size()); }

  // Null unless the messages are its frames.
  const PcapFile* capture() const { return dynamic_cast<const PcapFile*>(list_.get()); }
  // When a message is due at the capture's own times. Going round, the first follows the last after the mean gap.
  Picos captured_time(std::uint64_t index) const;

  // Null unless it is a stream.
  const ByteSource* stream() const { return stream_.get(); }
  const Message& stream_args() const { return arg_bytes_; }

 private:
  void open_stream();
  std::vector<Range<std::uint64_t>> frame_sizes() const;

  Component& source_;
  ListParam messages_;
  PathParam pcap_;
  Param<Picos> longest_gap_;
  PathParam file_;
  ListParam args_;
  Param<std::uint64_t> count_;
  ListParam sizes_;
  Param<std::uint32_t> flows_;
  Param<std::uint64_t> seed_;
  Param<bool> ecn_;

  std::unique_ptr<MessageList> list_;
  std::uint64_t total_ = 0;
  std::shared_ptr<ByteSource> stream_;
  Message arg_bytes_;
};

}  // namespace weir
