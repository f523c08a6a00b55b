#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace weir::query {

// Splits CSV into rows of cells. The header shows whether commas, semicolons, tabs or bars separate them.
class CsvReader {
 public:
  // How many of the wanted columns a header has.
  using HeaderScore = std::function<std::ptrdiff_t(const std::vector<std::string>&)>;

  // `text` is UTF-8, with no byte-order mark. It must outlive the reader and its copies.
  CsvReader(std::string name, const std::string& text, const HeaderScore& score);

  // False at the end. Blank rows are passed over, and so are spaces outside quotes. A row with quotes is not blank.
  bool next(std::vector<std::string>& cells);

  std::size_t line() const { return row_line_; }
  char separator() const { return separator_; }
  // With the file, and the line on which the last row starts.
  InputError error(const std::string& cause) const;

 private:
  void find_separator(const HeaderScore& score);
  std::vector<std::string> header_with(char separator);
  void skip_spaces();
  bool take_line_end();
  std::string quoted_cell();

  std::string name_;
  const std::string& text_;
  char separator_ = ',';
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t row_line_ = 1;
};

}  // namespace weir::query
