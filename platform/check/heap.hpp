#pragma once

#include <functional>

#include "check/actor.hpp"
#include "check/shadow.hpp"

namespace weir::check {

// The blocks that one address space's allocator has given out. Offsets are those of the shadow.
class Heap {
 public:
  struct Block {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t serial = 0;
    Deed allocated = {};
    std::optional<Deed> freed = {};

    std::uint64_t end() const { return offset + bytes; }
  };

  // `word_bytes` is the size of a pointer, and so of the least header that a block has.
  Heap(Shadow& shadow, unsigned word_bytes) : shadow_(shadow), word_bytes_(word_bytes) {}

  void add(std::uint64_t offset, std::uint64_t bytes, Shadow::Flags flags, Deed deed);
  // Its bytes stay as they are, as far as it had them.
  void resize(Block& block, std::uint64_t bytes);
  void free(Block& block, Deed deed);
  // The latest that started there, even if it is freed. Null if there is none.
  Block* at(std::uint64_t offset);
  // The one that an access there was most likely meant for, or null.
  const Block* nearest(std::uint64_t offset) const;

  // What the search for leaks starts from, and how it sees memory.
  struct Roots {
    std::uint64_t first;  // Every written word between these offsets that is in no block is a root.
    std::uint64_t end;
    std::uint64_t to_offset;  // added to an address
    std::function<std::span<const std::uint8_t>(std::uint64_t offset, std::uint64_t bytes)> peek;
    std::vector<std::uint64_t> pointers = {};
  };
  // The blocks that nothing reachable points into, oldest first.
  std::vector<const Block*> leaks(const Roots& roots) const;

 private:
  void fence_in(const Block& block);

  Shadow& shadow_;
  unsigned word_bytes_;
  std::unordered_map<std::uint64_t, Block> blocks_;
  std::uint64_t serials_ = 0;
};

}  // namespace weir::check
