#include "query/native/tokens.hpp"

#include <fmt/format.h>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::query {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

bool is_token_digit(char c) { return c >= '0' && c <= '9'; }
bool is_token_letter(char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; }
bool is_word_part(char c) { return is_token_letter(c) || is_token_digit(c); }
bool continues_character(char c) { return (c & 0xc0) == 0x80; }

}  // namespace

std::string Tokens::take() {
  static const std::map<std::string_view, std::string_view> kPairs{
      {"==", "=="}, {"!=", "!="}, {"<>", "!="}, {"<=", "<="}, {">=", ">="}, {"&&", "and"}, {"||", "or"}};
  std::string left = std::exchange(current_, "");
  quote_ = 0;
  for (;; next_ += kNoBreakSpace.size()) {
    next_ = std::min(source_.find_first_not_of(" \t\r\n", next_), source_.size());
    if (!source_.substr(next_).starts_with(kNoBreakSpace)) break;
  }
  const std::string_view rest = source_.substr(next_);
  kind_ = rest.empty() ? Kind::end : Kind::symbol;
  if (rest.empty()) return left;
  if (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`') {
    read_quoted();
  } else if (is_token_letter(rest[0]) || is_token_digit(rest[0]) ||
             (rest.size() > 1 && rest[0] == '.' && is_token_digit(rest[1]))) {
    read_word();
  } else if (const auto pair = kPairs.find(rest.substr(0, 2)); pair != kPairs.end()) {
    current_ = pair->second;
    next_ += 2;
  } else {
    current_ = source_[next_++];
    if (current_ == "=") current_ = "==";
  }
  return left;
}

// A quote is written twice inside its own kind of quotes.
void Tokens::read_quoted() {
  const char quote = quote_ = source_[next_];
  kind_ = quote == '`' ? Kind::quoted_name : Kind::text;
  for (bool first = true; next_ < source_.size() && source_[next_] == quote; first = false) {
    const std::size_t end = source_.find(quote, next_ + 1);
    if (end == std::string_view::npos)
      throw InputError(fmt::format("a {} has no closing {}", quote == '`' ? "name" : "text", quote));
    current_ += first ? source_.substr(next_ + 1, end - next_ - 1) : source_.substr(next_, end - next_);
    next_ = end + 1;
  }
}

void Tokens::read_word() {
  kind_ = is_token_letter(source_[next_]) ? Kind::name : Kind::number;
  for (; next_ < source_.size(); current_ += source_[next_++]) {
    const char c = source_[next_];
    const bool signs_exponent = (c == '+' || c == '-') && (current_.ends_with('e') || current_.ends_with('E')) &&
                                current_.find_first_of("xX") == std::string::npos;
    const bool joins_words = c == '.' && next_ + 1 < source_.size() && is_word_part(source_[next_ + 1]);
    if (rest().starts_with(kNoBreakSpace)) break;
    if (!is_word_part(c) && !(kind_ == Kind::number ? c == '.' || signs_exponent : joins_words)) break;
  }
  for (const char* word : {"and", "or", "not", "true", "false"}) {
    if (lower_case(current_) != word) continue;
    current_ = word;
    kind_ = Kind::symbol;
  }
}

bool Tokens::accept(std::string_view symbol) {
  if (kind_ != Kind::symbol || current_ != symbol) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view symbol) {
  if (!accept(symbol)) reject(fmt::format("'{}'", symbol));
}

void Tokens::reject(std::string_view wanted) const {
  if (kind_ != Kind::end) throw InputError(fmt::format("expected {}, not '{}'", wanted, current_));
  const bool may_be_cut = wanted == "')'" || wanted == "','";
  throw InputError(fmt::format("it ends where {} should follow{}", wanted,
                               may_be_cut ? " (inside {...} or [...], YAML needs quotes around commas)" : ""));
}

std::string Tokens::context() const {
  constexpr std::size_t kShown = 60;
  std::size_t start = next_ > kShown ? next_ - kShown : 0;
  while (start != 0 && continues_character(source_[start])) --start;
  return fmt::format("{}{}{}", start != 0 ? "..." : "", source_.substr(start, next_ - start),
                     trim(source_.substr(next_)).empty() ? "" : "...");
}

}  // namespace weir::query
