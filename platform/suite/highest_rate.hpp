#pragma once

#include <functional>

#include "suite/suite.hpp"
#include "suite/verdict.hpp"

namespace weir {

// The highest rate at which a case's feed loses nothing, which RFC 2544 calls the throughput.
struct HighestRate {
  // The case as it runs at this rate, on a switch that drops what it has no room for.
  Case apply_to(Case one) const;
  // Adds the rate to the metrics of that run, and says it.
  void report(RunResult& result, Verdict& verdict) const;

  std::uint64_t bytes_per_s;
  double bytes_per_message = 0;
  std::uint64_t messages = 0;  // of the longest feed that was tried at about this rate
  bool is_line_rate = false;
};

// `run` runs a variant of the case, and throws unless that ends well. This throws an InputError if there is no such
// rate.
HighestRate find_highest_rate(const Case& one, const std::function<RunResult(const Case&)>& run);

}  // namespace weir
