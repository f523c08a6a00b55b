#pragma once

#include "base/random.hpp"
#include "web_server/native/site.hpp"

namespace weir {

// Which file to ask for next. The hot files are meant to stay in the server's cache. The cold ones come round in a
// shuffled order, so each misses if together they are more than the cache holds.
class RequestPlan {
 public:
  // The site has at least one file.
  RequestPlan(const Site& site, double miss_rate, std::uint64_t hot_bytes, Random random);

  const std::vector<const SiteEntry*>& hot_files() const { return hot_; }
  const SiteEntry& next();

 private:
  // Each run of this many requests has its share of cold ones, in random places.
  static constexpr std::uint64_t kRun = 50;

  bool next_is_cold();

  double miss_rate_;
  Random random_;
  std::vector<const SiteEntry*> hot_;
  std::vector<const SiteEntry*> cold_;
  std::uint64_t requests_ = 0;
  std::uint64_t cold_requests_ = 0;
};

}  // namespace weir
