#include "query/native/numeral.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

#include "base/text.hpp"

namespace weir::query {
namespace {

bool take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  const auto* found = std::ranges::find_if(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

// Whether it is a minus.
bool take_sign(std::string_view& text) { return !take_prefix(text, {"+"}) && take_prefix(text, {"-", "\u2212"}); }

bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

// As in programs, an underscore may stand between any two.
std::string take_digits(std::string_view& text) {
  std::string digits;
  for (; starts_with_digit(text); text.remove_prefix(1)) {
    digits += text[0];
    if (text.substr(1).starts_with('_') && starts_with_digit(text.substr(2))) text.remove_prefix(1);
  }
  return digits;
}

// Groups have three digits. In India, all but the last have two.
std::optional<std::string> take_grouped_digits(std::string_view& text, char decimal_mark) {
  std::string digits = take_digits(text);
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return digits;
  std::size_t last = 3;
  while (take_prefix(text, {decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009"})) {
    const std::string group = take_digits(text);
    last = group.size();
    if (last != 3 && (last != 2 || !text.starts_with(','))) return std::nullopt;
    digits += group;
  }
  return last == 3 ? std::optional(digits) : std::nullopt;
}

template <class T, class... Base>
std::optional<T> whole_text_as(std::string_view text, Base... base) {
  T value{};
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value, base...);
  return end == text.end() && problem == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Numeral> Numeral::read(std::string_view text, char decimal_mark) {
  Numeral numeral;
  text = trim(text);
  numeral.negative_ = take_sign(text);
  if (!numeral.read_radix(text) && !numeral.read_decimal(text, decimal_mark)) return std::nullopt;
  std::string& digits = numeral.digits_;
  digits.erase(0, digits.find_first_not_of('0'));
  for (; digits.ends_with('0'); digits.pop_back()) ++numeral.exponent_;
  if (digits.empty()) numeral.exponent_ = 0;
  return numeral;
}

bool Numeral::read_radix(std::string_view text) {
  const int base = take_prefix(text, {"0x", "0X"})   ? 16
                   : take_prefix(text, {"0o", "0O"}) ? 8
                   : take_prefix(text, {"0b", "0B"}) ? 2
                                                     : 0;
  if (base == 0) return false;
  std::string digits(text);
  std::erase(digits, '_');
  const auto value = whole_text_as<std::uint64_t>(digits, base);
  if (value) digits_ = fmt::to_string(*value);
  return value.has_value();
}

bool Numeral::read_decimal(std::string_view text, char decimal_mark) {
  const std::optional<std::string> whole = take_grouped_digits(text, decimal_mark);
  if (!whole) return false;
  const std::string fraction = take_prefix(text, {{&decimal_mark, 1}}) ? take_digits(text) : "";
  digits_ = *whole + fraction;
  if (take_prefix(text, {"e", "E"})) {
    const bool is_negative = take_sign(text);
    const auto exponent = whole_text_as<std::uint32_t>(take_digits(text));
    if (!exponent) return false;
    exponent_ = is_negative ? -std::int64_t{*exponent} : *exponent;
  }
  exponent_ -= std::ssize(fraction);
  return text.empty() && !digits_.empty();
}

std::optional<std::int64_t> Numeral::integer() const {
  constexpr std::int64_t kMostDigits = 19;
  if (!is_whole() || exponent_ > kMostDigits) return std::nullopt;
  return whole_text_as<std::int64_t>((negative_ ? "-0" : "0") + digits_ + std::string(exponent_, '0'));
}

std::optional<double> Numeral::real() const {
  return whole_text_as<double>(fmt::format("{}0{}e{}", negative_ ? "-" : "", digits_, exponent_));
}

}  // namespace weir::query
