#pragma once

#include "iss/block_numbers.hpp"

namespace weir::iss {

// Runs blocks for any number of harts that have the same BlockRules.
class Engine {
 public:
  virtual ~Engine() = default;

  // What State::jumps holds for this block, which outlives the engine's use of it.
  virtual const void* prepare(const Block& block, BlockNumbers& numbers) = 0;
  // The engine may have found a faster way into that block since.
  virtual const void* latest(const void* entry) const { return entry; }
  virtual const Block& block_at(const void* entry) const = 0;
  // Whether it may have no room for another.
  virtual bool full() const { return false; }
  // What State::jumps holds where there is no block.
  virtual const void* vacant() const = 0;
  // Runs from block to block until the meter's slice ends, or State::jumps lacks the next one.
  virtual void run(Hart& hart) = 0;
};

}  // namespace weir::iss
