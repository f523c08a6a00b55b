#pragma once

#include <filesystem>
#include <memory>

#include "base/time.hpp"
#include "workloads/link_layer.hpp"
#include "workloads/messages.hpp"

struct pcap;

namespace weir {

// The frames of a pcap or pcapng file, as Ethernet frames. Zeros stand for the bytes that the snap length cut off.
// It reads forwards, so going back to an earlier frame means starting again from the first.
class PcapFile final : public MessageList {
 public:
  // Checks the whole file, and throws an InputError that names it. A longer gap between frames counts as `longest_gap`.
  explicit PcapFile(const Value& path, std::chrono::nanoseconds longest_gap = std::chrono::nanoseconds::max());

  std::uint64_t size() const override { return size_; }
  Message at(std::uint64_t index) const override;
  std::uint64_t longest() const override { return longest_; }
  std::uint64_t index_of_longest() const { return index_of_longest_; }
  const LinkLayer& link_layer() const { return *link_layer_; }

  // Counted from the first frame. One whose stamp is older than an earlier frame's gets the time of that frame.
  std::chrono::nanoseconds time_of(std::uint64_t index) const;
  std::chrono::nanoseconds duration() const { return duration_; }

 private:
  struct Cursor {
    std::shared_ptr<::pcap> capture;
    std::uint64_t frames_read = 0;
    __int128_t latest_stamp_ns = 0;
    // Of the last frame read.
    std::chrono::nanoseconds time{0};
    std::span<const std::uint8_t> captured = {};
    std::uint32_t length = 0;
  };

  void rewind() const;
  bool advance() const;
  void seek(std::uint64_t index) const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  std::chrono::nanoseconds longest_gap_;
  mutable Cursor cursor_;
  const LinkLayer* link_layer_ = nullptr;
  std::uint64_t size_ = 0;
  std::uint64_t longest_ = 0;
  std::uint64_t index_of_longest_ = 0;
  std::chrono::nanoseconds duration_{0};
};

bool starts_like_pcap(std::string_view bytes);  // or pcapng

// A pcap file of Ethernet frames with times in nanoseconds is this header, and then a record for each frame.
std::string ethernet_pcap_header();
std::string ethernet_pcap_record(Picos time, std::span<const std::uint8_t> frame);

}  // namespace weir
