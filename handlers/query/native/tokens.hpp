#pragma once

#include <string>
#include <string_view>

namespace weir::query {

// Reads an expression one token ahead. A copy remembers the position.
class Tokens {
 public:
  enum class Kind { end, name, quoted_name, number, text, symbol };

  explicit Tokens(std::string_view source) : source_(source) {}

  Kind kind() const { return kind_; }
  // Symbols and the words and, or, not, true and false have one spelling here. A text or name is without its quotes.
  const std::string& current() const { return current_; }

  // The quote in which the current token was written, if any.
  char quote() const { return quote_; }
  // The source after the current token.
  std::string_view rest() const { return source_.substr(next_); }

  // Moves on, and gives the token that it leaves. Call it once to start. Throws an InputError without a place.
  std::string take();
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  [[noreturn]] void reject(std::string_view wanted) const;

  // The source up to the current token's end, cut short at its start if it is long.
  std::string context() const;

 private:
  void read_quoted();
  void read_word();

  std::string_view source_;
  std::size_t next_ = 0;
  Kind kind_ = Kind::end;
  std::string current_;
  char quote_ = 0;
};

}  // namespace weir::query
