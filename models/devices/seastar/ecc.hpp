#pragma once

#include <map>

#include "base/random.hpp"
#include "base/ring.hpp"
#include "memory/ram.hpp"

namespace weir::seastar {

// A word of memory under an extended Hamming code, which corrects one wrong bit of its 72 and detects two.
struct CodeWord {
  enum class Verdict { clean, corrected, uncorrectable };
  static constexpr unsigned kBits = 72;

  explicit CodeWord(std::uint64_t value);
  void flip(unsigned bit);
  Verdict decode();

  std::uint64_t data;
  std::uint8_t check = 0;
};

// Seeded upsets in scratch memory, and the scrubber that sweeps it. A read corrects one wrong bit on the fly, so such
// an upset is kept here, beside the memory, until the scrubber repairs it or its word is given a new value. A second
// one in that word reaches the memory, and is reported at once.
class Ecc final : public Device {
 public:
  Ecc(const sc_module_name& name, const Config& config, Ram& memory, std::function<void()> reported);

  // `bit` counts the word's data and then its check bits.
  void upset(std::uint32_t offset, unsigned bit);

  bool has_report() const { return !reports_.empty(); }
  std::uint32_t take_report();
  void clear();

 private:
  struct Damage {
    std::uint64_t value;  // that was written
    CodeWord stored;
  };

  void start_of_simulation() override;
  void schedule_upset();
  std::uint32_t random_word();
  std::uint64_t value_at(std::uint32_t offset) const;
  Picos next_visit(std::uint32_t offset) const;
  void scrub();
  void report(std::uint32_t word);

  // clang-format off
  Param<Picos> scrub_period_{*this, "scrub_period", 1ms, "Time for the scrubber to sweep the memory",
                             assumed("a word every ten cycles"), {{1us, 1s}}};
  Param<std::uint32_t> upsets_{*this, "upsets", 0, "Bits that flip during the run, at random places and times"};
  Param<Picos> interval_{*this, "upset_interval", 100us, "Mean time between them", {}, {{1ns, 1s}}};
  Param<Picos> double_at_{*this, "double_upset_at", 0ns, "When two bits of a random word flip; 0 ns is never", {},
                          {{0ns, 24h}}};
  // clang-format on

  Ram& memory_;
  std::function<void()> reported_;
  Random random_{*simulation().options().seed, path()};
  std::uint32_t upsets_left_ = *upsets_;
  std::map<std::uint32_t, Damage> damaged_;  // by offset
  std::uint32_t next_scrubbed_ = 0;
  Ring<std::uint32_t> reports_;
  Timer upset_timer_;
  Timer double_timer_;
  Timer scrub_timer_{*this, [this] { scrub(); }};

  Counter flipped_{*this, "flipped", "Bits that flipped"};
  Counter corrected_{*this, "corrected", "Words that the scrubber repaired"};
  Counter uncorrectable_{*this, "uncorrectable", "Words with two wrong bits"};
};

}  // namespace weir::seastar
