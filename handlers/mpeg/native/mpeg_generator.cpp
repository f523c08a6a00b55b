#include "mpeg_generator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <string_view>

#include "../bits.h"
#include "../stream.h"

namespace weir {
namespace {

// Draws coefficients and motion at random, with no source pictures, until each block has had its share of the bytes.
class MpegSynthesizer {
 public:
  MpegSynthesizer(std::size_t size, std::uint64_t seed) : size_(size), bytes_(size + kSpareBytes), random_(seed) {
    for (const run_level& entry : kRunLevels) run_levels_[entry.run][entry.level] = vlc_code_of(entry.codes[0]);
  }

  std::vector<std::uint8_t> run() && {
    const std::size_t groups = std::max<std::size_t>(1, (size_ + kGroupBytes / 2) / kGroupBytes);
    const std::size_t total_bits = 8 * (size_ - kClosingBytes);
    const std::size_t p_bits = total_bits * kPredictedPerMille / 1000;
    std::size_t goal = 0;
    for (std::size_t group = 0; group < groups; ++group) {
      put_sequence_header();
      put_group_header(group * kGroupPictures);
      put_picture(0, goal += (total_bits - p_bits) / groups);
      for (int index = 1; index < kGroupPictures; ++index) {
        put_picture(index, goal += p_bits / groups / (kGroupPictures - 1));
      }
    }
    pad_to_byte(&out_);
    if (bits_written() > 8 * (size_ - 4)) throw std::logic_error("the MPEG generator overran its size");
    out_.at = bytes_.data() + size_ - 4;  // zeros may pad a stream before any start code
    put_start_code(code_sequence_end);
    bytes_.resize(size_);
    return std::move(bytes_);
  }

 private:
  static constexpr int kColumns = 22, kRows = 15, kGroupPictures = 9, kFramesPerSecond = 30, kQuantiser = 4;
  static constexpr std::size_t kGroupBytes = 44000;  // about 1.2 Mb/s
  static constexpr std::size_t kPredictedPerMille = 635;
  static constexpr std::size_t kClosingBytes = 64;  // for the last macroblock's overshoot and the end code
  static constexpr std::size_t kSpareBytes = 4096;
  static constexpr std::size_t kCodedBlockBits = 30;

  std::size_t bits_written() const {
    return 8 * static_cast<std::size_t>(out_.at - bytes_.data()) + out_.pending_count;
  }
  std::size_t bits_until(std::size_t goal) const { return goal - std::min(goal, bits_written()); }

  // The standard fixes the engine's output, but not that of its distributions.
  int below(int limit) { return static_cast<int>(random_() % limit); }

  void put(std::uint32_t value, unsigned count) { write_bits(&out_, value & ((1ULL << count) - 1), count); }
  void put(const char* digits) { write_code(&out_, vlc_code_of(digits)); }

  void put_start_code(unsigned code) {
    pad_to_byte(&out_);
    put(0x100 | code, 32);
  }

  void put_sequence_header() {
    put_start_code(code_sequence);
    put(16 * kColumns, 12);
    put(16 * kRows, 12);
    put(1, 4);         // square pixels
    put(5, 4);         // 30 frames a second
    put(0x3ffff, 18);  // variable bit rate
    put(1, 1);         // marker
    put(40, 10);       // decoder's buffer, in units of 2 KiB
    put(0, 3);         // unconstrained, default matrices
  }

  void put_group_header(std::size_t frame) {
    const std::size_t seconds = frame / kFramesPerSecond;
    put_start_code(code_group);
    put(seconds / 3600 % 24, 1 + 5);  // no dropped frames; hours
    put(seconds / 60 % 60, 6);
    put(1, 1);  // marker
    put(seconds % 60, 6);
    put(frame % kFramesPerSecond, 6);
    put("10");  // closed, unbroken
  }

  void put_picture(int index, std::size_t goal) {
    put_start_code(code_picture);
    put(index, 10);
    put(index == 0 ? picture_i : picture_p, 3);
    put(0xffff, 16);              // no buffer delay
    if (index != 0) put("0001");  // half-pixel vectors of the smallest range
    put(0, 1);
    for (int row = 0; row < kRows; ++row) {
      put_start_code(row + 1);
      put(kQuantiser << 1, 5 + 1);  // and no extra information
      dc_ = {128, 128, 128};
      vector_ = {0, 0};
      for (int column = 0; column < kColumns; ++column) {
        const std::size_t share = bits_until(goal) / ((kRows - row) * kColumns - column);
        put(kAddressCodes[0]);
        if (index == 0) {
          put_intra_macroblock(row, column, share);
        } else {
          put_predicted_macroblock(row % (kRows - 1) == 0 || column % (kColumns - 1) == 0, share);
        }
      }
    }
  }

  void put_type(unsigned flags) {
    const auto* type = std::find_if(std::begin(kMacroblockTypes), std::end(kMacroblockTypes),
                                    [flags](const macroblock_type& entry) { return entry.flags == flags; });
    put(type->codes[flags == is_intra ? 0 : 1]);
  }

  // A colour gradient under noise. A luma block gets twice the bits of a chroma block.
  void put_intra_macroblock(int row, int column, std::size_t share) {
    const std::array<int, 3> shades = {64 + 3 * (row + column), 80 + 4 * column, 170 - 6 * row};
    const std::size_t start = bits_written();
    put_type(is_intra);
    for (int block = 0; block < 6; ++block) {
      const int component = std::max(0, block - 3);
      put_dc(component, shades[component] + below(16));
      put_coefficients(1, start + share * std::min(2 * block + 2, block + 5) / 10);
    }
  }

  void put_dc(int component, int value) {
    const int difference = value - dc_[component];
    dc_[component] = value;
    const unsigned size = std::bit_width(static_cast<unsigned>(std::abs(difference)));
    put((component == 0 ? kLumaDcCodes : kChromaDcCodes)[size]);
    put(difference < 0 ? difference - 1 : difference, size);
  }

  // A vector must not point out of the picture, so those on the border are zero.
  void put_predicted_macroblock(bool on_border, std::size_t share) {
    const std::size_t start = bits_written();
    unsigned pattern = 0;
    for (std::size_t i = 0; i < share / kCodedBlockBits; ++i) pattern |= 1U << below(6);
    put_type(pattern != 0 ? has_motion | has_pattern : has_motion);
    for (int& previous : vector_) {
      const int motion = on_border ? 0 : below(7) - 3;
      put(kMotionCodes[std::abs(motion - previous)]);
      if (motion != previous) put(motion < previous ? 1 : 0, 1);
      previous = motion;
    }
    if (pattern == 0) return;
    put(kPatternCodes[pattern]);
    const int blocks = std::popcount(pattern);
    for (int block = 1; block <= blocks; ++block) put_coefficients(0, start + share * block / blocks);
  }

  // Short runs and small levels are the most frequent, as in real pictures.
  void put_coefficients(int filled, std::size_t goal) {
    while (filled == 0 || bits_until(goal) > 4) {
      const std::uint64_t draw = random_();
      const int run = std::countr_zero(draw | 1U << 15);
      const int level = 1 + std::countl_zero(draw | 1ULL << 48) / (run < 2 ? 1 : 2);
      const bool negative = (draw >> 32 & 1) != 0;
      if (filled + run >= 64) break;
      const vlc_code code = filled + run == 0 && level == 1 ? vlc_code_of("1") : run_levels_[run][level];
      if (code.length != 0) {
        write_code(&out_, code);
        put(negative ? 1 : 0, 1);
      } else {
        put(kCoefficientEscapeCode);
        put(run, 6);
        put(negative ? -level : level, 8);
      }
      filled += run + 1;
    }
    put(kEndOfBlockCodes[0]);
  }

  std::size_t size_;
  std::vector<std::uint8_t> bytes_;
  bit_writer out_{bytes_.data(), 0, 0};
  std::mt19937_64 random_;
  std::array<std::array<vlc_code, 41>, 32> run_levels_{};
  std::array<int, 3> dc_{};
  std::array<int, 2> vector_{};
};

std::optional<std::string> name_video_container(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::size_t kTransportPacket = 188;
  if (bytes.starts_with("\0\0\1\xba"sv)) return "an MPEG program stream";
  if (bytes.size() > kTransportPacket && bytes[0] == 'G' && bytes[kTransportPacket] == 'G') {
    return "an MPEG transport stream";
  }
  if (bytes.size() >= 8 && bytes.substr(4, 4) == "ftyp") return "an MP4 file";
  return std::nullopt;
}

}  // namespace

std::vector<std::uint8_t> generate_mpeg(std::size_t size, std::uint64_t seed) {
  if (size < kSmallestMpegStream) {
    throw std::invalid_argument("an MPEG stream needs at least " + std::to_string(kSmallestMpegStream) + " bytes");
  }
  return MpegSynthesizer(size, seed).run();
}

std::optional<std::string> why_not_mpeg_video(std::span<const std::uint8_t> bytes) {
  if (bytes.empty()) return "it is empty";
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const auto container = name_video_container(text)) {
    return "it is " + *container +
           "; extract MPEG video with `ffmpeg -i FILE -an -c:v copy -f rawvideo OUT`, or convert any other with `-c:v "
           "mpeg2video`";
  }
  const std::size_t zeros = text.find_first_not_of('\0');
  if (zeros == std::string_view::npos || zeros < 2 || text.substr(zeros, 2) != "\1\xb3") {
    return "it does not begin with a sequence header (00 00 01 B3)";
  }
  const auto header = bytes.subspan(zeros + 2);
  if (header.size() < 8) return "its sequence header is cut short";
  const bool has_size = (header[0] << 4 | header[1] >> 4) != 0 && ((header[1] & 15) << 8 | header[2]) != 0;
  const bool has_marker = (header[6] & 0x20) != 0;
  if (!has_size || !has_marker) return "its sequence header is damaged";
  return std::nullopt;
}

}  // namespace weir
