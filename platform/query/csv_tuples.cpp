// Between tuples and the cells of CSV.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <utility>

#include "base/text.hpp"
#include "config/paths.hpp"
#include "config/text_file.hpp"
#include "query/csv_reader.hpp"
#include "query/tuples.hpp"

namespace weir::query {
namespace {

constexpr std::uint64_t kMostCsvBytes = 1 << 30;

std::string column_key(std::string_view heading) {
  std::string key = lower_case(trim(heading));
  std::ranges::replace_if(
      key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

std::vector<std::size_t> find_columns(const CsvReader& reader, const std::vector<std::string>& header,
                                      const Schema& schema) {
  std::vector<std::size_t> columns;
  for (const Field& field : schema.fields) {
    const std::string key = column_key(field.name);
    const auto count = std::ranges::count(header, key, column_key);
    if (count > 1) throw reader.error(fmt::format("the header has two columns called '{}'", field.name));
    if (count == 0)
      throw reader.error(fmt::format("the header, which is the first row, has no column '{}'{}", field.name,
                                     suggest(field.name, header)));
    columns.push_back(std::ranges::find(header, key, column_key) - header.begin());
  }
  return columns;
}

bool is_well_formed_utf8(std::string_view text) {
  int awaited = 0;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (awaited != 0) || ones > 4) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

// In a spreadsheet. A sign with only digits after it is harmless.
bool would_run_as_formula(std::string_view text) {
  text = trim(text);
  if (text.starts_with('=') || text.starts_with('@')) return true;
  return (text.starts_with('+') || text.starts_with('-')) && text.find_first_not_of("0123456789. ", 1) != text.npos;
}

// Such a text is saved with a ' before it. One that looks guarded already gets another, so that it too reads back.
bool needs_formula_guard(std::string_view text) {
  return would_run_as_formula(text.substr(std::min(text.find_first_not_of('\''), text.size())));
}

class CellConverter {
 public:
  explicit CellConverter(const CsvReader& reader) : reader_(reader) {}

  void store(const Field& field, const std::string& cell, std::uint8_t* to) {
    field_ = &field;
    cell_ = &cell;
    if (field.type == Type::text) {
      if (!is_well_formed_utf8(cell))
        throw reader_.error(fmt::format("'{}' is not UTF-8; save the file so", field.name));
      const auto text = std::string_view(cell).substr(cell.starts_with('\'') && needs_formula_guard(cell) ? 1 : 0);
      if (text.size() > field.length)
        fail(fmt::format("has {} bytes, but the schema allows {}", text.size(), field.length));
      std::ranges::copy(text, to);
    } else if (field.type == Type::real) {
      put(real(), to);
    } else if (field.type == Type::int64) {
      put(integer<std::int64_t>(), to);
    } else {
      put(integer<std::int32_t>(), to);
    }
  }

  // At the end: a column such as 950 and 1.200 could be read in two ways. So could 1.200 alone, since points often
  // group thousands where semicolons separate, unless some cell shows that this file's points are decimal.
  void check_marks() const {
    const bool points_may_group = decimal_mark_ == '.' && std::ranges::none_of(marks_, [](const auto& column) {
                                    return column.second.some_are_decimal;
                                  });
    for (const auto& [field, marks] : marks_) {
      if (marks.doubt && (marks.some_lack_one || points_may_group) && !marks.some_are_decimal)
        throw InputError(*marks.doubt);
    }
  }

 private:
  struct Marks {
    bool some_lack_one = false;
    bool some_are_decimal = false;
    std::optional<InputError> doubt;
  };

  template <class T>
  static void put(T value, std::uint8_t* to) {
    std::memcpy(to, &value, sizeof value);
  }

  InputError error(const std::string& cause) const {
    constexpr std::size_t kShown = 60;
    return reader_.error(fmt::format("column '{}': '{:.{}}' {}", field_->name, *cell_, kShown, cause));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw error(cause); }

  std::string digits() const {
    const std::string_view text = trim(*cell_);
    if (text.empty()) throw reader_.error(fmt::format("column '{}' is empty, but needs a number", field_->name));
    return std::string(text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
  }

  template <class T>
  T parsed(const std::string& text, const char* what) const {
    T value{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (end != text.data() + text.size() || text.empty()) fail(fmt::format("is not {}", what));
    if (problem != std::errc()) fail("is out of range for its type");
    return value;
  }

  // "12.0" is how tables of floats save 12, but "12.000" may be twelve thousand.
  template <class T>
  T integer() const {
    std::string text = digits();
    if (text.ends_with(".0") || text.ends_with(",0")) text.resize(text.size() - 2);
    return parsed<T>(text, "an integer");
  }

  // Where semicolons separate, the decimal mark may be a comma. If both marks occur, one must group thousands.
  void note_decimal_mark(const std::string& text) {
    Marks& marks = marks_[field_];
    const std::size_t mark = text.find_first_of(".,");
    if (mark == std::string::npos) {
      marks.some_lack_one = true;
      return;
    }
    if (decimal_mark_ != 0 && decimal_mark_ != text[mark])
      fail(fmt::format("has '{}', but the decimal mark so far was '{}'", text[mark], decimal_mark_));
    decimal_mark_ = text[mark];
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    const bool may_group = text.size() == mark + 4 && mark > first && mark <= first + 3 && text[first] != '0';
    marks.some_are_decimal |= !may_group;
    if (may_group && !marks.doubt)
      marks.doubt = error("may be thousands or a fraction; drop the mark, or give the number one more decimal");
  }

  double real() {
    std::string text = digits();
    if (reader_.separator() == ';') {
      note_decimal_mark(text);
      std::ranges::replace(text, ',', '.');
    }
    const auto value = parsed<double>(text, "a number");
    if (!std::isfinite(value)) fail("is not a finite number");
    return value;
  }

  const CsvReader& reader_;
  const Field* field_ = nullptr;
  const std::string* cell_ = nullptr;
  char decimal_mark_ = 0;
  std::map<const Field*, Marks> marks_;
};

template <class T>
T value_in_tuple(const std::uint8_t* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string csv_cell(const Field& field, const std::uint8_t* bytes) {
  if (field.type == Type::int64) return fmt::to_string(value_in_tuple<std::int64_t>(bytes));
  if (field.type == Type::real) {
    const auto real = value_in_tuple<double>(bytes);
    return std::isnan(real) ? "nan" : fmt::to_string(real);
  }
  if (field.type != Type::text) return fmt::to_string(value_in_tuple<std::int32_t>(bytes));
  std::string text(bytes, std::find(bytes, bytes + field.length, 0));
  if (needs_formula_guard(text)) text.insert(text.begin(), '\'');
  if (!text.empty() && text.find_first_of(",;\"\r\n") == std::string::npos && trim(text) == text) return text;
  return fmt::format(R"("{}")", fmt::join(split(text, '"'), R"("")"));
}

}  // namespace

std::shared_ptr<ByteSource> read_csv_tuples(const Value& path, const Schema& schema) {
  const std::filesystem::path file = resolve(path);
  CsvReader reader(file.string(), read_text_file(file, kMostCsvBytes, path.where),
                   [&](const std::vector<std::string>& header) {
                     return std::ranges::count_if(schema.fields, [&](const Field& field) {
                       return std::ranges::find(header, column_key(field.name), column_key) != header.end();
                     });
                   });
  std::vector<std::string> cells;
  if (!reader.next(cells))
    throw reader.error(fmt::format("the file is empty, but needs a header: {}", fmt::join(schema.names(), ",")));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const std::size_t width = cells.size();
  const std::vector<std::size_t> columns = find_columns(reader, cells, schema);

  std::vector<std::uint8_t> tuples;
  CellConverter converter(reader);
  const bool only_texts =
      std::ranges::all_of(schema.fields, [](const Field& field) { return field.type == Type::text; });
  while (reader.next(cells)) {
    // Empty quotes are a tuple if they can be one, and otherwise a blank row.
    if ((!only_texts || cells.size() < width) && std::ranges::all_of(cells, &std::string::empty)) continue;
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() != width)
      throw reader.error(fmt::format("this row has {} cells, but the header has {}", cells.size(), width));
    const std::size_t start = tuples.size();
    if (start > kMostCsvBytes) throw reader.error("the tuples up to here take more than the limit of 1 GiB");
    tuples.resize(start + schema.bytes);
    for (std::size_t i = 0; i < columns.size(); ++i)
      converter.store(schema.fields[i], cells[columns[i]], &tuples[start + schema.fields[i].offset]);
  }
  converter.check_marks();
  return memory_source(std::move(tuples));
}

std::string csv_header(const Schema& schema) { return fmt::format("{}\n", fmt::join(schema.names(), ",")); }

std::string csv_row(const Schema& schema, const std::uint8_t* tuple) {
  std::string row;
  for (const Field& field : schema.fields) (row += csv_cell(field, tuple + field.offset)) += ',';
  row.back() = '\n';
  return row;
}

}  // namespace weir::query
