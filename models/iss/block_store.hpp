#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "iss/engine.hpp"

namespace weir::iss {

// The blocks, and their translations, of all harts with the same rules. Nothing in it is changed or freed: a full
// store is replaced by a fresh one, and lives on until the last hart has moved over.
class BlockStore {
 public:
  static constexpr size_t kFirstCapacity = 1 << 19;  // In ops.
  static constexpr size_t kLargestCapacity = 1 << 22;

  // The store that is in use for these rules, unless it is full. A new one is larger than the one that was
  // `outgrown`, if any, so that a large program is not translated again on every pass.
  static std::shared_ptr<BlockStore> shared(const BlockRules& rules, const BlockStore* outgrown);

  BlockStore(BlockRules rules, size_t capacity);

  // The engine's entry for the block that `code` starts with.
  const void* entry(BlockKey key, std::span<const std::byte> code, const PipelineTiming& pipeline);
  bool full() const { return ops_ >= capacity_; }
  Engine& engine() { return *engine_; }

 private:
  struct Version {
    Block block;
    const void* entry;
    const Version* older;  // With the same key and other code.
  };

  BlockRules rules_;
  size_t capacity_;
  std::unique_ptr<Engine> engine_;
  std::deque<Version> versions_;
  std::unordered_map<BlockKey, const Version*> newest_;
  size_t ops_ = 0;
};

}  // namespace weir::iss
