#pragma once

#include <vector>

#include "active/invocation.hpp"
#include "memory/ram.hpp"

namespace weir {

// The stacks of a node's invocations, one for each context, and how deep each handler has gone. A stack is filled
// with a pattern, unseen by caches, and searched only when another handler takes it over or the depth is asked for.
class HandlerStacks {
 public:
  explicit HandlerStacks(Ram& ram) : ram_(ram) {}

  void place(std::uint32_t first_address, std::uint32_t bytes_each, std::uint32_t spacing);
  void prepare(const Invocation& invocation);
  std::uint32_t deepest(std::uint32_t handler);

  std::uint32_t bytes_each() const { return bytes_each_; }
  std::uint32_t bottom_of(std::uint32_t number) const { return first_address_ + number * spacing_; }

 private:
  std::span<std::uint8_t> stack(std::uint32_t number) const;
  std::uint32_t measure(std::uint32_t number);

  Ram& ram_;
  std::uint32_t first_address_ = 0;
  std::uint32_t bytes_each_ = 0;
  std::uint32_t spacing_ = 0;
  std::vector<std::optional<std::uint8_t>> users_;  // by number: the handler that has had it since it was filled
  std::vector<std::uint32_t> deepest_;              // by handler
};

}  // namespace weir
