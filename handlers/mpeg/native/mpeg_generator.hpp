#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weir {

inline constexpr std::size_t kSmallestMpegStream = 16384;

// Makes an MPEG-1 video stream of exactly `size` bytes: 352x240, in groups of one I and eight P pictures, with 63.5% of
// the bytes in the P pictures. Throws std::invalid_argument if `size` is below kSmallestMpegStream.
std::vector<std::uint8_t> generate_mpeg(std::size_t size, std::uint64_t seed);

// Says why a file that begins with these bytes is not an MPEG-1 or MPEG-2 video elementary stream, if it is not.
// Only the first sequence header is examined; a few kilobytes are enough.
std::optional<std::string> why_not_mpeg_video(std::span<const std::uint8_t> bytes);

}  // namespace weir
