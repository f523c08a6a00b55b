#include "query/expression.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/tokens.hpp"

namespace weir::query {
namespace {

const std::vector<std::string> kPlainFunctions{"abs", "int", "real", "min", "max", "if", "series"};
const std::vector<std::string> kWindowFunctions{"count", "sum", "avg", "min", "max", "first", "last"};

// Recursive descent, with a method for each level of precedence.
class ExpressionParser {
 public:
  ExpressionParser(const Value& text, const Scope& scope) : text_(text), scope_(scope), tokens_(text.text) {}

  template <class Result>
  Result whole(Result (ExpressionParser::*rule)()) {
    if (trim(text_.text).empty()) throw InputError(text_.where, "an expression is missing");
    try {
      tokens_.take();
      Result result = (this->*rule)();
      if (tokens_.kind() != Tokens::Kind::end) tokens_.reject("an operator or the end");
      return result;
    } catch (const InputError& error) {
      throw InputError(text_.where, fmt::format("in `{}`: {}", tokens_.context(), error.what()));
    }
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
    const std::string name = lower_case(tokens_.take());
    if (std::ranges::count(kWindowFunctions, name) == 0 || !tokens_.accept("("))
      throw InputError(fmt::format("a window's field must be one of {}(...)", fmt::join(kWindowFunctions, "(...), ")));
    Code value = name == "count" ? counted() : either();
    tokens_.expect(")");
    if (tokens_.kind() != Tokens::Kind::end) throw InputError("to compute with a window's results, add a map after it");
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

  // No field is ever missing, so anything but a condition counts every tuple.
  Code counted() {
    if (tokens_.accept("*") || tokens_.current() == ")") return coder().integer(1);
    Code code = either();
    return code.type == Type::condition ? coder().unary("int", std::move(code)) : coder().integer(1);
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
    if (const auto word = accept_any({"true", "false"})) return Coder::truth(word == "true");
    if (tokens_.accept("(")) return argument(")");
    if (tokens_.kind() == Tokens::Kind::number) return number(tokens_.take());
    if (tokens_.kind() == Tokens::Kind::text) return coder().text(tokens_.take());
    const std::string name = take_name("a value");
    if (tokens_.accept("(")) return call(lower_case(name));
    if (tokens_.accept(".")) return field(name, indexed(take_name("a field")));
    return variable(indexed(name));
  }

  std::string take_name(std::string_view wanted) {
    if (tokens_.kind() != Tokens::Kind::name) tokens_.reject(wanted);
    return tokens_.take();
  }

  Code argument(std::string_view ending) {
    Code code = nested(&ExpressionParser::either);
    tokens_.expect(ending);
    return code;
  }

  std::int64_t known_integer(std::string_view what, std::string_view ending) {
    const Code code = argument(ending);
    if (!code.constant) throw InputError(fmt::format("{} must be an integer that depends on no field", what));
    return *code.constant;
  }

  std::string indexed(const std::string& name) {
    return tokens_.accept("[") ? name + std::to_string(known_integer("an index", "]")) : name;
  }

  Code number(std::string text) const {
    std::erase(text, '_');
    const auto read = [&](auto value) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (end != text.data() + text.size()) throw InputError(fmt::format("'{}' is not a number", text));
      if (error != std::errc()) throw InputError(fmt::format("{} is out of range", text));
      return value;
    };
    return text.find_first_of(".eE") == std::string::npos ? coder().integer(read(std::int64_t{}))
                                                          : coder().real(read(0.0));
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

  Code field(const std::string& prefix, const std::string& name) const {
    const auto tuple = std::ranges::find(scope_.tuples, prefix, &Scope::Tuple::prefix);
    if (tuple == scope_.tuples.end()) throw InputError(fmt::format("there is no tuple '{}' here", prefix));
    if (const Field* found = tuple->schema->find(name)) return Coder::field(*found, tuple != scope_.tuples.begin());
    throw InputError(fmt::format("there is no field '{}.{}'{}", prefix, name, suggest(name, tuple->schema->names())));
  }

  Code variable(const std::string& name) const {
    if (const auto counter = counters_.find(name); counter != counters_.end()) return coder().integer(counter->second);
    std::vector<Code> meanings;
    if (scope_.constants.contains(name)) meanings.push_back(scope_.constants.at(name));
    for (const Scope::Tuple& tuple : scope_.tuples) {
      if (tuple.schema->find(name) != nullptr) meanings.push_back(field(tuple.prefix, name));
    }
    if (meanings.size() == 1) return meanings[0];
    if (scope_.constants.contains(name)) throw InputError(fmt::format("'{}' is both a constant and a field", name));
    if (!meanings.empty()) throw InputError(fmt::format("both tuples have '{0}'; write left.{0} or right.{0}", name));
    std::vector<std::string> known;
    for (const Scope::Tuple& tuple : scope_.tuples) std::ranges::move(tuple.schema->names(), std::back_inserter(known));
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
  return ExpressionParser(text, scope).whole(&ExpressionParser::either);
}

Fold compile_fold(const Value& text, const Scope& scope) {
  return ExpressionParser(text, scope).whole(&ExpressionParser::fold);
}

}  // namespace weir::query
