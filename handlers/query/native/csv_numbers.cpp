#include "query/native/csv_numbers.hpp"

#include <charconv>
#include <cmath>

namespace weir::query {
namespace {

// The quick way, for nearly all cells.
template <class T>
std::optional<T> plainly_written(std::string_view cell) {
  T value{};
  const auto [end, problem] = std::from_chars(cell.begin(), cell.end(), value);
  return end == cell.end() && problem == std::errc() ? std::optional(value) : std::nullopt;
}

// For a cell that is plainly a real: whether its point could be between thousands instead.
bool point_may_group(std::string_view cell) {
  cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
  const std::size_t point = cell.find('.');
  return point >= 1 && point <= 3 && cell[0] != '0' && std::min(cell.find_first_of("eE"), cell.size()) == point + 4;
}

}  // namespace

CsvNumbers::CsvNumbers(CsvReader rows, const std::vector<std::size_t>& columns) : rows_(std::move(rows)) {
  for (const std::size_t column : columns) columns_.try_emplace(column);
}

std::int64_t CsvNumbers::integer(std::size_t column, std::string_view cell) {
  if (const auto plain = plainly_written<std::int64_t>(cell)) return *plain;
  const Numeral number = numeral(column, cell, true);
  if (!number.is_whole()) throw InputError("is not a whole number");
  if (const auto value = number.integer()) return *value;
  throw InputError("is out of range for its type");
}

double CsvNumbers::real(std::size_t column, std::string_view cell) {
  const auto plain = plainly_written<double>(cell);
  if (plain && (!point_may_group(cell) || decimal_mark(column, '.', false) == '.')) {
    if (!std::isfinite(*plain)) throw InputError("is not a finite number");
    return *plain;
  }
  if (const auto value = numeral(column, cell, false).real()) return *value;
  throw InputError("is out of range for its type");
}

Numeral CsvNumbers::numeral(std::size_t column, std::string_view cell, bool is_integer) {
  const Readings readings(cell);
  if (!readings.any()) throw InputError(is_integer ? "is not a whole number" : "is not a number");
  if (!readings.is_ambiguous()) return *readings.any();
  const std::optional<char> mark = decimal_mark(column, cell[cell.find_first_of(".,")], is_integer);
  if (!mark) throw InputError("may be thousands or a fraction; drop the mark, or give the number one more decimal");
  return *(*mark == '.' ? readings.with_point : readings.with_comma);
}

// For a cell whose one `mark` has three digits after it. Nothing if that stays in doubt.
std::optional<char> CsvNumbers::decimal_mark(std::size_t column, char mark, bool is_integer) {
  if (!file_) gather_evidence();
  const Evidence& own = columns_.at(column);
  if (own.decimal_mark()) return own.decimal_mark();
  const char separator = rows_.separator();
  const char likely = file_->decimal_mark().value_or(separator == ';' ? ',' : '.');
  // Reading a fraction as thousands does the most harm, so it takes an integer's column and more than custom.
  if (mark != likely)
    return is_integer && (file_->decimal_mark() || separator == ',') ? std::optional(likely) : std::nullopt;
  // Beside 950, the cell 1.200 looks like thousands after all.
  const bool has_small_neighbours = own.some_lack_a_mark && !own.decimal_point && !own.decimal_comma;
  return has_small_neighbours && (is_integer || separator == ';') ? std::nullopt : std::optional(likely);
}

void CsvNumbers::gather_evidence() {
  try {
    for (std::vector<std::string> cells; rows_.next(cells);) {
      for (auto& [column, evidence] : columns_) {
        if (column < cells.size()) evidence.add(cells[column]);
      }
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the caller reports a malformed row when it gets there
  }
  file_ = Evidence{};
  for (const auto& [column, evidence] : columns_) {
    file_->decimal_point |= evidence.decimal_point;
    file_->decimal_comma |= evidence.decimal_comma;
  }
}

void CsvNumbers::Evidence::add(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) {
    some_lack_a_mark |= !cell.empty();
    return;
  }
  if (plainly_written<double>(cell)) {
    decimal_point |= !point_may_group(cell);
    return;
  }
  const Readings readings(cell);
  decimal_point |= readings.with_point && !readings.with_comma;
  decimal_comma |= readings.with_comma && !readings.with_point;
}

std::optional<char> CsvNumbers::Evidence::decimal_mark() const {
  return decimal_point == decimal_comma ? std::nullopt : std::optional(decimal_point ? '.' : ',');
}

}  // namespace weir::query
