#include "system/computer/handlers/handler_stacks.hpp"

#include <algorithm>
#include <cstring>

namespace weir {
namespace {

constexpr std::uint8_t kUnusedStack = 0xa5;
constexpr std::uint32_t kStackAlignment = 16;

}  // namespace

void HandlerStacks::place(std::uint32_t first_address, std::uint32_t bytes_each, std::uint32_t spacing) {
  first_address_ = first_address;
  bytes_each_ = bytes_each;
  spacing_ = spacing;
}

std::span<std::uint8_t> HandlerStacks::stack(std::uint32_t number) const {
  // Not through Ram::load(), which would take these lines out of the caches.
  const std::span<const std::uint8_t> bytes = ram_.peek(bottom_of(number) - WEIR_RAM_BASE, bytes_each_);
  return {const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
}

// Credits the depth to the stack's user, and returns it.
std::uint32_t HandlerStacks::measure(std::uint32_t number) {
  const std::optional<std::uint8_t> user = users_[number];
  if (!user) return bytes_each_;
  std::array<std::uint8_t, kStackAlignment> unused{};
  unused.fill(kUnusedStack);
  std::span<std::uint8_t> rest = stack(number);
  while (!rest.empty() && std::memcmp(rest.data(), unused.data(), unused.size()) == 0)
    rest = rest.subspan(unused.size());
  deepest_[*user] = std::max<std::uint32_t>(deepest_[*user], rest.size());
  return rest.size();
}

void HandlerStacks::prepare(const Invocation& invocation) {
  const std::uint32_t number = invocation.context;
  const std::uint8_t handler = invocation.header.handler;
  if (number >= users_.size()) users_.resize(number + 1);
  if (handler >= deepest_.size()) deepest_.resize(handler + 1);
  if (users_[number] == handler) return;
  std::ranges::fill(stack(number).last(measure(number)), kUnusedStack);
  users_[number] = handler;
}

std::uint32_t HandlerStacks::deepest(std::uint32_t handler) {
  for (std::uint32_t number = 0; number < users_.size(); ++number) {
    if (users_[number] == handler) measure(number);
  }
  return handler < deepest_.size() ? deepest_[handler] : 0;
}

}  // namespace weir
