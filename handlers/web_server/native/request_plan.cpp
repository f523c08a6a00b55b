#include "web_server/native/request_plan.hpp"

#include <cmath>

namespace weir {

RequestPlan::RequestPlan(const Site& site, double miss_rate, std::uint64_t hot_bytes, Random random)
    : miss_rate_(miss_rate), random_(random) {
  constexpr std::uint64_t kLeastFootprint = 16 << 10;  // a cache holds whole blocks
  std::vector<const SiteEntry*> files;
  for (const SiteEntry& entry : site.entries) {
    if (!entry.data) continue;
    files.push_back(&entry);
    std::swap(files.back(), files[random_.below(files.size())]);
  }
  for (const SiteEntry* file : files) {
    const std::uint64_t footprint = std::max(file->data->size(), kLeastFootprint);
    const bool is_hot = miss_rate < 1 && footprint <= hot_bytes;
    if (is_hot) hot_bytes -= footprint;
    (is_hot ? hot_ : cold_).push_back(file);
  }
}

bool RequestPlan::next_is_cold() {
  if (hot_.empty() || cold_.empty()) return hot_.empty();
  const std::uint64_t left_in_run = kRun - requests_ % kRun;
  const std::uint64_t due = std::llround(static_cast<double>(requests_ + left_in_run) * miss_rate_);
  ++requests_;
  return cold_requests_ + random_.below(left_in_run) < due;
}

const SiteEntry& RequestPlan::next() {
  return next_is_cold() ? *cold_[cold_requests_++ % cold_.size()] : *hot_[random_.below(hot_.size())];
}

}  // namespace weir
