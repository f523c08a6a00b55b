#include <array>
#include <utility>

#include "base/random.hpp"
#include "workloads/generated_source.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

// Common words come first, and are drawn more often.
constexpr std::array kWords{
    "the",    "of",     "and",     "a",      "to",     "in",      "was",    "that",    "it",     "with",   "for",
    "on",     "by",     "at",      "from",   "they",   "had",     "not",    "but",     "were",   "water",  "river",
    "over",   "when",   "there",   "down",   "into",   "after",   "stone",  "little",  "before", "under",  "morning",
    "bridge", "mill",   "through", "bank",   "again",  "field",   "came",   "stood",   "long",   "big",    "red",
    "bear",   "forest", "winter",  "across", "slowly", "village", "keeper", "current", "salmon", "timber", "evening",
    "gate",   "flood",  "quiet",   "heron",  "meadow", "walked",  "found",  "against", "beyond"};

// Lines of English-like words. A phrase is planted on a chosen number of them, spread evenly.
class TextInput final : public InputWorkload {
 public:
  using InputWorkload::InputWorkload;

 private:
  static constexpr std::uint64_t kBlockBytes = 3001;  // a prime, so that lines do not end where packets do

  std::shared_ptr<ByteSource> generate(std::uint64_t seed) const override {
    const std::uint64_t blocks = size_->count / kBlockBytes;
    const std::uint64_t planted = std::min<std::uint64_t>(*occurrences_, blocks);
    return std::make_shared<GeneratedSource>(size_->count, kBlockBytes, [=, this](std::uint64_t index, auto block) {
      Random random(seed, index);
      const bool plant = index < blocks && (index + 1) * planted / blocks != index * planted / blocks;
      const std::string text = lines(random, plant);
      std::copy_n(text.begin(), block.size(), block.begin());
      block.back() = '\n';
    });
  }

  std::string lines(Random& random, bool plant) const {
    constexpr std::size_t kLineBytes = 66;
    const std::size_t phrase_at = random.below(kBlockBytes / 2);
    std::string text;
    for (std::size_t line = 0; text.size() < kBlockBytes;) {
      std::string word = kWords[random.below(random.below(kWords.size()) + 1)];
      if (text.empty() || text[text.size() - 2] == '.') word[0] = static_cast<char>(word[0] - 'a' + 'A');
      if (text.size() >= phrase_at && std::exchange(plant, false)) word += " " + *phrase_;
      text += word + (random.below(12) == 0 ? "." : "");
      text += text.size() - line >= kLineBytes ? '\n' : ' ';
      if (text.back() == '\n') line = text.size();
    }
    return text;
  }

  Param<Bytes> size_{*this, "size", Bytes{1'146'880}, "Size of the generated text", kPaper, {{0_B, 64_GiB}}};
  Param<std::string> phrase_{*this, "phrase", "Big Red Bear", "What to plant in it", kPaper};
  Param<std::uint32_t> occurrences_{*this, "occurrences", 16, "Lines with the phrase; at most one in 3 KB", kPaper};
};

const Registration<TextInput> kTextInput{"text", "A user's file, or generated text with a phrase planted in it"};

}  // namespace
}  // namespace weir
