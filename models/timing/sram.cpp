#include <bit>
#include <deque>
#include <vector>

#include "base/registry.hpp"
#include "timing/memory_model.hpp"

namespace weir {
namespace {

// Which cycles of a bank are taken, a bit for each. Cores are not in step, so a request may come after a later one and
// use an earlier cycle. Those more than kRemembered before the latest request count as free.
class BankCycles {
 public:
  // Takes the first free cycle from `earliest` on, for a transfer that began to wait at `asked`.
  Cycles take(Cycles earliest, Cycles asked) {
    if (earliest < first_) return earliest;
    forget_before(asked - std::min(asked, kRemembered));
    std::uint64_t wanted = ~std::uint64_t{0} << earliest % 64;
    for (std::size_t index = (earliest - first_) / 64;; ++index, wanted = ~std::uint64_t{0}) {
      if (index >= taken_.size()) taken_.resize(index + 1);
      const std::uint64_t free = wanted & ~taken_[index];
      if (free == 0) continue;
      taken_[index] |= free & -free;
      return first_ + 64 * index + std::countr_zero(free);
    }
  }

 private:
  static constexpr Cycles kRemembered = 1 << 15;

  void forget_before(Cycles cycle) {
    for (; first_ + 64 <= cycle && !taken_.empty(); first_ += 64) taken_.pop_front();
    first_ = std::max(first_, cycle / 64 * 64);
  }

  std::deque<std::uint64_t> taken_;
  Cycles first_ = 0;
};

// Each bank starts on one word a cycle, and answers a latency later. Consecutive words lie in consecutive banks, and a
// transfer moves at most one word a cycle. Of two requests for a cycle, the one that is simulated first has it.
class PipelinedSram final : public MemoryModel {
 public:
  using MemoryModel::MemoryModel;

  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override {
    const Cycles asked = clock_.cycles_covering(when);
    const std::uint64_t first_word = offset / width_->count;
    const std::uint64_t words = (offset + bytes - 1) / width_->count - first_word + 1;
    const Cycles first = bank_of(first_word).take(asked, asked);
    Cycles last = first;
    for (std::uint64_t word = 1; word < words; ++word) last = bank_of(first_word + word).take(last + 1, asked);

    (is_write ? written_ : read_) += bytes;
    words_ += words;
    waited_ += last + 1 - words - asked;
    const Picos accepted = clock_.time_of(first);
    return {accepted, accepted + *latency_, clock_.time_of(last) + *latency_};
  }

 private:
  BankCycles& bank_of(std::uint64_t word) { return banks_[word % banks_.size()]; }

  static constexpr Origin kOnChip = assumed("on the chip of a 500 MHz core");

  Param<Frequency> frequency_{*this,   "clock",           500_MHz, "Words that a bank starts on in a second",
                              kOnChip, {{1_kHz, 100_GHz}}};
  Param<Picos> latency_{*this, "latency", 4ns, "From the start of a word's cycle to its data", kOnChip, {{0ns, 1ms}}};
  Param<Bytes> width_{*this, "width", 8_B, "Size of a word", kOnChip, {{1_B, 4_KiB}}};
  Param<std::uint32_t> bank_count_{*this, "banks", 1, "Words that can start in one cycle", kOnChip, {{1, 256}}};

  Counter read_{*this, "read_bytes", "Data read by cores and devices"};
  Counter written_{*this, "written_bytes", "Data written by cores and devices"};
  Counter words_{*this, "words", "Words moved, each in one cycle of a bank"};
  Counter busy_{*this, "busy_ps", "Time that a bank was taken, as a mean over the banks",
                [this] { return clock_.time_of(words_.value() / banks_.size()).count(); }};
  Counter waited_{*this, "wait_cycles", "The SRAM's cycles that accesses lost to a busy bank"};

  const Clock clock_{*frequency_};
  std::vector<BankCycles> banks_ = std::vector<BankCycles>(*bank_count_);
};

const Registration<PipelinedSram> kPipelinedSram{"sram", "Pipelined banks, each taking one word a cycle"};

}  // namespace
}  // namespace weir
