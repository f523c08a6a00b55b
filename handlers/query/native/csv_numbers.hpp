#pragma once

#include <map>

#include "query/native/csv_reader.hpp"
#include "query/native/numeral.hpp"

namespace weir::query {

// Reads the numbers of one CSV file. Whether 1.200 is thousands or a fraction is decided by the file's other cells.
// Mistakes are InputErrors that go on from the cell's text, as in "is not a number".
class CsvNumbers {
 public:
  // `rows` is at the first row after the header. `columns` are all those that hold numbers.
  CsvNumbers(CsvReader rows, const std::vector<std::size_t>& columns);

  std::int64_t integer(std::size_t column, std::string_view cell);
  double real(std::size_t column, std::string_view cell);

 private:
  // What the cells that can be read in only one way show.
  struct Evidence {
    bool decimal_point = false;
    bool decimal_comma = false;
    bool some_lack_a_mark = false;

    void add(std::string_view cell);
    std::optional<char> decimal_mark() const;
  };

  Numeral numeral(std::size_t column, std::string_view cell, bool is_integer);
  std::optional<char> decimal_mark(std::size_t column, char mark, bool is_integer);
  void gather_evidence();

  CsvReader rows_;
  std::map<std::size_t, Evidence> columns_;
  std::optional<Evidence> file_;  // gathered when first needed
};

}  // namespace weir::query
