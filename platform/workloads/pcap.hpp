#pragma once

#include <filesystem>
#include <memory>

#include "base/time.hpp"
#include "storage/file.hpp"
#include "workloads/messages.hpp"

namespace weir {

// The frames of a pcap or pcapng file, as they were captured. Times and link types are ignored.
class PcapFile final : public MessageList {
 public:
  // Checks the whole file, and throws an InputError that names it.
  explicit PcapFile(const Value& path);

  std::uint64_t size() const override { return frames_.size(); }
  Message at(std::uint64_t index) const override;
  std::uint64_t longest() const override { return longest_; }

 private:
  struct Frame {
    std::uint64_t offset;
    std::uint32_t length;
  };

  void index();
  void index_records();
  void index_blocks();
  void add_frame(std::uint64_t offset, std::uint32_t length, std::uint64_t end);
  void need(std::uint64_t end) const;
  std::uint32_t word_at(std::uint64_t offset) const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  std::shared_ptr<ByteSource> file_;
  bool big_endian_ = false;
  std::vector<Frame> frames_;
  std::uint64_t longest_ = 0;
};

bool starts_like_pcap(std::string_view bytes);  // or pcapng

// A pcap file of Ethernet frames with times in nanoseconds is this header, and then a record for each frame.
std::string ethernet_pcap_header();
std::string ethernet_pcap_record(Picos time, std::span<const std::uint8_t> frame);

}  // namespace weir
