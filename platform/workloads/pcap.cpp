#include "workloads/pcap.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <pcap/pcap.h>

#include "base/error.hpp"
#include "config/paths.hpp"
#include "storage/file.hpp"

namespace weir {
namespace {

constexpr std::uint32_t kMicrosecondPcap = 0xa1b2c3d4;
constexpr std::uint32_t kNanosecondPcap = 0xa1b23c4d;
constexpr std::uint32_t kPcapng = 0x0a0d0d0a;

// A length on the wire is only a number in the file, but takes memory here.
constexpr std::uint32_t kLongestWireFrame = 16 << 20;

// Wireshark takes a longer Ethernet frame for damage.
constexpr std::uint32_t kLongestCapturedFrame = 262'144;

std::string little_endian_words(std::initializer_list<std::uint32_t> words) {
  std::string bytes;
  for (const std::uint32_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

std::string link_type_name(int type) {
  if (type >= DLT_USER0 && type <= DLT_USER15) return fmt::format("USER{}", type - DLT_USER0);
  const char* name = pcap_datalink_val_to_name(type);
  return name == nullptr ? fmt::to_string(type)
                         : fmt::format("{} ({})", name, pcap_datalink_val_to_description_or_dlt(type));
}

std::string damage_after(std::uint64_t frames, std::string_view cause) {
  const auto mentions = [&](std::string_view words) { return cause.find(words) != std::string_view::npos; };
  const char* advice =
      mentions("first interface")
          ? "; convert it with editcap -F nsecpcap. If its link types differ, first save one interface's frames with "
            "tshark -Y 'frame.interface_id == 0' -w, and give editcap their type with -T"
          : "";
  return fmt::format("{} after {} whole frame{}: {}{}", mentions("truncated") ? "is truncated" : "cannot be read",
                     frames, frames == 1 ? "" : "s", cause, advice);
}

}  // namespace

bool starts_like_pcap(std::string_view bytes) {
  const auto starts_with = [&](std::uint32_t magic) { return bytes.starts_with(little_endian_words({magic})); };
  return starts_with(kPcapng) || starts_with(kMicrosecondPcap) || starts_with(kNanosecondPcap) ||
         starts_with(__builtin_bswap32(kMicrosecondPcap)) || starts_with(__builtin_bswap32(kNanosecondPcap));
}

PcapFile::PcapFile(const Value& path, std::chrono::nanoseconds longest_gap)
    : path_(resolve(path)), longest_gap_(longest_gap) {
  try {
    // libpcap would wait for ever on a pipe, and has no advice for a compressed file.
    const std::shared_ptr<ByteSource> file = host_file_source(path_);
    Message start(std::min<std::uint64_t>(file->size(), 2));
    file->read(0, start);
    if (as_text(start) == "\x1f\x8b") fail("is compressed; unpack it with gunzip");

    rewind();
    const int type = pcap_datalink(cursor_.capture.get());
    link_layer_ = LinkLayer::find(type);
    if (link_layer_ == nullptr) {
      fail(fmt::format("has the link type {}, but only Ethernet, Linux cooked, raw IP and loopback captures are read",
                       link_type_name(type)));
    }
    for (; advance(); ++size_) {
      const std::uint64_t length = link_layer_->ethernet_length(cursor_.length);
      if (length > longest_) std::tie(longest_, index_of_longest_) = std::pair(length, size_);
    }
    duration_ = cursor_.time;
    cursor_ = {};
  } catch (const InputError& error) {
    throw InputError(path.where, error.what());
  }
}

Message PcapFile::at(std::uint64_t index) const {
  seek(index);
  Message frame(cursor_.length);
  std::ranges::copy(cursor_.captured, frame.begin());
  frame = link_layer_->as_ethernet(std::move(frame));
  if (cursor_.captured.size() < cursor_.length) clear_cut_header(frame, cursor_.length - cursor_.captured.size());
  return frame;
}

std::chrono::nanoseconds PcapFile::time_of(std::uint64_t index) const {
  seek(index);
  return cursor_.time;
}

void PcapFile::rewind() const {
  std::array<char, PCAP_ERRBUF_SIZE> cause{};
  // To libpcap, the name "-" means standard input.
  ::pcap* capture =
      pcap_open_offline_with_tstamp_precision(absolute(path_).c_str(), PCAP_TSTAMP_PRECISION_NANO, cause.data());
  if (capture == nullptr) fail(fmt::format("is neither a pcap nor a pcapng file that can be read: {}", cause.data()));
  cursor_ = {.capture = {capture, pcap_close}};
}

// False at the end of the file.
bool PcapFile::advance() const {
  pcap_pkthdr* header = nullptr;
  const std::uint8_t* bytes = nullptr;
  const int status = pcap_next_ex(cursor_.capture.get(), &header, &bytes);
  if (status == PCAP_ERROR_BREAK) return false;
  if (status == PCAP_ERROR) fail(damage_after(cursor_.frames_read, pcap_geterr(cursor_.capture.get())));
  if (header->len > kLongestWireFrame)
    fail(fmt::format("is damaged: frame {} claims to have had {} bytes", cursor_.frames_read + 1, header->len));
  const __int128_t stamp_ns = __int128_t{header->ts.tv_sec} * 1'000'000'000 + header->ts.tv_usec;
  if (cursor_.frames_read++ == 0) cursor_.latest_stamp_ns = stamp_ns;
  const __int128_t gap_ns = std::clamp<__int128_t>(stamp_ns - cursor_.latest_stamp_ns, 0, longest_gap_.count());
  cursor_.latest_stamp_ns = std::max(cursor_.latest_stamp_ns, stamp_ns);
  cursor_.time = std::chrono::nanoseconds(
      static_cast<std::int64_t>(std::min<__int128_t>(cursor_.time.count() + gap_ns, INT64_MAX)));
  cursor_.captured = {bytes, header->caplen};
  cursor_.length = std::max(header->len, header->caplen);
  return true;
}

void PcapFile::seek(std::uint64_t index) const {
  if (cursor_.capture == nullptr || cursor_.frames_read > index + 1) rewind();
  while (cursor_.frames_read <= index) {
    if (!advance()) fail("became shorter during the run");
  }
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
