#pragma once

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "debug/options.hpp"

namespace weir {

// The simulated time that --trace-from and --trace-until leave to be traced.
struct TimeWindow {
  explicit TimeWindow(const DebugOptions& options)
      : from(parse("--trace-from", options.trace_from, Picos{0})),
        until(parse("--trace-until", options.trace_until, kNever)) {
    if (until <= from) throw InputError("--trace-until must be later than --trace-from");
  }

  bool overlaps(Picos begin, Picos end) const { return end >= from && begin < until; }

  Picos from;
  Picos until;

 private:
  static Picos parse(const char* flag, const std::optional<std::string>& text, Picos otherwise) {
    try {
      return text ? Quantity<Picos>::parse(*text) : otherwise;
    } catch (const InputError& error) {
      throw InputError(flag, error.what());
    }
  }
};

}  // namespace weir
