#include "suite/highest_rate.hpp"

#include <cmath>
#include <fmt/format.h>

#include "base/error.hpp"

namespace weir {
namespace {

// In bytes a second. They are the limits of a source's rate.
constexpr double kSlowestFeed = 1e3;
constexpr double kFastestFeed = 1e14;
constexpr double kRateResolution = 0.002;

// Queues that hold Q of a feed's N messages make a rate too high by Q / N. If a feed four times as long loses nothing
// at 0.75% less, then that error is at most 1%.
constexpr std::uint64_t kFeedGrowth = 4;
constexpr double kConfirmedShare = 0.9925;
constexpr std::uint64_t kShortestTrial = 1000;
constexpr std::uint64_t kLongestTrial = 4'096'000;
// More than the largest queue of a switch and its buffers can hold.
constexpr std::uint64_t kOverfillingTrial = 100'000;

class RateSearch {
 public:
  RateSearch(Case one, std::function<RunResult(const Case&)> run) : case_(std::move(one)), run_(std::move(run)) {
    case_.assignments.insert(case_.assignments.end(), {"source0.save_messages=", "sink0.save_messages="});
  }

  HighestRate find() {
    const RunResult flood = run_(HighestRate{static_cast<std::uint64_t>(kFastestFeed)}.apply_to(case_));
    const auto counter = [&](const char* name) { return static_cast<double>(flood.counters.at(name)); };
    if (counter("source0.sent_bytes") == 0) throw InputError("the feed has no bytes, so it has no highest rate");
    const double bytes_per_message = counter("source0.sent_bytes") / counter("source0.sent_messages");
    messages_ = std::max<std::uint64_t>(kShortestTrial, counter("source0.sent_messages"));

    const double line_rate = measure_line_rate();
    for (double ceiling = line_rate;; messages_ *= kFeedGrowth) {
      const double rate = highest_up_to(ceiling);
      const bool is_line_rate = rate == line_rate;
      const std::uint64_t longer = std::max(messages_ * kFeedGrowth, is_line_rate ? kOverfillingTrial : 0);
      ceiling = rate * kConfirmedShare;
      if (lost_share(ceiling, longer) == 0)
        return {static_cast<std::uint64_t>(rate), bytes_per_message, longer, is_line_rate};
      if (longer >= kLongestTrial) {
        throw InputError(fmt::format(
            "the highest rate still falls as the feed grows to {} messages; does the handler get slower?", longer));
      }
    }
  }

 private:
  RunResult try_rate(double rate, std::uint64_t messages) const {
    Case trial = HighestRate{static_cast<std::uint64_t>(rate)}.apply_to(case_);
    trial.assignments.push_back(fmt::format("source0.message_count={}", messages));
    return run_(trial);
  }

  // Above this rate messages wait at the source, where nothing is dropped.
  double measure_line_rate() const {
    const Amounts counters = try_rate(kFastestFeed, messages_).counters;
    const Amount seconds = (counters.at("source0.port.busy_ps") + counters.at("source0.port.credit_wait_ps")) / 1e12;
    return std::clamp(static_cast<double>(counters.at("source0.sent_bytes") / seconds), kSlowestFeed, kFastestFeed);
  }

  double lost_share(double rate, std::uint64_t messages) const {
    const RunResult result = try_rate(rate, messages);
    const auto metric = result.metrics.find("dropped_packets");
    const Amount dropped = metric == result.metrics.end() ? 0 : metric->second;
    if (dropped > result.counters.at("switch0.dropped_packets"))
      throw InputError("a link loses packets at any rate, so there is no highest rate; set no loss_rate");
    return static_cast<double>(dropped / messages);
  }

  double highest_up_to(double ceiling) const {
    // What got through is a good guess, from which it backs off ever further.
    double lossy = ceiling, clean = ceiling;
    for (double lost = 0, step = 0.98; (lost = lost_share(clean, messages_)) != 0; step = std::max(step * step, 0.25)) {
      if (clean == kSlowestFeed) throw InputError("packets are dropped even at 1 kB/s, so there is no highest rate");
      lossy = clean;
      clean = std::max(kSlowestFeed, lossy * std::max(1 - lost, 0.01) * step);
    }
    while (lossy > clean * (1 + kRateResolution)) {
      const double middle = std::sqrt(lossy * clean);
      (lost_share(middle, messages_) == 0 ? clean : lossy) = middle;
    }
    return clean;
  }

  Case case_;
  std::function<RunResult(const Case&)> run_;
  std::uint64_t messages_ = 0;
};

}  // namespace

Case HighestRate::apply_to(Case one) const {
  one.assignments.insert(one.assignments.end(),
                         {"switch0.lossless=false", fmt::format("source0.rate={}B/s", bytes_per_s)});
  return one;
}

void HighestRate::report(RunResult& result, Verdict& verdict) const {
  const auto rate = static_cast<double>(bytes_per_s);
  const double messages_per_s = std::round(rate / bytes_per_message);
  result.metrics["highest_rate_bytes_per_s"] = bytes_per_s;
  result.metrics["highest_rate_messages_per_s"] = messages_per_s;
  verdict.notes.push_back(fmt::format(
      "the highest rate with no loss is {:.4g} Gb/s, or {:.0f} messages a second{}; it held for {} messages",
      rate * 8e-9, messages_per_s, is_line_rate ? ", which is all that the source's link carries" : "", messages));
}

HighestRate find_highest_rate(const Case& one, const std::function<RunResult(const Case&)>& run) {
  for (const std::string& assignment : one.assignments) {
    if (assignment.ends_with("crossbar.model=ideal"))
      throw InputError("an ideal crossbar's queues have no end, so they would hide any overload; choose another");
    if (assignment.starts_with("source0.rate=")) throw InputError("'rate: highest' sets source0.rate itself");
  }
  return RateSearch(one, run).find();
}

}  // namespace weir
