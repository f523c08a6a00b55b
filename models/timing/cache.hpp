#pragma once

#include "base/component.hpp"
#include "iss/timing.hpp"
#include "timing/level.hpp"

namespace weir {

// Holds tags only: the data is always in RAM. A model gives Level::access() and skip_rule(), and asks next() for what
// it lacks.
class Cache : public Level, public Component {
 public:
  static constexpr const char* kKind = "cache";
  using Component::Component;

  // A first-level cache is also told how many accesses its core has made.
  void connect(Level& next, AccessCount accesses = {}) {
    next_ = &next;
    accesses_ = std::move(accesses);
  }

  // What the level above should call, which for a cache that only passes requests on is not itself.
  virtual Level& entry() { return *this; }
  // Gives it `sim.seed`, before the first access.
  virtual void seed(std::uint64_t /*seed*/) {}
  // These three matter in a first-level cache only. A rule of `{}` is always right, and the slowest.
  virtual iss::SkipRule skip_rule() const = 0;
  virtual void touch(iss::Address /*line*/) {}
  virtual Cycles misaligned_cycles() const { return 0; }
  // Forgets the lines without writing them back.
  virtual void invalidate(iss::AddressRange /*range*/) {}

 protected:
  Level& next() const { return *next_; }
  std::uint64_t accesses_or(std::uint64_t seen) const { return accesses_ ? accesses_() : seen; }

 private:
  Level* next_ = nullptr;
  AccessCount accesses_;
};

}  // namespace weir
