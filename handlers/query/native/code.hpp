#pragma once

#include <map>
#include <optional>

#include <weir/abi/query.h>

#include "query/native/schema.hpp"

namespace weir::query {

// Steps that leave a value in the accumulator. The first is always a load.
struct Code {
  Type type = Type::int64;
  std::vector<weir_query_step> steps = {};
  std::uint32_t length = 0;                   // of a text, at most
  std::uint32_t depth = 0;                    // of the stack that it needs
  std::optional<std::int64_t> constant = {};  // if it is an integer that is known now

  bool is_integer() const { return type == Type::int32 || type == Type::int64; }
  bool is_number() const { return is_integer() || type == Type::real; }
  // "a number", "a text" or "a condition".
  const char* kind() const;

  void then(weir_query_action action, std::size_t argument = 0);
  // Appends the value to the output, as this field.
  void put_as(const Field& field);
};

// Builds code, and keeps the literals of a whole plan. Mistakes are InputErrors without a place.
class Coder {
 public:
  Code integer(std::int64_t value);
  Code real(double value);
  Code text(const std::string& value);
  static Code truth(bool value);
  static Code field(const Field& field, bool in_second_tuple);

  // `name` is + - * / % min or max.
  Code arithmetic(std::string_view name, Code left, Code right);
  // `name` is == != < <= > or >=.
  Code comparison(std::string_view name, Code left, Code right);
  // `name` is `and` or `or`.
  static Code logic(std::string_view name, Code left, const Code& right);
  // `name` is - not abs int or real.
  Code unary(std::string_view name, Code operand);
  Code choice(Code condition, Code yes, Code no);

  // If the code is an integer that is known now, or just a real that is whole, such as 1e3.
  std::optional<std::int64_t> whole_number(const Code& code) const;

  const std::string& literals() const { return literals_; }

 private:
  Code literal(Type type, weir_query_operand operand, std::string bytes);
  Code as_real(Code number);

  std::string literals_;
  std::map<std::string, std::size_t> literal_offsets_;
};

}  // namespace weir::query
