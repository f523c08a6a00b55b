#include "check/heap.hpp"

#include <algorithm>
#include <cstring>

#include "base/rounding.hpp"

namespace weir::check {
namespace {

// Marks the blocks that words point into, and then those that their words do.
class Tracing {
 public:
  Tracing(std::vector<const Heap::Block*> live, const Shadow& shadow, const Heap::Roots& roots, unsigned word_bytes)
      : live_(std::move(live)), shadow_(shadow), roots_(roots), word_bytes_(word_bytes) {
    std::ranges::sort(live_, {}, &Heap::Block::offset);
  }

  void follow(std::uint64_t address) {
    const std::uint64_t offset = address + roots_.to_offset;
    if (offset < live_.front()->offset || offset > live_.back()->end()) return;
    const std::size_t index = std::ranges::upper_bound(live_, offset, {}, &Heap::Block::offset) - live_.begin() - 1;
    const Heap::Block& block = *live_[index];
    if (is_reached_[index] || (offset >= block.end() && offset != block.offset)) return;
    is_reached_[index] = true;
    --unreached_;
    to_scan_.push_back(&block);
  }

  void scan_outside_blocks(std::uint64_t first, std::uint64_t end) {
    auto block = std::ranges::upper_bound(live_, first, {}, &Heap::Block::end);
    for (; block != live_.end() && (*block)->offset < end; first = (*block++)->end()) scan(first, (*block)->offset);
    scan(first, end);
  }

  std::vector<const Heap::Block*> finish() {
    while (!to_scan_.empty()) {
      const Heap::Block* block = to_scan_.back();
      to_scan_.pop_back();
      scan(block->offset, block->end());
    }
    std::vector<const Heap::Block*> lost;
    for (std::size_t index = 0; index < live_.size(); ++index) {
      if (!is_reached_[index]) lost.push_back(live_[index]);
    }
    return lost;
  }

 private:
  void scan(std::uint64_t first, std::uint64_t end) {
    constexpr Shadow::Flags kStale = Shadow::kUnwritten | Shadow::kForbidden;
    for (first = round_up(first, word_bytes_); unreached_ != 0 && first + word_bytes_ <= end;) {
      const std::uint64_t bytes = std::min(end - first, Shadow::kPageBytes - first % Shadow::kPageBytes);
      const Shadow::Flags* flags = shadow_.page_at(first);
      if (flags != nullptr && (!Shadow::is_uniform(flags) || (*flags & kStale) == 0)) {
        const std::span<const std::uint8_t> memory = roots_.peek(first, bytes);
        for (std::uint64_t at = 0, word = 0; at + word_bytes_ <= bytes; at += word_bytes_) {
          word_bytes_ == 4 ? std::memcpy(&word, &memory[at], 4) : std::memcpy(&word, &memory[at], 8);
          if ((flags[first % Shadow::kPageBytes + at] & kStale) == 0) follow(word);
        }
      }
      first += bytes;
    }
  }

  std::vector<const Heap::Block*> live_;
  const Shadow& shadow_;
  const Heap::Roots& roots_;
  unsigned word_bytes_;
  std::vector<bool> is_reached_ = std::vector<bool>(live_.size());
  std::size_t unreached_ = live_.size();
  std::vector<const Heap::Block*> to_scan_;
};

}  // namespace

// Blocks lie where they would without the checker, so only their headers and padding are between them.
void Heap::fence_in(const Block& block) {
  shadow_.fill(block.offset - word_bytes_, word_bytes_, Shadow::kGap);
  shadow_.fill(block.end(), round_up(block.end(), word_bytes_) + word_bytes_ - block.end(), Shadow::kGap);
}

void Heap::add(std::uint64_t offset, std::uint64_t bytes, Shadow::Flags flags, Deed deed) {
  shadow_.fill(offset, bytes, flags);
  fence_in(blocks_[offset] = {offset, bytes, ++serials_, std::move(deed)});
}

void Heap::resize(Block& block, std::uint64_t bytes) {
  const std::uint64_t kept = std::min(block.bytes, bytes);
  shadow_.fill(block.offset + kept, std::max(block.bytes, bytes) - kept,
               bytes > kept ? Shadow::kUnwritten : Shadow::kGap);
  block.bytes = bytes;
  fence_in(block);
}

void Heap::free(Block& block, Deed deed) {
  shadow_.fill(block.offset, block.bytes, Shadow::kFreed);
  block.freed = std::move(deed);
}

Heap::Block* Heap::at(std::uint64_t offset) {
  const auto found = blocks_.find(offset);
  return found != blocks_.end() ? &found->second : nullptr;
}

const Heap::Block* Heap::nearest(std::uint64_t offset) const {
  const bool is_freed = (shadow_.at(offset) & Shadow::kFreed) != 0;
  // Running off the end is the likelier mistake, so that wins a tie.
  const auto rank = [&](const Block& block) {
    const std::uint64_t distance = offset < block.offset   ? 2 * (block.offset - offset)
                                   : offset >= block.end() ? 2 * (offset - block.end()) + 1
                                                           : 0;
    return std::tuple(block.freed.has_value() != is_freed, distance, ~block.serial);
  };
  const Block* best = nullptr;
  for (const auto& [start, block] : blocks_) {
    if (best == nullptr || rank(block) < rank(*best)) best = &block;
  }
  return best;
}

std::vector<const Heap::Block*> Heap::leaks(const Roots& roots) const {
  std::vector<const Block*> live;
  for (const auto& [start, block] : blocks_) {
    if (!block.freed) live.push_back(&block);
  }
  if (live.empty()) return {};
  Tracing tracing(std::move(live), shadow_, roots, word_bytes_);
  for (const std::uint64_t pointer : roots.pointers) tracing.follow(pointer);
  for (const std::uint64_t page : shadow_.used_pages())
    tracing.scan_outside_blocks(std::max(page, roots.first), std::min(page + Shadow::kPageBytes, roots.end));
  std::vector<const Block*> lost = tracing.finish();
  std::ranges::sort(lost, {}, &Block::serial);
  return lost;
}

}  // namespace weir::check
