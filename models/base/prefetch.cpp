#include "base/prefetch.hpp"

#include <algorithm>

#include "base/component.hpp"

namespace weir {

void HotLines::add_bytes(const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t at = first & -kHostLineBytes; at < first + bytes; at += kHostLineBytes) {
    const auto* line = reinterpret_cast<const void*>(at);  // NOLINT(performance-no-int-to-ptr)
    const auto place = std::ranges::lower_bound(lines_, line);
    if (place == lines_.end() || *place != line) lines_.insert(place, line);
  }
}

void HotLines::add_block(const Component& block) {
  block.for_each([this](const Component& part) { part.list_hot_lines(*this); });
}

void HotLines::list() {
  lines_.clear();
  if (list_) list_(*this);
}

}  // namespace weir
