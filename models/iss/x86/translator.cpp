#include "iss/x86/translator.hpp"

#include <stdexcept>

#ifdef __x86_64__

#include <deque>
#include <memory_resource>
#include <sys/mman.h>
#include <sys/resource.h>

#include "iss/hart.hpp"
#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

// Address space for code and then data, which is committed only as it is filled.
class CodeSpace {
 public:
  CodeSpace(size_t code_bytes, size_t data_bytes)
      : bytes_(code_bytes + data_bytes),
        start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                    -1, 0)) {
    if (start_ == MAP_FAILED)
      throw std::runtime_error("cannot map memory for translated code; try sim.engine=interpreter");
    // A kernel's code lies on more small pages than the processor's TLB holds. Most programs never get this far.
    madvise(static_cast<std::byte*>(start_) + kBytesInSmallPages, code_bytes - kBytesInSmallPages, MADV_HUGEPAGE);
  }
  CodeSpace(const CodeSpace&) = delete;
  CodeSpace& operator=(const CodeSpace&) = delete;
  ~CodeSpace() { munmap(start_, bytes_); }

  void* start() const { return start_; }

 private:
  static constexpr size_t kBytesInSmallPages = 2 << 20;

  size_t bytes_;
  void* start_;
};

class Translator final : public Engine {
 public:
  explicit Translator(BlockRules rules)
      : rules_(std::move(rules)),
        code_bytes_(code_bytes_for(rules_.capacity)),
        ops_left_(code_bytes_ / kBytesPerOp),
        space_(code_bytes_, ops_left_ * kCountBytesPerOp),
        counts_(static_cast<std::byte*>(space_.start()) + code_bytes_, ops_left_ * kCountBytesPerOp,
                std::pmr::null_memory_resource()),
        assembler_(space_.start(), code_bytes_, {interpret_step, run_cold, grow_log, heat, this}) {}

  const void* prepare(const Block& block, BlockNumbers& numbers) override {
    Translation& translation = translations_.emplace_back(Translation{block, numbers, rules_.warm_up.cold_runs});
    return translation.cold_runs_left == 0 ? translate(translation) : assembler_.emit_cold_entry(translation);
  }
  const void* latest(const void* entry) const override {
    const void* translated = Assembler::translation_at(entry).entry;
    return translated != nullptr ? translated : entry;
  }
  const Block& block_at(const void* entry) const override { return Assembler::translation_at(entry).block; }
  bool full() const override {
    return ops_left_ < kMostOpsOfBlock || assembler_.getSize() + kMostBytesOfBlock > code_bytes_;
  }
  const void* vacant() const override { return assembler_.leave; }

  void run(Hart& hart) override {
    assembler_.enter(&hart.state, &hart);
    hart.state.throw_if_failed();
  }

 private:
  static constexpr size_t kBytesPerOp = 384;  // Only stores take more.
  static constexpr size_t kCountBytesPerOp = 16;
  static constexpr size_t kMostBytesOfBlock = 1 << 18;
  static constexpr size_t kMostOpsOfBlock = 1 << 10;
  static constexpr size_t kLeastBytes = 4 << 20;

  // `ulimit -v` counts even what is only reserved, and a system has a translator for each kind of core.
  static size_t code_bytes_for(size_t capacity) {
    constexpr uint64_t kBytesUnderAnyLimit = 120 << 20;
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    const size_t most = std::min<uint64_t>(capacity * kBytesPerOp, std::max(limit.rlim_cur / 32, kBytesUnderAnyLimit));
    return std::max(most, kLeastBytes) & -kLeastBytes;
  }

  const void* translate(Translation& translation) {
    const size_t ops = translation.block.ops.size();
    std::pmr::polymorphic_allocator<> counts(&counts_);
    const Translation::Heat heat{static_cast<int32_t>(rules_.warm_up.careful_runs), false};
    translation.heat = counts.new_object<Translation::Heat>(heat);
    translation.detours = {counts.allocate_object<Translation::Detours>(ops), ops};
    std::ranges::uninitialized_value_construct(translation.detours);
    ops_left_ -= ops;
    BlockEmitter(assembler_, rules_, translation).emit();
    return translation.entry;
  }

  // Each hart comes here once more after the block has been translated, since its table may lack room for the blocks
  // that the translation names.
  static void run_cold(Hart& hart, void* context, Translation& translation) noexcept {
    auto& self = *static_cast<Translator*>(context);
    const Block& block = translation.block;
    hart.state.pc = block.pc();
    try {
      if (translation.cold_runs_left != 0) {
        --translation.cold_runs_left;
        for (Next op = block.ops.data(); op != nullptr;) op = op->run(hart, op);
      } else if (translation.entry != nullptr) {
        hart.relink(block.key, translation.entry);
      } else {
        hart.relink(block.key, self.full() ? self.vacant() : self.translate(translation));
      }
    } catch (...) {
      hart.state.fail();
    }
  }

  static Next interpret_step(Hart& hart, const Op* op) noexcept {
    try {
      if (!hart.state.error) return op->run(hart, op);
    } catch (...) {
      hart.state.fail();
    }
    return nullptr;
  }

  static void grow_log(Hart& hart, void* /*context*/, void* /*argument*/) noexcept { hart.state.tables.undo.grow(); }

  static void heat(Hart& hart, void* context, void* argument) noexcept {
    auto& self = *static_cast<Translator*>(context);
    auto& translation = *static_cast<Translation*>(argument);
    translation.heat->runs_left = INT32_MAX;
    if (self.full()) return;
    try {
      BlockEmitter(self.assembler_, self.rules_, translation).emit();
    } catch (...) {
      hart.state.fail();
    }
  }

  BlockRules rules_;
  size_t code_bytes_;
  size_t ops_left_;
  CodeSpace space_;
  // Near the code, but in other pages: a store to one with code in it would empty the processor's pipeline.
  std::pmr::monotonic_buffer_resource counts_;
  std::deque<Translation> translations_;
  Assembler assembler_;
};

}  // namespace

std::unique_ptr<Engine> make_translator(const BlockRules& rules) { return std::make_unique<Translator>(rules); }

}  // namespace weir::iss::x86

#else

std::unique_ptr<weir::iss::Engine> weir::iss::x86::make_translator(const BlockRules&) {
  throw std::runtime_error("the translator needs an x86-64 host; use sim.engine=interpreter");
}

#endif
