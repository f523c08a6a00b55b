#include "devices/seastar/ecc.hpp"

#include <bit>
#include <cstring>

#include <weir/abi/seastar.h>

#include "base/chance.hpp"

namespace weir::seastar {
namespace {

constexpr std::uint32_t kWordBytes = 8;
constexpr std::uint32_t kMostReports = 16;
constexpr std::uint8_t kParityBit = 0x80;

// Each data bit's place in the Hamming code: the numbers from 3 that are no power of two.
constexpr auto kCodePlaces = [] {
  std::array<std::uint8_t, 64> places{};
  std::uint8_t place = 2;
  for (std::uint8_t& each : places) {
    while (std::has_single_bit(++place)) continue;
    each = place;
  }
  return places;
}();

}  // namespace

CodeWord::CodeWord(std::uint64_t value) : data(value) {
  for (unsigned bit = 0; bit < 64; ++bit) check ^= (data >> bit & 1) != 0 ? kCodePlaces[bit] : 0;
  if ((std::popcount(data) + std::popcount(check)) % 2 != 0) check |= kParityBit;
}

void CodeWord::flip(unsigned bit) {
  if (bit < 64) data ^= std::uint64_t{1} << bit;
  if (bit >= 64) check ^= 1U << (bit - 64);
}

CodeWord::Verdict CodeWord::decode() {
  const std::uint8_t syndrome = (CodeWord(data).check ^ check) & ~kParityBit;
  if ((std::popcount(data) + std::popcount(check)) % 2 == 0)
    return syndrome == 0 ? Verdict::clean : Verdict::uncorrectable;
  const auto* wrong = std::ranges::find(kCodePlaces, syndrome);
  if (wrong != kCodePlaces.end()) flip(wrong - kCodePlaces.begin());
  *this = CodeWord(data);
  return Verdict::corrected;
}

Ecc::Ecc(const sc_module_name& name, const Config& config, Ram& memory, std::function<void()> reported)
    : Device(name, config),
      memory_(memory),
      reported_(std::move(reported)),
      upset_timer_(*this,
                   [this] {
                     const std::uint32_t offset = random_word();
                     upset(offset, random_.below(CodeWord::kBits));
                     schedule_upset();
                   }),
      double_timer_(*this, [this] {
        const std::uint32_t offset = random_word();
        const unsigned bit = random_.below(63);
        upset(offset, bit);
        upset(offset, bit + 1);
      }) {}

void Ecc::start_of_simulation() {
  schedule_upset();
  if (*double_at_ != Picos{0}) double_timer_.at(*double_at_);
}

// Their number is bounded, so that a run that is stuck still comes to rest.
void Ecc::schedule_upset() {
  if (upsets_left_ == 0) return;
  --upsets_left_;
  upset_timer_.after(Picos(trials_before(1 / static_cast<double>(interval_->count()), random_)));
}

std::uint32_t Ecc::random_word() { return random_.below(memory_.size() / kWordBytes) * kWordBytes; }

std::uint64_t Ecc::value_at(std::uint32_t offset) const {
  std::uint64_t value = 0;
  std::memcpy(&value, memory_.peek(offset, kWordBytes).data(), sizeof value);
  return value;
}

void Ecc::upset(std::uint32_t offset, unsigned bit) {
  ++flipped_;
  const std::uint64_t value = value_at(offset);
  const Damage intact{value, CodeWord(value)};
  Damage& damage = damaged_.emplace(offset, intact).first->second;
  if (damage.value != value) damage = intact;
  damage.stored.flip(bit);
  if (CodeWord(damage.stored).decode() == CodeWord::Verdict::uncorrectable) {
    memory_.load(offset, {reinterpret_cast<const std::uint8_t*>(&damage.stored.data), kWordBytes});
    damaged_.erase(offset);
    ++uncorrectable_;
    report(offset | WEIR_SEASTAR_ECC_UNCORRECTABLE);
  } else if (const Picos visit = next_visit(offset); visit < scrub_timer_.due()) {
    next_scrubbed_ = offset;
    scrub_timer_.at(visit);
  }
}

// The scrubber starts a sweep at each multiple of its period. Only its visits to damaged words are events.
Picos Ecc::next_visit(std::uint32_t offset) const {
  const Picos phase(static_cast<std::int64_t>(__uint128_t{offset} * scrub_period_->count() / memory_.size()));
  const Picos visit = now() - now() % *scrub_period_ + phase;
  return visit >= now() ? visit : visit + *scrub_period_;
}

void Ecc::scrub() {
  if (const auto word = damaged_.extract(next_scrubbed_); word && word.mapped().value == value_at(word.key())) {
    if (word.mapped().stored.decode() == CodeWord::Verdict::corrected) {
      ++corrected_;
      report(word.key() | WEIR_SEASTAR_ECC_CORRECTED);
    }
  }
  if (damaged_.empty()) return;
  const auto next = damaged_.upper_bound(next_scrubbed_);
  next_scrubbed_ = (next != damaged_.end() ? next : damaged_.begin())->first;
  scrub_timer_.at(next_visit(next_scrubbed_));
}

// A full queue loses the news of a repair, but makes room for that of damage.
void Ecc::report(std::uint32_t word) {
  if (reports_.size() == kMostReports) {
    if ((word & WEIR_SEASTAR_ECC_UNCORRECTABLE) != 0) reports_.back() = word;
    return;
  }
  reports_.push(word);
  reported_();
}

std::uint32_t Ecc::take_report() {
  if (reports_.empty()) return 0;
  const std::uint32_t word = reports_.front();
  reports_.pop();
  return word;
}

void Ecc::clear() {
  damaged_.clear();
  reports_.clear();
}

}  // namespace weir::seastar
