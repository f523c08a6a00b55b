#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace weir::query {

// Splits CSV into rows of cells. The header shows whether commas, semicolons, tabs or bars separate them.
class CsvReader {
 public:
  // `text` is UTF-8, with no byte-order mark.
  CsvReader(std::string name, std::string text);

  // False at the end. Blank rows are passed over, and so are spaces outside quotes.
  bool next(std::vector<std::string>& cells);

  char separator() const { return separator_; }
  // With the file, and the line on which the last row starts.
  InputError error(const std::string& cause) const;

 private:
  void find_separator();
  void skip_spaces();
  bool take_line_end();
  std::string quoted_cell();

  std::string name_;
  std::string text_;
  char separator_ = ',';
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t row_line_ = 1;
};

}  // namespace weir::query
