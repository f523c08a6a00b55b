#include "query/native/expression.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/native/numeral.hpp"
#include "query/native/tokens.hpp"

namespace weir::query {
namespace {

const std::vector<std::string> kPlainFunctions{"abs", "int", "real", "min", "max", "if", "series"};
const std::vector<std::string> kWindowFunctions{"count", "sum", "avg", "min", "max", "first", "last"};

struct Reference {
  const Scope::Tuple* tuple;
  const Field* field;
};

// The fields that a name can mean. In a Join, `left.x` is the left tuple's x before it is any field called so.
std::vector<Reference> fields_called(std::string_view name, const Scope& scope, bool may_have_prefix = true) {
  std::vector<Reference> found;
  for (const Scope::Tuple& tuple : scope.tuples) {
    if (may_have_prefix && !tuple.prefix.empty() && name.starts_with(tuple.prefix + '.')) {
      if (const Field* field = tuple.schema->find(name.substr(tuple.prefix.size() + 1))) return {{&tuple, field}};
    }
    if (const Field* field = tuple.schema->find(name)) found.push_back({&tuple, field});
  }
  return found;
}

// Whether an expression can have it without quotes.
bool is_bare_name(const std::string& name) {
  if (name.find_first_of("'\"`") != std::string::npos) return false;
  Tokens tokens(name);
  tokens.take();
  return tokens.kind() == Tokens::Kind::name && tokens.current() == name;
}

std::string backquoted(const std::string& name) { return fmt::format("`{}`", fmt::join(split(name, '`'), "``")); }
std::string as_written(const std::string& name) { return is_bare_name(name) ? name : backquoted(name); }

Code load_field(const std::vector<Reference>& found, const Scope& scope) {
  if (found.size() == 1) return Coder::field(*found[0].field, found[0].tuple != scope.tuples.data());
  throw InputError(fmt::format("both tuples have '{0}'; write left.{1} or right.{1}", found[0].field->name,
                               as_written(found[0].field->name)));
}

// Recursive descent, with a method for each level of precedence.
class ExpressionParser {
 public:
  ExpressionParser(const Value& text, const Scope& scope) : text_(text), scope_(scope), tokens_(text.text) {}

  template <class Result>
  Result whole(Result (ExpressionParser::*rule)()) {
    if (trim(text_.text).empty()) throw InputError(text_.where, "an expression is missing");
    try {
      return (this->*rule)();
    } catch (const InputError& error) {
      throw InputError(text_.where, fmt::format("in `{}`: {}{}", tokens_.context(), error.what(), hint_on_quoting()));
    }
  }

  Code expression() {
    if (std::optional<Code> field = oddly_named_field(text_.text)) return std::move(*field);
    return parsed_expression();
  }

  Code field_or_expression() {
    const std::string name(trim(text_.text));
    const std::vector<Reference> found = fields_called(name, scope_);
    return found.empty() || is_bare_name(name) ? parsed_expression() : load_field(found, scope_);
  }

  // For a part that a condition may skip, so that a division by zero in it is a fault only if it is reached.
  template <class Rule>
  Code guarded(Rule rule) {
    ++guards_;
    Code code = rule();
    --guards_;
    return code;
  }

  Code either() {
    Code code = both();
    while (tokens_.accept("or")) code = Coder::logic("or", std::move(code), guarded([this] { return both(); }));
    return code;
  }

  Fold fold() {
    tokens_.take();
    const std::string name = lower_case(tokens_.take());
    if (std::ranges::count(kWindowFunctions, name) == 0 || tokens_.kind() != Tokens::Kind::symbol ||
        tokens_.current() != "(")
      throw InputError(fmt::format("a window's field must be one of {}(...)", fmt::join(kWindowFunctions, "(...), ")));
    Code value = folded(name == "count");
    if (!value.is_number()) throw InputError(fmt::format("'{}' needs a number, not {}", name, value.kind()));
    const bool real = value.type == Type::real;
    const std::map<std::string, weir_query_fold> folds{{"count", WEIR_FOLD_SUM},
                                                       {"first", WEIR_FOLD_FIRST},
                                                       {"last", WEIR_FOLD_LAST},
                                                       {"sum", real ? WEIR_FOLD_SUM_REAL : WEIR_FOLD_SUM},
                                                       {"avg", real ? WEIR_FOLD_MEAN_REAL : WEIR_FOLD_MEAN},
                                                       {"min", real ? WEIR_FOLD_MIN_REAL : WEIR_FOLD_MIN},
                                                       {"max", real ? WEIR_FOLD_MAX_REAL : WEIR_FOLD_MAX}};
    return {folds.at(name), real || name == "avg" ? Type::real : Type::int64, std::move(value)};
  }

 private:
  Coder& coder() const { return scope_.coder; }

  Code parsed_expression() {
    tokens_.take();
    Code code = either();
    if (tokens_.kind() != Tokens::Kind::end) tokens_.reject("an operator or the end");
    return code;
  }

  // A name such as `Time (s)` needs no quotes where it stands alone, unless it is also an expression, as `a-b` may be.
  std::optional<Code> oddly_named_field(std::string_view text) const {
    const Value name{std::string(trim(text))};
    const std::vector<Reference> found = fields_called(name.text, scope_);
    if (found.empty() || is_bare_name(name.text)) return std::nullopt;
    try {
      ExpressionParser(name, scope_).parsed_expression();
    } catch (const InputError&) {
      return load_field(found, scope_);
    }
    throw InputError(fmt::format("'{0}' is both a field and an expression; write ({0}) for the expression", name.text));
  }

  std::string hint_on_quoting() const {
    for (const Scope::Tuple& tuple : scope_.tuples) {
      for (const std::string& name : tuple.schema->names()) {
        const auto is_written = [&](const std::string& form) { return text_.text.find(form) != std::string::npos; };
        if (!name.empty() && is_written(name) && !is_bare_name(name) && !is_written(backquoted(name)))
          return fmt::format("; write the field '{}' in backquotes, as {}", name, backquoted(name));
      }
    }
    return "";
  }

  // From the opening bracket of a window's function to the end.
  Code folded(bool counts) {
    const std::string_view rest = trim(tokens_.rest());
    std::optional<Code> value;
    if (rest.size() > 1 && rest.ends_with(')')) value = oddly_named_field(rest.substr(0, rest.size() - 1));
    if (!value) {
      tokens_.take();
      const bool counts_all =
          counts && (tokens_.accept("*") || (tokens_.kind() == Tokens::Kind::symbol && tokens_.current() == ")"));
      value = counts_all ? coder().integer(1) : either();
      tokens_.expect(")");
      if (tokens_.kind() != Tokens::Kind::end)
        throw InputError("to compute with a window's results, add a map after it");
    }
    if (!counts) return std::move(*value);
    // No field is ever missing, so anything but a condition counts every tuple.
    return value->type == Type::condition ? coder().unary("int", std::move(*value)) : coder().integer(1);
  }

  std::optional<std::string> accept_any(std::initializer_list<const char*> symbols) {
    for (const char* symbol : symbols) {
      if (tokens_.accept(symbol)) return symbol;
    }
    return std::nullopt;
  }

  // Bounds the recursion, and the work of series inside series.
  Code nested(Code (ExpressionParser::*rule)()) {
    constexpr int kDeepest = 200;
    constexpr int kMostParts = 1'000'000;
    if (++depth_ > kDeepest) throw InputError("it is nested too deeply");
    if (++parts_ > kMostParts) throw InputError("it is too long once its series are written out");
    Code code = (this->*rule)();
    --depth_;
    return code;
  }

  Code both() {
    Code code = negation();
    while (tokens_.accept("and")) code = Coder::logic("and", std::move(code), guarded([this] { return negation(); }));
    return code;
  }

  Code negation() {
    return tokens_.accept("not") ? coder().unary("not", nested(&ExpressionParser::negation)) : comparison();
  }

  Code comparison() {
    const auto accept_comparison = [this] { return accept_any({"==", "!=", "<", "<=", ">", ">="}); };
    Code code = sum();
    if (const auto name = accept_comparison()) code = coder().comparison(*name, std::move(code), sum());
    if (accept_comparison()) throw InputError("comparisons do not chain; join two with 'and'");
    return code;
  }

  Code sum() {
    Code code = product();
    while (const auto name = accept_any({"+", "-"})) code = coder().arithmetic(*name, std::move(code), product());
    return code;
  }

  Code product() {
    Code code = factor();
    while (const auto name = accept_any({"*", "/", "%"})) {
      Code right = factor();
      if (*name != "*" && right.constant == 0 && guards_ == 0) throw InputError("it divides by zero");
      code = coder().arithmetic(*name, std::move(code), std::move(right));
    }
    return code;
  }

  Code factor() {
    if (tokens_.accept("-")) {
      // The least integer has no positive counterpart to negate.
      if (tokens_.kind() == Tokens::Kind::number) return number("-" + tokens_.take());
      return coder().unary("-", nested(&ExpressionParser::factor));
    }
    if (tokens_.accept("+")) return coder().arithmetic("+", coder().integer(0), nested(&ExpressionParser::factor));
    if (const auto word = accept_any({"true", "false"})) return Coder::truth(word == "true");
    if (tokens_.accept("(")) return argument(")");
    if (tokens_.kind() == Tokens::Kind::number) return number(tokens_.take());
    if (tokens_.kind() == Tokens::Kind::text) return text();
    const bool is_quoted = tokens_.kind() == Tokens::Kind::quoted_name;
    const std::string name = take_name("a value");
    if (!is_quoted && tokens_.accept("(")) return call(lower_case(name));
    if (tokens_.accept(".")) return variable(name + '.' + indexed(take_name("a field")), true);
    return variable(indexed(name), !is_quoted);
  }

  // In SQL, double quotes are for names. Taking one for a text would give a wrong answer without a word.
  Code text() {
    const std::string& text = tokens_.current();
    if (tokens_.quote() == '"' && !is_bare_name(text) && !fields_called(text, scope_).empty())
      throw InputError(fmt::format("\"{0}\" may mean a field, or the text '{0}' in single quotes", text));
    return coder().text(tokens_.take());
  }

  std::string take_name(std::string_view wanted) {
    if (tokens_.kind() != Tokens::Kind::name && tokens_.kind() != Tokens::Kind::quoted_name) tokens_.reject(wanted);
    return tokens_.take();
  }

  Code argument(std::string_view ending) {
    Code code = nested(&ExpressionParser::either);
    tokens_.expect(ending);
    return code;
  }

  std::int64_t known_integer(std::string_view what, std::string_view ending) {
    const std::optional<std::int64_t> value = coder().whole_number(argument(ending));
    if (!value) throw InputError(fmt::format("{} must be an integer that depends on no field", what));
    return *value;
  }

  std::string indexed(const std::string& name) {
    return tokens_.accept("[") ? name + std::to_string(known_integer("an index", "]")) : name;
  }

  Code number(const std::string& text) const {
    const std::optional<Numeral> numeral = Numeral::read(text, '.');
    if (!numeral) throw InputError(fmt::format("'{}' is not a number", text));
    const bool is_real =
        text.find_first_of(".eE") != std::string::npos && text.find_first_of("xX") == std::string::npos;
    if (const auto real = numeral->real(); real && is_real) return coder().real(*real);
    if (const auto integer = numeral->integer(); integer && !is_real) return coder().integer(*integer);
    throw InputError(fmt::format("{} is out of range", text));
  }

  Code call(const std::string& name) {
    if (name == "series") return series();
    if (name == "abs" || name == "int" || name == "real") return coder().unary(name, argument(")"));
    if (name == "if") {
      Code condition = argument(",");
      Code yes = guarded([this] { return argument(","); });
      return coder().choice(std::move(condition), std::move(yes), guarded([this] { return argument(")"); }));
    }
    if (name == "min" || name == "max") {
      Code left = argument(",");
      return coder().arithmetic(name, std::move(left), argument(")"));
    }
    if (std::ranges::count(kWindowFunctions, name) != 0)
      throw InputError(fmt::format("'{}' can only be a whole field of an aggregate or a resample", name));
    throw InputError(fmt::format("there is no function '{}'{}", name, suggest(name, kPlainFunctions)));
  }

  // series(i, count, term) is written out, by reading the term again for each i.
  Code series() {
    const std::string counter = take_name("the name of a counter");
    tokens_.expect(",");
    const std::int64_t count = known_integer("the length of a series", ",");
    if (count < 1) throw InputError("a series needs at least one term");
    if (count > INT16_MAX)
      throw InputError(fmt::format("a series of {} terms takes more than the limit of {} steps", count, INT16_MAX));
    if (!counters_.emplace(counter, 0).second) throw InputError(fmt::format("'{}' is a counter already", counter));
    const Tokens start = tokens_;
    Code total = argument(")");
    // Constant terms are summed here, since the coder would keep every partial sum as a literal.
    std::uint64_t known = 0;
    const auto with_known = [&](Code code) {
      if (known == 0) return code;
      return coder().arithmetic("+", std::move(code),
                                coder().integer(static_cast<std::int64_t>(std::exchange(known, 0))));
    };
    while (++counters_[counter] < count) {
      tokens_ = start;
      Code term = argument(")");
      if (total.constant && term.constant) {
        known += *term.constant;
      } else {
        total = coder().arithmetic("+", with_known(std::move(total)), std::move(term));
      }
    }
    counters_.erase(counter);
    return with_known(std::move(total));
  }

  Code variable(const std::string& name, bool may_have_prefix) const {
    if (const auto counter = counters_.find(name); counter != counters_.end()) return coder().integer(counter->second);
    const std::vector<Reference> found = fields_called(name, scope_, may_have_prefix);
    if (scope_.constants.contains(name)) {
      if (!found.empty()) throw InputError(fmt::format("'{}' is both a constant and a field", name));
      return scope_.constants.at(name);
    }
    if (!found.empty()) return load_field(found, scope_);
    std::vector<std::string> known;
    for (const Scope::Tuple& tuple : scope_.tuples) {
      const std::string prefix = name.starts_with(tuple.prefix + '.') ? tuple.prefix + '.' : "";
      for (const Field& field : tuple.schema->fields) known.push_back(prefix + field.name);
    }
    for (const auto& constant : scope_.constants) known.push_back(constant.first);
    throw InputError(
        fmt::format("there is no field or constant '{0}'{1} (a text needs quotes: '{0}')", name, suggest(name, known)));
  }

  const Value& text_;
  const Scope& scope_;
  Tokens tokens_;
  std::map<std::string, std::int64_t> counters_;
  int guards_ = 0;
  int depth_ = 0;
  int parts_ = 0;
};

}  // namespace

Code compile_expression(const Value& text, const Scope& scope) {
  return ExpressionParser(text, scope).whole(&ExpressionParser::expression);
}

Code compile_field_or_expression(const Value& text, const Scope& scope) {
  return ExpressionParser(text, scope).whole(&ExpressionParser::field_or_expression);
}

Fold compile_fold(const Value& text, const Scope& scope) {
  return ExpressionParser(text, scope).whole(&ExpressionParser::fold);
}

std::optional<std::string> name_within(const Value& text, const Scope& scope) {
  if (const auto found = fields_called(trim(text.text), scope); !found.empty()) return found[0].field->name;
  Tokens tokens(text.text);
  tokens.take();
  if (tokens.rest().starts_with(".`")) {
    tokens.take();
    tokens.take();
  }
  const bool is_name = tokens.kind() == Tokens::Kind::name || tokens.kind() == Tokens::Kind::quoted_name;
  return is_name && trim(tokens.rest()).empty() ? std::optional(tokens.current()) : std::nullopt;
}

}  // namespace weir::query
