#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir::query {

// A number as people write it: with a sign, marks between thousands, a fraction and an exponent, or as 0x1F, 0o17 or
// 0b11.
class Numeral {
 public:
  // `decimal_mark` is '.' or ',', and the other may group thousands. Nothing if the text is no number then.
  static std::optional<Numeral> read(std::string_view text, char decimal_mark);

  bool operator==(const Numeral&) const = default;

  bool is_whole() const { return exponent_ >= 0; }
  // Each gives nothing if it is out of range, and the first also if it is not whole.
  std::optional<std::int64_t> integer() const;
  std::optional<double> real() const;

 private:
  bool read_radix(std::string_view text);
  bool read_decimal(std::string_view text, char decimal_mark);

  bool negative_ = false;
  std::string digits_;         // with no zero at either end
  std::int64_t exponent_ = 0;  // of ten
};

// A numeral such as 1.200 is another number for each decimal mark, and one such as 1.25 shows which is in use.
struct Readings {
  explicit Readings(std::string_view text)
      : with_point(Numeral::read(text, '.')), with_comma(Numeral::read(text, ',')) {}

  bool is_ambiguous() const { return with_point && with_comma && with_point != with_comma; }
  const std::optional<Numeral>& any() const { return with_point ? with_point : with_comma; }

  std::optional<Numeral> with_point;
  std::optional<Numeral> with_comma;
};

}  // namespace weir::query
