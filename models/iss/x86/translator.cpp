#include "iss/x86/translator.hpp"

#include <stdexcept>

#ifdef __x86_64__

#include <deque>
#include <memory_resource>
#include <sys/mman.h>

#include "iss/hart.hpp"
#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

// Address space for code, which is committed only as it is filled.
class CodeSpace {
 public:
  explicit CodeSpace(size_t bytes)
      : bytes_(bytes),
        start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                    0)) {
    if (start_ == MAP_FAILED)
      throw std::runtime_error("cannot map memory for translated code; try sim.engine=interpreter");
  }
  CodeSpace(const CodeSpace&) = delete;
  CodeSpace& operator=(const CodeSpace&) = delete;
  ~CodeSpace() { munmap(start_, bytes_); }

  void* start() const { return start_; }

 private:
  size_t bytes_;
  void* start_;
};

class Translator final : public Engine {
 public:
  Translator(BlockRules rules, size_t capacity_in_ops)
      : rules_(std::move(rules)),
        space_(capacity_in_ops * (kBytesPerOp + kCountBytesPerOp)),
        code_bytes_(capacity_in_ops * kBytesPerOp),
        counts_(static_cast<std::byte*>(space_.start()) + code_bytes_, capacity_in_ops * kCountBytesPerOp,
                std::pmr::null_memory_resource()),
        assembler_(space_.start(), code_bytes_, {interpret_step, grow_log, heat, this}) {}

  const void* prepare(const Block& block, BlockNumbers& numbers) override {
    std::pmr::polymorphic_allocator<> counts(&counts_);
    auto* heat =
        counts.new_object<Translation::Heat>(Translation::Heat{static_cast<int32_t>(rules_.runs_to_heat), false});
    const std::span detours(counts.allocate_object<Translation::Detours>(block.ops.size()), block.ops.size());
    std::ranges::uninitialized_value_construct(detours);
    Translation& translation = translations_.emplace_back(Translation{block, numbers, *heat, detours});
    BlockEmitter(assembler_, rules_, translation).emit();
    return translation.entry;
  }
  const void* latest(const void* entry) const override { return translation_at(entry).entry; }
  const Block& block_at(const void* entry) const override { return translation_at(entry).block; }
  bool full() const override { return assembler_.getSize() + kMostBytesOfBlock > code_bytes_; }
  const void* vacant() const override { return assembler_.leave; }

  void run(Hart& hart) override {
    assembler_.enter(&hart.state, &hart);
    hart.state.throw_if_failed();
  }

 private:
  static constexpr size_t kBytesPerOp = 384;  // Only stores take more.
  static constexpr size_t kCountBytesPerOp = 16;
  static constexpr size_t kMostBytesOfBlock = 1 << 18;

  static const Translation& translation_at(const void* entry) {
    return *static_cast<const Translation* const*>(entry)[-1];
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

  // Other harts find the hot version through the jump that replaces the countdown.
  static void heat(Hart& hart, void* context, void* argument) noexcept {
    auto& self = *static_cast<Translator*>(context);
    auto& translation = *static_cast<Translation*>(argument);
    translation.heat.runs_left = INT32_MAX;
    if (self.full()) return;
    const void*& linked = hart.state.jumps.slots[translation.numbers.hint(translation.block.key)];
    const bool is_linked = linked == translation.entry;
    try {
      BlockEmitter(self.assembler_, self.rules_, translation).emit();
    } catch (...) {
      hart.state.fail();
    }
    if (is_linked) linked = translation.entry;
  }

  BlockRules rules_;
  CodeSpace space_;
  size_t code_bytes_;
  // Near the code, but in other pages: a store to one with code in it would empty the processor's pipeline.
  std::pmr::monotonic_buffer_resource counts_;
  std::deque<Translation> translations_;
  Assembler assembler_;
};

}  // namespace

std::unique_ptr<Engine> make_translator(const BlockRules& rules, size_t capacity_in_ops) {
  return std::make_unique<Translator>(rules, capacity_in_ops);
}

}  // namespace weir::iss::x86

#else

std::unique_ptr<weir::iss::Engine> weir::iss::x86::make_translator(const BlockRules&, size_t) {
  throw std::runtime_error("the translator needs an x86-64 host; use sim.engine=interpreter");
}

#endif
