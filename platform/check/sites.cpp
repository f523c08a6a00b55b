#include "check/sites.hpp"

namespace weir::check {

Site Sites::find(Site caller, std::uint64_t pc) {
  constexpr std::size_t kMostSites = 1 << kBits;
  if (const auto known = numbers_.find({caller, pc}); known != numbers_.end()) return known->second;
  Site site = caller;
  while (site != kNone && pc_of(site) != pc) site = caller_of(site);
  if (site == kNone) {
    if (caller != kNone && sites_.size() >= kMostSites / 2) return find(kNone, pc);
    if (sites_.size() == kMostSites) return kNone;
    site = sites_.size();
    sites_.push_back({caller, pc});
  }
  return numbers_[{caller, pc}] = site;
}

std::vector<std::uint64_t> Sites::calls_of(Site site) const {
  std::vector<std::uint64_t> calls;
  for (; site != kNone; site = caller_of(site)) calls.push_back(pc_of(site));
  return calls;
}

}  // namespace weir::check
