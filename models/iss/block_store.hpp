#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "iss/engine.hpp"
#include "iss/jump_table.hpp"

namespace weir::iss {

// The blocks, and their translations, of all harts with the same rules. Nothing in it is changed or freed: a full
// store is replaced by a fresh one, and lives on until the last hart has moved over.
class BlockStore {
 public:
  // The store that is in use for these rules, unless it is full.
  static std::shared_ptr<BlockStore> shared(const BlockRules& rules);

  explicit BlockStore(BlockRules rules);

  // Makes it an empty table for this store's blocks.
  void adopt(JumpTable& jumps) const { jumps.reset(numbers_, engine_->vacant()); }
  // The block's entry in it, or null.
  const void* linked(const JumpTable& jumps, BlockKey key) { return jumps.at(numbers_.hint(key)); }
  uint32_t number_of(BlockKey key) { return numbers_.hint(key); }
  // Puts in it the block that `code` starts with.
  const Block& link(JumpTable& jumps, BlockKey key, std::span<const std::byte> code, const PipelineTiming& pipeline);
  bool full() const { return ops_ >= rules_.capacity || engine_->full(); }
  Engine& engine() { return *engine_; }

 private:
  struct Version {
    Block block;
    const void* entry;
    const Version* older;  // With the same key and other code.
  };

  const Version& version_for(const Version*& newest, BlockKey key, std::span<const std::byte> code,
                             const PipelineTiming& pipeline);

  BlockRules rules_;
  BlockNumbers numbers_;
  std::unique_ptr<Engine> engine_;
  std::deque<Version> versions_;
  std::vector<const Version*> newest_;  // By number.
  size_t ops_ = 0;
};

}  // namespace weir::iss
