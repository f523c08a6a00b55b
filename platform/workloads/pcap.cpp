#include "workloads/pcap.hpp"

#include <array>
#include <fmt/format.h>

#include "base/error.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

constexpr std::uint32_t kMicrosecondPcap = 0xa1b2c3d4;
constexpr std::uint32_t kNanosecondPcap = 0xa1b23c4d;
constexpr std::uint32_t kPcapngByteOrder = 0x1a2b3c4d;
constexpr std::uint32_t kGzipMagic = 0x8b1f;

enum PcapngBlock : std::uint32_t {
  interface_block = 1,
  obsolete_packet_block = 2,
  simple_packet_block = 3,
  enhanced_packet_block = 6,
  section_block = 0x0a0d0d0a
};

// Wireshark takes a longer Ethernet frame for damage.
constexpr std::uint32_t kLongestCapturedFrame = 262'144;

std::string little_endian_words(std::initializer_list<std::uint32_t> words) {
  std::string bytes;
  for (const std::uint32_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace

bool starts_like_pcap(std::string_view bytes) {
  const auto starts_with = [&](std::uint32_t magic) { return bytes.starts_with(little_endian_words({magic})); };
  return starts_with(section_block) || starts_with(kMicrosecondPcap) || starts_with(kNanosecondPcap) ||
         starts_with(__builtin_bswap32(kMicrosecondPcap)) || starts_with(__builtin_bswap32(kNanosecondPcap));
}

PcapFile::PcapFile(const Value& path) : path_(resolve(path)) {
  try {
    file_ = host_file_source(path_);
    index();
  } catch (const InputError& error) {
    throw InputError(path.where, error.what());
  }
}

Message PcapFile::at(std::uint64_t index) const {
  Message frame(frames_[index].length);
  file_->read(frames_[index].offset, frame);
  return frame;
}

void PcapFile::index() {
  const std::uint32_t magic = file_->size() < 4 ? 0 : word_at(0);
  if (magic == section_block) return index_blocks();
  for (const std::uint32_t known : {kMicrosecondPcap, kNanosecondPcap}) {
    big_endian_ = magic == __builtin_bswap32(known);
    if (magic == known || big_endian_) return index_records();
  }
  fail((magic & 0xffff) == kGzipMagic ? "is compressed; unpack it with gunzip" : "is neither a pcap nor a pcapng file");
}

void PcapFile::index_records() {
  constexpr std::uint64_t kFileHeader = 24;
  constexpr std::uint64_t kRecordHeader = 16;
  need(kFileHeader);
  for (std::uint64_t at = kFileHeader; at < file_->size();) {
    const std::uint32_t length = word_at(at + 8);
    const std::uint64_t end = at + kRecordHeader + length;
    need(end);
    add_frame(at + kRecordHeader, length, end);
    at = end;
  }
}

// A block is its type, its length, its body and its length again.
void PcapFile::index_blocks() {
  std::uint32_t snap_length = 0;  // of the section's first interface, to which simple packets belong
  for (std::uint64_t at = 0; at < file_->size();) {
    const std::uint32_t type = word_at(at);
    if (type == section_block) {
      if (word_at(at + 8) != kPcapngByteOrder) big_endian_ = !big_endian_;
      if (word_at(at + 8) != kPcapngByteOrder) fail(fmt::format("is damaged: the section at byte {} has no order", at));
      snap_length = 0;
    }
    const std::uint32_t length = word_at(at + 4);
    const std::uint64_t end = at + length;
    need(end);
    if (length < 12 || length % 4 != 0 || word_at(end - 4) != length)
      fail(fmt::format("is damaged: the block at byte {} has a wrong length", at));
    if (type == interface_block && snap_length == 0)
      snap_length = word_at(at + 12) != 0 ? word_at(at + 12) : UINT32_MAX;
    if (type == enhanced_packet_block || type == obsolete_packet_block) add_frame(at + 28, word_at(at + 20), end - 4);
    if (type == simple_packet_block) add_frame(at + 12, std::min(word_at(at + 8), snap_length), end - 4);
    at = end;
  }
}

void PcapFile::add_frame(std::uint64_t offset, std::uint32_t length, std::uint64_t end) {
  if (offset + length > end) fail(fmt::format("is damaged: frame {} is longer than its block", frames_.size() + 1));
  frames_.push_back({offset, length});
  longest_ = std::max<std::uint64_t>(longest_, length);
}

void PcapFile::need(std::uint64_t end) const {
  if (end <= file_->size()) return;
  fail(fmt::format("is truncated: it ends at byte {}, after {} whole frame{}", file_->size(), frames_.size(),
                   frames_.size() == 1 ? "" : "s"));
}

std::uint32_t PcapFile::word_at(std::uint64_t offset) const {
  std::array<std::uint8_t, 4> bytes{};
  need(offset + bytes.size());
  file_->read(offset, bytes);
  const std::uint32_t word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
  return big_endian_ ? __builtin_bswap32(word) : word;
}

void PcapFile::fail(const std::string& cause) const { throw InputError(fmt::format("'{}' {}", path_.string(), cause)); }

std::string ethernet_pcap_header() {
  constexpr std::uint32_t kVersion = 2 | 4 << 16;
  constexpr std::uint32_t kEthernet = 1;
  return little_endian_words({kNanosecondPcap, kVersion, 0, 0, kLongestCapturedFrame, kEthernet});
}

std::string ethernet_pcap_record(Picos time, std::span<const std::uint8_t> frame) {
  const auto length = static_cast<std::uint32_t>(frame.size());
  const std::uint32_t captured = std::min(length, kLongestCapturedFrame);
  return little_endian_words(
             {static_cast<std::uint32_t>(time / 1s), static_cast<std::uint32_t>(time % 1s / 1ns), captured, length})
      .append(as_text(frame.first(captured)));
}

}  // namespace weir
