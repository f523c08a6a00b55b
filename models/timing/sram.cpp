#include <vector>

#include "base/registry.hpp"
#include "timing/bank_cycles.hpp"
#include "timing/memory_model.hpp"

namespace weir {
namespace {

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
    return {accepted, clock_.time_of(first + *stages_) + *latency_, clock_.time_of(last + *stages_) + *latency_};
  }

 private:
  BankCycles& bank_of(std::uint64_t word) { return banks_[word % banks_.size()]; }

  static constexpr Origin kOnChip = assumed("on the chip of a 500 MHz core");

  Param<Frequency> frequency_{*this,   "clock",           500_MHz, "Words that a bank starts on in a second",
                              kOnChip, {{1_kHz, 100_GHz}}};
  Param<Picos> latency_{*this, "latency", 4ns, "From the start of a word's cycle to its data", kOnChip, {{0ns, 1ms}}};
  Param<std::uint32_t> stages_{*this, "stages", 0, "Cycles of its clock that add to the latency", kOnChip, {{0, 1000}}};
  Param<Bytes> width_{*this, "width", 8_B, "Size of a word", kOnChip, {{1_B, 4_KiB}}};
  Param<std::uint32_t> bank_count_{*this, "banks", 1, "Words that can start in one cycle", kOnChip, {{1, 256}}};

  Counter read_{*this, "read_bytes", "Data read by cores and devices"};
  Counter written_{*this, "written_bytes", "Data written by cores and devices"};
  Counter words_{*this, "words", "Words moved, each in one cycle of a bank"};
  Counter busy_{*this, "busy_ps", "Time that a bank was taken, as a mean over the banks",
                [this] { return clock_.time_of(words_.value() / banks_.size()).count(); }};
  Counter bank_busy_{*this, "bank_busy_ps", "Time that the busiest bank was taken", [this] {
                       return clock_.time_of(std::ranges::max_element(banks_, {}, &BankCycles::total)->total()).count();
                     }};
  Counter waited_{*this, "wait_cycles", "The SRAM's cycles that accesses lost to a busy bank"};

  const Clock clock_{*frequency_};
  std::vector<BankCycles> banks_ = std::vector<BankCycles>(*bank_count_);
};

const Registration<PipelinedSram> kPipelinedSram{"sram", "Pipelined banks, each taking one word a cycle"};

}  // namespace
}  // namespace weir
