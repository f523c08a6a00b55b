#pragma once

#include "query/native/code.hpp"

namespace weir::query {

// The names that an expression sees.
struct Scope {
  struct Tuple {
    std::string prefix;  // "left" in left.ts, or empty
    const Schema* schema;
  };

  Coder& coder;
  const std::map<std::string, Code>& constants;
  std::vector<Tuple> tuples = {};
};

// A function over a window, such as avg(price).
struct Fold {
  weir_query_fold fold;
  Type result;
  Code value;
};

// Each throws an InputError with the place, the cause and the text around it.
Code compile_expression(const Value& text, const Scope& scope);
// For where a name is usual. A text that is just a field's name means that field, even if it is `2024` or `a-b`.
Code compile_field_or_expression(const Value& text, const Scope& scope);
Fold compile_fold(const Value& text, const Scope& scope);

// If the text is just a name, perhaps with `left.` or `right.` before it, that name.
std::optional<std::string> name_within(const Value& text, const Scope& scope);

}  // namespace weir::query
