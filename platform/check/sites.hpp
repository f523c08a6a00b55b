#pragma once

#include <unordered_map>
#include <vector>

#include "iss/probes.hpp"

namespace weir::check {

// The number of a PC together with the calls that led to it. Sites are shared by all memories.
using Site = std::uint32_t;

class Sites {
 public:
  static constexpr Site kNone = 0;
  static constexpr unsigned kBits = 20;

  // The turns of a recursion share their sites. When there are too many, new ones lose their callers.
  Site find(Site caller, std::uint64_t pc);
  Site find(Site caller, const iss::Probe& probe) {
    if (probe.memo[1] == kNone || probe.memo[0] != caller) probe.memo = {caller, find(caller, probe.pc)};
    return probe.memo[1];
  }

  std::uint64_t pc_of(Site site) const { return sites_[site].pc; }
  Site caller_of(Site site) const { return sites_[site].caller; }
  // Innermost first.
  std::vector<std::uint64_t> calls_of(Site site) const;

 private:
  struct Entry {
    Site caller;
    std::uint64_t pc;

    bool operator==(const Entry&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Entry& entry) const noexcept {
      return entry.pc * 31 + std::size_t{entry.caller} * 1'000'003;
    }
  };

  std::vector<Entry> sites_{{kNone, 0}};
  std::unordered_map<Entry, Site, Hash> numbers_;
};

}  // namespace weir::check
