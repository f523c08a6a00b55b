#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace weir {

// Finds streams among the lines that a cache is asked for. A stream is three or more lines with one stride. It sees
// addresses alone, so it takes a line for the next of the stream that was last nearest to it.
class StridePrefetcher {
 public:
  explicit StridePrefetcher(unsigned depth) : depth_(depth) {}

  // Calls `fetch` with each line that should be asked for now.
  void follow(std::uint64_t line, auto fetch) {
    for (Stream& stream : streams_) {
      const std::int64_t step = stream.step_to(line);
      if (step == 0) return;
      if (step == stream.stride) return run_ahead(stream, fetch);
    }
    Stream* nearest = nullptr;
    std::int64_t least = kLongestStride;
    for (Stream& stream : streams_) {
      const std::int64_t distance = std::abs(stream.step_to(line));
      nearest = distance <= least ? &stream : nearest;
      least = std::min(least, distance);
    }
    if (nearest != nullptr) {
      *nearest = {line, static_cast<std::int32_t>(nearest->step_to(line))};
    } else {
      streams_[next_to_replace_++ % streams_.size()] = {line};
    }
  }

 private:
  static constexpr std::int64_t kLongestStride = 32;

  struct Stream {
    std::int64_t step_to(std::uint64_t line) const { return static_cast<std::int64_t>(line - last); }

    std::uint64_t last = std::uint64_t{1} << 62;
    std::int32_t stride = 0;
    unsigned ahead = 0;  // Strides after `last` that have been asked for.
  };

  // It gains one stride with each line, so that a short stream wastes little.
  void run_ahead(Stream& stream, auto fetch) const {
    stream.last += stream.stride;
    if (stream.ahead > 0) --stream.ahead;
    for (int asked = 0; asked < 2 && stream.ahead < depth_; ++asked) {
      const std::uint64_t line = stream.last + std::int64_t{stream.stride} * (stream.ahead + 1);
      if (static_cast<std::int64_t>(line) < 0) return;
      ++stream.ahead;
      fetch(line);
    }
  }

  unsigned depth_;
  unsigned next_to_replace_ = 0;
  std::array<Stream, 16> streams_;
};

}  // namespace weir
