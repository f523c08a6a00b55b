// Between tuples and the cells of CSV.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

#include "base/text.hpp"
#include "config/paths.hpp"
#include "config/text_file.hpp"
#include "query/native/csv_numbers.hpp"
#include "query/native/tuples.hpp"

namespace weir::query {
namespace {

constexpr std::uint64_t kMostCsvBytes = 1 << 30;

std::string column_key(std::string_view heading) {
  std::string key = lower_case(trim(heading));
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-' || c == '.'; }, '_');
  return key;
}

// Those with just its name or, failing that, with a name that differs only in case and in what separates words.
std::vector<std::size_t> columns_for(const Field& field, const std::vector<std::string>& header, const Schema& schema) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  const std::string key = column_key(field.name);
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column] == field.name) exact.push_back(column);
    if (column_key(header[column]) == key && schema.find(header[column]) == nullptr) alike.push_back(column);
  }
  return exact.empty() ? alike : exact;
}

std::vector<std::size_t> find_columns(const CsvReader& reader, const std::vector<std::string>& header,
                                      const Schema& schema) {
  std::vector<std::size_t> columns;
  for (const Field& field : schema.fields) {
    const std::vector<std::size_t> found = columns_for(field, header, schema);
    if (found.size() > 1) throw reader.error(fmt::format("the header has two columns called '{}'", field.name));
    if (found.empty())
      throw reader.error(fmt::format("the header, which is the first row, has no column '{}'{}", field.name,
                                     suggest(field.name, header)));
    if (std::ranges::count(columns, found[0]) != 0)
      throw reader.error(fmt::format("two fields could mean the column '{}'; spell one just so", header[found[0]]));
    columns.push_back(found[0]);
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

template <class T>
void put_in_tuple(T value, std::uint8_t* to) {
  std::memcpy(to, &value, sizeof value);
}

class CellConverter {
 public:
  // The reader is at the first row after the header.
  CellConverter(const CsvReader& reader, const std::vector<std::size_t>& number_columns)
      : reader_(reader), numbers_(reader, number_columns) {}

  void store(const Field& field, std::size_t column, const std::string& cell, std::uint8_t* to) {
    if (field.type == Type::text && !is_well_formed_utf8(cell))
      throw reader_.error(fmt::format("'{}' is not UTF-8; save the file so", field.name));
    if (field.type != Type::text && trim(cell).empty())
      throw reader_.error(fmt::format("column '{}' is empty, but needs a number", field.name));
    try {
      convert(field, column, cell, to);
    } catch (const InputError& error) {
      constexpr std::size_t kShown = 60;
      throw reader_.error(fmt::format("column '{}': '{:.{}}' {}", field.name, cell, kShown, error.what()));
    }
  }

 private:
  void convert(const Field& field, std::size_t column, std::string_view cell, std::uint8_t* to) {
    if (field.type == Type::text) {
      const std::string_view text = cell.substr(cell.starts_with('\'') && needs_formula_guard(cell) ? 1 : 0);
      if (text.size() > field.length)
        throw InputError(fmt::format("has {} bytes, but the schema allows {}", text.size(), field.length));
      std::ranges::copy(text, to);
      return;
    }
    if (field.type == Type::real) return put_in_tuple(numbers_.real(column, trim(cell)), to);
    const std::int64_t value = numbers_.integer(column, trim(cell));
    if (field.type == Type::int64) return put_in_tuple(value, to);
    if (!std::in_range<std::int32_t>(value)) throw InputError("is out of range for int32; make the field an int64");
    put_in_tuple(static_cast<std::int32_t>(value), to);
  }

  const CsvReader& reader_;
  CsvNumbers numbers_;
};

std::string quoted_if_need_be(const std::string& text) {
  if (!text.empty() && text.find_first_of(",;\"\r\n") == std::string::npos && trim(text) == text) return text;
  return fmt::format(R"("{}")", fmt::join(split(text, '"'), R"("")"));
}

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
  return quoted_if_need_be(text);
}

}  // namespace

std::shared_ptr<ByteSource> read_csv_tuples(const Value& path, const Schema& schema,
                                            std::vector<std::uint32_t>& lines) {
  const std::filesystem::path file = resolve(path);
  const std::string text = read_text_file(file, kMostCsvBytes, path.where);
  CsvReader reader(file.string(), text, [&](const std::vector<std::string>& header) {
    return std::ranges::count_if(schema.fields,
                                 [&](const Field& field) { return !columns_for(field, header, schema).empty(); });
  });
  std::vector<std::string> cells;
  if (!reader.next(cells))
    throw reader.error(fmt::format("the file is empty, but needs a header: {}", fmt::join(schema.names(), ",")));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const std::size_t width = cells.size();
  const std::vector<std::size_t> columns = find_columns(reader, cells, schema);

  std::vector<std::uint8_t> tuples;
  std::vector<std::size_t> number_columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (schema.fields[i].type != Type::text) number_columns.push_back(columns[i]);
  }
  CellConverter converter(reader, number_columns);
  const bool only_texts =
      std::ranges::all_of(schema.fields, [](const Field& field) { return field.type == Type::text; });
  while (reader.next(cells)) {
    // Empty quotes are a blank row, unless they can be a tuple, or are the missing value of a lone column.
    const bool is_data = (only_texts || width == 1) && cells.size() >= width;
    if (!is_data && std::ranges::all_of(cells, &std::string::empty)) continue;
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() != width)
      throw reader.error(fmt::format("this row has {} cells, but the header has {}", cells.size(), width));
    const std::size_t start = tuples.size();
    if (start > kMostCsvBytes) throw reader.error("the tuples up to here take more than the limit of 1 GiB");
    tuples.resize(start + schema.bytes);
    lines.push_back(reader.line());
    for (std::size_t i = 0; i < columns.size(); ++i)
      converter.store(schema.fields[i], columns[i], cells[columns[i]], &tuples[start + schema.fields[i].offset]);
  }
  return memory_source(std::move(tuples));
}

std::string csv_header(const Schema& schema) {
  std::vector<std::string> cells = schema.names();
  std::ranges::transform(cells, cells.begin(), quoted_if_need_be);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string csv_row(const Schema& schema, const std::uint8_t* tuple) {
  std::string row;
  for (const Field& field : schema.fields) (row += csv_cell(field, tuple + field.offset)) += ',';
  row.back() = '\n';
  return row;
}

}  // namespace weir::query
