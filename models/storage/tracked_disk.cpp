#include "base/registry.hpp"
#include "storage/disk.hpp"

namespace weir {
namespace {

// An access that does not carry on from the last pays a fixed time, which stands for rotation too, and a time for each
// track that the head crosses. The head starts at position 0.
class TrackedDisk final : public Disk {
 public:
  using Disk::Disk;

 private:
  Span serve(std::uint64_t position, std::uint64_t bytes, Picos start, Direction /*direction*/) override {
    if (position != head_) {
      const std::uint64_t tracks =
          std::max(position, head_) / track_->count - std::min(position, head_) / track_->count;
      start += *seek_ + *per_track_ * static_cast<std::int64_t>(std::min(tracks, kMostTracks));
      ++seeks_;
    }
    head_ = position + bytes;
    return {start, start + bandwidth_->time_for(bytes)};
  }

  // More than any disk has, which keeps a wild position from overflowing time.
  static constexpr std::uint64_t kMostTracks = 1 << 17;

  Param<Picos> seek_{*this, "seek", 2ms, "Fixed part of a seek", kPaper, {{0ms, 1s}}};
  Param<Picos> per_track_{*this, "per_track", 20us, "Time to cross one track", kPaper, {{0ms, 1ms}}};
  Param<Bytes> track_{*this,
                      "track",
                      1_MiB,
                      "Data that the heads reach without moving",
                      assumed("four surfaces at 10,000 rpm"),
                      {{512_B, 1_GiB}}};
  Param<Bandwidth> bandwidth_{*this, "bandwidth", Bandwidth{8 * (40_MiB).count}, "Rate at the head", kPaper, kRates};
  Counter seeks_{*this, "seeks", "Accesses that did not carry on from the last"};
  std::uint64_t head_ = 0;
};

const Registration<TrackedDisk> kTrackedDisk{"tracked", "A seek time that grows with the tracks crossed"};

}  // namespace
}  // namespace weir
