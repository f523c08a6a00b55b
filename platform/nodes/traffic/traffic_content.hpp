#pragma once

#include "base/param.hpp"
#include "results/output_folder.hpp"
#include "storage/file.hpp"
#include "workloads/messages.hpp"

namespace weir {

// What a traffic source sends: messages, which are generated unless they are listed or in a pcap, or else a stream.
class TrafficContent {
 public:
  explicit TrafficContent(Component& source);

  // Throws an InputError.
  void open(std::uint32_t mtu, std::uint64_t system_seed, OutputFolder& outputs);

  std::uint64_t count() const { return total_; }
  Message message(std::uint64_t index) const { return list_->at(index % list_->size()); }

  // Null unless it is a stream.
  const ByteSource* stream() const { return stream_.get(); }
  const Message& stream_args() const { return arg_bytes_; }

 private:
  void open_stream(std::uint32_t mtu);
  std::vector<Range<std::uint64_t>> frame_sizes() const;

  Component& source_;
  ListParam messages_;
  PathParam pcap_;
  PathParam file_;
  ListParam args_;
  Param<std::uint64_t> count_;
  ListParam sizes_;
  Param<std::uint32_t> flows_;
  Param<std::uint64_t> seed_;

  std::unique_ptr<MessageList> list_;
  std::uint64_t total_ = 0;
  std::shared_ptr<ByteSource> stream_;
  Message arg_bytes_;
};

}  // namespace weir
