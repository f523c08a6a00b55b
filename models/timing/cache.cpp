#include "timing/cache.hpp"

#include "base/registry.hpp"
#include "iss/fast_tables.hpp"
#include "timing/checked_access.hpp"

namespace weir {
namespace {

class NoCache final : public Cache {
 public:
  using Cache::Cache;

  Reply access(Request request, Cycles now) override { return ask_level(next(), request, now); }
  Level& entry() override { return next(); }
  iss::SkipRule skip_rule() const override { return {.sets = 0}; }
};

class IdealCache final : public Cache {
 public:
  using Cache::Cache;

  Reply access(Request /*request*/, Cycles now) override { return {now, now}; }
  iss::SkipRule skip_rule() const override { return {.sets = iss::LineTable::kSlots, .is_free = true}; }
};

const Registration<NoCache> kNoCache{"none", "Every access goes to the next level"};
const Registration<IdealCache> kIdealCache{"ideal", "Every access hits, at no cost"};

}  // namespace
}  // namespace weir
