#pragma once

#include "base/param.hpp"
#include "base/random.hpp"
#include "kernel/device.hpp"
#include "net/packet.hpp"

namespace weir {

// Where each of a source's messages goes, among the nodes that its `to` names. Its parameters are the source's own.
class TrafficPattern {
 public:
  explicit TrafficPattern(Device& source) : source_(source) {}

  // With an empty `to`, the source is its own destination. Throws an InputError.
  void aim(const Param<std::string>& to, const Attachment& network);
  NodeId next();

 private:
  using Targets = std::vector<NodeId>;

  static std::shared_ptr<const Targets> find_targets(const std::string& glob, const Attachment& network);
  std::size_t own_number() const;
  std::size_t permuted(std::size_t number) const;

  Device& source_;
  Choice pattern_{
      source_, "pattern", "uniform", {"uniform", "permutation", "shift", "hotspot"}, "How it picks among `to`"};
  Param<std::uint32_t> shift_{source_, "shift", 1, "For shift: how many nodes further on its destination is"};
  Param<double> hotspot_share_{source_, "hotspot_share", 0.5, "For hotspot: the share that goes to the first",
                               {},      {{0, 1}}};

  std::shared_ptr<const Targets> targets_;
  std::optional<std::size_t> own_place_;  // among the targets
  std::optional<NodeId> only_;
  Random random_{*source_.simulation().options().seed, source_.path() + " pattern"};
};

}  // namespace weir
