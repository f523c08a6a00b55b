#include "net/output_allocator.hpp"

namespace weir {

OutputAllocator::OutputAllocator(Crossbar& crossbar, Arbiter& arbiter, std::function<void(Claim&)> grant)
    : crossbar_(crossbar), arbiter_(arbiter), grant_(std::move(grant)) {}

// Even a free output is given out by the timer, so that packets which come together all take part.
void OutputAllocator::add(Claim claim) {
  Contest& contest = contests_[resource_of(claim.output, claim.lane)];
  if (contest.by_input.empty()) contest.turn = ++turns_;
  timer_.no_later_than(earliest(claim));
  const std::size_t input = claim.input;
  contest.by_input.emplace(input, std::move(claim));
}

std::size_t OutputAllocator::claims_on(std::size_t output, Lane lane) const {
  if (contests_.empty()) return 0;
  const auto found = contests_.find(resource_of(output, lane));
  return found == contests_.end() ? 0 : found->second.by_input.size();
}

std::size_t OutputAllocator::claims_behind() const {
  std::size_t count = 0;
  for (const auto& [resource, contest] : contests_) {
    const Claim& any = contest.by_input.begin()->second;
    count += contest.by_input.size() - (crossbar_.port(any.output).queued(any.lane) == 0 ? 1 : 0);
  }
  return count;
}

void OutputAllocator::reconsider() {
  for (const auto& [resource, contest] : contests_) timer_.no_later_than(earliest(contest));
}

Moment OutputAllocator::earliest(const Claim& claim) const {
  const Port& output = crossbar_.port(claim.output);
  if (output.queued(claim.lane) > 0) return {};
  const auto input = input_busy_until_.find(claim.input);
  return latest(Moment{claim.ready}, output.free_again(),
                Moment{input == input_busy_until_.end() ? Picos{0} : input->second, {&crossbar_, "its input"}});
}

Moment OutputAllocator::earliest(const Contest& contest) const {
  Moment first;
  const auto& claims = contest.by_input;
  for (auto claim = claims.begin(); claim != claims.end(); claim = claims.upper_bound(claim->first)) {
    first = earliest_of(first, earliest(claim->second));
  }
  return first;
}

// Contests can exclude each other, by an output's link or by an input, so the one decided longest ago goes first.
void OutputAllocator::decide() {
  for (;;) {
    auto next = contests_.end();
    for (auto each = contests_.begin(); each != contests_.end(); ++each) {
      const bool goes_before = next == contests_.end() || each->second.turn < next->second.turn;
      if (goes_before && earliest(each->second).time <= now()) next = each;
    }
    if (next == contests_.end()) return reconsider();
    Claim winner = take_winner(next->first);
    start_after(winner.ready, earliest(winner), Moment{now(), {&crossbar_, "arbitration"}});
    grant_(winner);
  }
}

OutputAllocator::Claim OutputAllocator::take_winner(std::size_t resource) {
  Contest& contest = contests_.at(resource);
  auto& claims = contest.by_input;
  std::vector<Arbiter::Request> requests;
  for (auto claim = claims.begin(); claim != claims.end(); claim = claims.upper_bound(claim->first)) {
    if (earliest(claim->second).time <= now()) requests.push_back({claim->first, claim->second.ready});
  }
  const std::size_t input = requests[arbiter_.arbitrate(resource, requests)].input;
  Claim winner = std::move(claims.extract(claims.lower_bound(input)).mapped());
  contest.turn = ++turns_;
  if (claims.empty()) contests_.erase(resource);
  return winner;
}

}  // namespace weir
