#pragma once

#include <cstddef>
#include <cstdint>

#include "base/component.hpp"

namespace weir {

// Which line a set-associative cache gives up. The cache fills empty ways by itself.
class Replacement : public Component {
 public:
  static constexpr const char* kKind = "replacement";
  using Component::Component;

  // Both are called before the first access: the cache's shape, and then `sim.seed`.
  virtual void prepare(std::size_t sets, unsigned ways) = 0;
  virtual void seed(std::uint64_t /*seed*/) {}

  // A hit, or with `is_new` the miss that has just filled that way.
  virtual void use(std::size_t /*set*/, unsigned /*way*/, bool /*is_new*/) {}
  // The way to replace in a full set.
  virtual unsigned victim(std::size_t set) = 0;

  // True if another hit on the line that a set used last changes nothing. Cores then skip such hits, and run faster.
  virtual bool ignores_repeats() const { return false; }
  // True if no hit changes anything. Cores then skip nearly all.
  virtual bool ignores_hits() const { return false; }
  // For LRU alone: in place of calling use(), the cache moves each line that is used to way 0.
  virtual bool sorts_by_use() const { return false; }
};

}  // namespace weir
