#include "system/nodes/traffic_pattern.hpp"

#include <fmt/format.h>
#include <map>
#include <numeric>

#include "base/chance.hpp"
#include "base/text.hpp"

namespace weir {

// Thousands of sources may have the same ones.
std::shared_ptr<const TrafficPattern::Targets> TrafficPattern::find_targets(const std::string& glob,
                                                                            const Attachment& network) {
  static std::map<std::pair<const void*, std::string>, std::weak_ptr<const Targets>> known;
  std::weak_ptr<const Targets>& entry = known[{network.names, glob}];
  if (auto shared = entry.lock()) return shared;
  const std::vector<std::string>& names = *network.names;
  auto targets = std::make_shared<Targets>();
  const bool is_name = std::ranges::find(names, glob) != names.end();
  for (std::size_t node = 0; node < names.size(); ++node) {
    if (is_name ? names[node] == glob : glob_matches(glob, names[node])) targets->push_back(node);
  }
  entry = targets;
  return targets;
}

void TrafficPattern::aim(const Param<std::string>& to, const Attachment& network) {
  if (to->empty()) {
    only_ = network.self;
    return;
  }
  if (const auto group = std::ranges::find(network.groups, *to, &MulticastGroup::name); group != network.groups.end()) {
    only_ = group->id;
    return;
  }
  targets_ = find_targets(*to, network);
  const Targets& targets = *targets_;
  if (targets.empty()) to.reject(fmt::format("there is no node '{}'{}", *to, suggest(*to, *network.names)));
  if (const auto own = std::ranges::lower_bound(targets, network.self); own != targets.end() && *own == network.self)
    own_place_ = own - targets.begin();
  if (targets.size() == 1) only_ = targets.front();
  if (*pattern_ == "shift") only_ = targets[(own_number() + *shift_) % targets.size()];
  if (*pattern_ == "permutation") only_ = targets[permuted(own_number() % targets.size())];
}

// Its place among the targets, or else the number that its name ends in.
std::size_t TrafficPattern::own_number() const {
  if (own_place_) return *own_place_;
  const std::string& name = source_.config().name();
  return std::strtoull(name.c_str() + without_index(name).size(), nullptr, 10);
}

// Sattolo's shuffle makes one cycle, so no number stays where it is. All sources draw the same one.
std::size_t TrafficPattern::permuted(std::size_t number) const {
  std::vector<NodeId> order(targets_->size());
  std::iota(order.begin(), order.end(), 0);
  Random random(*source_.simulation().options().seed, "permutation");
  for (std::size_t last = order.size() - 1; last >= std::max<std::size_t>(number, 1); --last)
    std::swap(order[last], order[random.below(last)]);
  return order[number];
}

NodeId TrafficPattern::next() {
  if (only_) return *only_;
  const Targets& targets = *targets_;
  if (*pattern_ == "hotspot" && own_place_ != 0 && uniform_share(random_) <= *hotspot_share_) return targets.front();
  const std::size_t place = random_.below(targets.size() - (own_place_ ? 1 : 0));
  return targets[own_place_ && place >= *own_place_ ? place + 1 : place];
}

}  // namespace weir
