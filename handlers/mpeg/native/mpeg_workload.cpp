#include <fmt/format.h>

#include "mpeg/native/mpeg_generator.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

class MpegInput final : public InputWorkload {
 public:
  using InputWorkload::InputWorkload;

 private:
  std::shared_ptr<ByteSource> generate(std::uint64_t seed) const override {
    return memory_source(generate_mpeg(size_->count, seed));
  }

  void check(const ByteSource& source) const override {
    std::vector<std::uint8_t> start(std::min(source.size(), (64_KiB).count));
    source.read(0, start);
    if (const auto cause = why_not_mpeg_video(start))
      throw InputError(fmt::format("{} is not MPEG video: {}", (*path_).text, *cause));
  }

  Param<Bytes> size_{
      *this, "size", Bytes{2'202'640}, "Size of the generated stream", kPaper, {{Bytes{kSmallestMpegStream}, 1_GiB}}};
};

const Registration<MpegInput> kMpegInput{"mpeg_video", "A user's MPEG video, or a generated stream of I and P frames"};

}  // namespace
}  // namespace weir
