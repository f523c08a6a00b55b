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
  static constexpr size_t kCapacityInOps = 1 << 19;

  // The store that is in use for these rules, unless it is full.
  static std::shared_ptr<BlockStore> shared(const BlockRules& rules);

  explicit BlockStore(BlockRules rules);

  // The engine's entry for the block that `code` starts with.
  const void* entry(BlockKey key, std::span<const std::byte> code, const PipelineTiming& pipeline);
  bool full() const { return ops_ >= kCapacityInOps; }
  Engine& engine() { return *engine_; }

 private:
  struct Version {
    Block block;
    const void* entry;
    const Version* older;  // With the same key and other code.
  };

  BlockRules rules_;
  std::unique_ptr<Engine> engine_;
  std::deque<Version> versions_;
  std::unordered_map<BlockKey, const Version*> newest_;
  size_t ops_ = 0;
};

}  // namespace weir::iss
