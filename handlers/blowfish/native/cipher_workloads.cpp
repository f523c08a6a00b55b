// The inputs of a block cipher.
#include <fmt/format.h>

#include "base/random.hpp"
#include "base/text.hpp"
#include "workloads/generated_source.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

class BlocksInput final : public InputWorkload {
 public:
  using InputWorkload::InputWorkload;

 private:
  std::string not_whole(std::uint64_t bytes) const {
    return fmt::format("{} bytes are not a whole number of {}-byte blocks", bytes, block_->count);
  }

  std::shared_ptr<ByteSource> generate(std::uint64_t seed) const override {
    if (size_->count % block_->count != 0) size_.reject(not_whole(size_->count));
    return std::make_shared<GeneratedSource>(size_->count, 512, [seed](auto index, auto bytes) {
      Random random(seed, index);
      for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.next());
    });
  }

  void check(const ByteSource& source) const override {
    if (source.size() % block_->count != 0)
      throw InputError(fmt::format("{}: its {}", (*path_).text, not_whole(source.size())));
  }

  Param<Bytes> block_{*this, "block", 8_B, "What the file's size must be a multiple of", {}, {{1_B, 1_GiB}}};
  Param<Bytes> size_{*this, "size", 1_MiB, "Size of the generated file", {}, {{0_B, 64_GiB}}};
};

class HexInput final : public FileWorkload {
 public:
  using FileWorkload::FileWorkload;

  void prepare(Stage& stage) override {
    File file;
    file.append(memory_source(parse()));
    for (Volume* volume : volumes(stage)) volume->add(file_name(), file);
  }

 private:
  std::vector<std::uint8_t> parse() const {
    std::string digits = lower_case(trim(*text_));
    if (digits.starts_with("0x")) digits.erase(0, 2);
    if (digits.size() % 2 != 0 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
      text_.reject(fmt::format("'{}' is not hex with two digits for each byte", *text_));
    std::vector<std::uint8_t> bytes(digits.size() / 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = std::stoul(digits.substr(2 * i, 2), nullptr, 16);
    if (bytes.size() < *least_ || bytes.size() > *most_) {
      text_.reject(fmt::format("it has {} bytes, but must have {}{}", bytes.size(), *least_,
                               *least_ == *most_ ? "" : fmt::format(" to {}", *most_)));
    }
    return bytes;
  }

  Param<std::string> text_{*this, "bytes", "", "Two hex digits for each"};
  Param<std::uint32_t> least_{*this, "least", 0, "The fewest bytes that are allowed"};
  Param<std::uint32_t> most_{*this, "most", 4096, "The most"};
};

const Registration<BlocksInput> kBlocksInput{"blocks", "A user's file of whole blocks, or random bytes"};
const Registration<HexInput> kHexInput{"hex", "Puts bytes that are typed in hex on a disk"};

}  // namespace
}  // namespace weir
