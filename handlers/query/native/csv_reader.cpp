#include "query/native/csv_reader.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/text.hpp"

namespace weir::query {

CsvReader::CsvReader(std::string name, const std::string& text, const HeaderScore& score)
    : name_(std::move(name)), text_(text) {
  if (const std::size_t zero = text_.find('\0'); zero != std::string::npos) {
    row_line_ += std::count(text_.data(), text_.data() + zero, '\n');
    throw error("this has a zero byte, so it is not text; save it as CSV in UTF-8");
  }
  find_separator(score);
}

InputError CsvReader::error(const std::string& cause) const { return {fmt::format("{}:{}", name_, row_line_), cause}; }

// Empty if the first row is malformed with this separator.
std::vector<std::string> CsvReader::header_with(char separator) {
  separator_ = separator;
  std::vector<std::string> header;
  try {
    next(header);
  } catch (const InputError&) {
    header.clear();
  }
  at_ = 0;
  line_ = row_line_ = 1;
  return header;
}

// It is the one that shows the most wanted columns, and then the most columns, unless a first line such as "sep=;"
// names it, as for Excel.
void CsvReader::find_separator(const HeaderScore& score) {
  constexpr std::string_view kSeparators = ",;\t|";
  if (text_.size() > 5 && lower_case(text_.substr(0, 4)) == "sep=" && (text_[5] == '\r' || text_[5] == '\n')) {
    separator_ = text_[4];
    at_ = 5;
    return;
  }
  separator_ = std::ranges::max(kSeparators, {}, [&](char separator) {
    const std::vector<std::string> header = header_with(separator);
    return std::pair(score(header), std::ranges::count_if(header, [](const auto& cell) { return !cell.empty(); }));
  });
}

void CsvReader::skip_spaces() {
  while ((text_[at_] == ' ' || text_[at_] == '\t') && text_[at_] != separator_) ++at_;
}

bool CsvReader::take_line_end() {
  if (text_[at_] != '\r' && text_[at_] != '\n') return false;
  at_ += text_[at_] == '\r' && text_[at_ + 1] == '\n' ? 2 : 1;
  ++line_;
  return true;
}

std::string CsvReader::quoted_cell() {
  std::string cell;
  for (++at_;;) {
    if (at_ == text_.size()) throw error("a quote opens here, and none closes it");
    if (take_line_end()) {
      cell += '\n';
    } else if (text_[at_] == '"' && text_[++at_] != '"') {
      return cell;
    } else {
      cell += text_[at_++];
    }
  }
}

bool CsvReader::next(std::vector<std::string>& cells) {
  const std::string ends{separator_, '\r', '\n'};
  for (bool blank = true; blank;) {
    if (at_ == text_.size()) return false;
    cells.clear();
    row_line_ = line_;
    for (bool more = true; more;) {
      skip_spaces();
      if (text_[at_] == '"') {
        cells.push_back(quoted_cell());
        blank = false;
        skip_spaces();
      } else {
        const std::size_t end = std::min(text_.find_first_of(ends, at_), text_.size());
        cells.emplace_back(trim(std::string_view(text_).substr(at_, end - at_)));
        at_ = end;
      }
      blank = blank && cells.back().empty();
      more = text_[at_] == separator_;
      if (more) ++at_;
    }
    if (at_ != text_.size() && !take_line_end())
      throw error(R"(more follows a closing quote; write a quote inside quotes as "")");
  }
  return true;
}

}  // namespace weir::query
