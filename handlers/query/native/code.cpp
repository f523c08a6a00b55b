#include "query/native/code.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <utility>

#include "base/error.hpp"

namespace weir::query {
namespace {

constexpr std::size_t kMostQuerySteps = INT16_MAX;

void append_steps(Code& code, const Code& more) {
  if (code.steps.size() + more.steps.size() >= kMostQuerySteps)
    throw InputError(fmt::format("it takes more than the limit of {} steps", kMostQuerySteps));
  code.steps.insert(code.steps.end(), more.steps.begin(), more.steps.end());
  code.depth = std::max(code.depth, more.depth);
  code.constant.reset();
}

// A right side that is a plain load becomes the action's operand. Any other needs the left to wait on the stack.
Code combined(Code left, weir_query_action action, Code right, Type result) {
  if (right.steps.size() == 1) {
    right.steps[0].action = action;
  } else {
    right.steps[0].action = WEIR_DO_PUSH_AND_LOAD;
    right.steps.push_back({static_cast<std::uint8_t>(action), WEIR_OPERAND_STACK, 0});
    if (++right.depth > WEIR_QUERY_MAX_DEPTH)
      throw InputError(fmt::format("it nests deeper than the limit of {}", WEIR_QUERY_MAX_DEPTH));
  }
  append_steps(left, right);
  left.type = result;
  return left;
}

std::int64_t worked_out(weir_query_action action, __int128_t a, __int128_t b) {
  switch (action) {
      // clang-format off
    case WEIR_DO_ADD: return static_cast<std::int64_t>(a + b);
    case WEIR_DO_SUBTRACT: return static_cast<std::int64_t>(a - b);
    case WEIR_DO_MULTIPLY: return static_cast<std::int64_t>(a * b);
    case WEIR_DO_DIVIDE: return static_cast<std::int64_t>(a / b);
    case WEIR_DO_REMAINDER: return static_cast<std::int64_t>(a % b);
    case WEIR_DO_MIN: return static_cast<std::int64_t>(std::min(a, b));
    default: return static_cast<std::int64_t>(std::max(a, b));
      // clang-format on
  }
}

void need_number(std::string_view name, const Code& code) {
  if (!code.is_number()) throw InputError(fmt::format("'{}' needs a number, not {}", name, code.kind()));
}

void need_condition(std::string_view name, const Code& code) {
  if (code.type != Type::condition) throw InputError(fmt::format("'{}' needs a condition, not {}", name, code.kind()));
}

template <class T>
std::string bytes_of_literal(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

const char* Code::kind() const {
  if (is_number()) return "a number";
  return type == Type::text ? "a text" : "a condition";
}

void Code::then(weir_query_action action, std::size_t argument) {
  steps.push_back({static_cast<std::uint8_t>(action), WEIR_OPERAND_ARGUMENT, static_cast<std::int16_t>(argument)});
  constant.reset();
}

void Code::put_as(const Field& field) {
  if (field.type == Type::text) return then(WEIR_DO_PUT_TEXT, field.bytes());
  then(field.bytes() == 4 ? WEIR_DO_PUT_INT32 : WEIR_DO_PUT_WIDE);
}

Code Coder::literal(Type type, weir_query_operand operand, std::string bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4);
  const auto [entry, is_new] = literal_offsets_.try_emplace(bytes, literals_.size());
  if (is_new) literals_ += bytes;
  if (literals_.size() > INT16_MAX) throw InputError("the query's texts and large numbers take more than 32 KiB");
  return {type, {{WEIR_DO_LOAD, static_cast<std::uint8_t>(operand), static_cast<std::int16_t>(entry->second)}}};
}

Code Coder::integer(std::int64_t value) {
  Code code;
  if (value == static_cast<std::int16_t>(value)) {
    code.then(WEIR_DO_LOAD, value);
  } else {
    code = literal(Type::int64, WEIR_OPERAND_LITERAL_WIDE, bytes_of_literal(value));
  }
  code.constant = value;
  return code;
}

Code Coder::real(double value) { return literal(Type::real, WEIR_OPERAND_LITERAL_WIDE, bytes_of_literal(value)); }

std::optional<std::int64_t> Coder::whole_number(const Code& code) const {
  if (code.type != Type::real || code.steps.size() != 1 || code.steps[0].operand != WEIR_OPERAND_LITERAL_WIDE)
    return code.constant;
  double value = 0;
  std::memcpy(&value, &literals_[code.steps[0].argument], sizeof value);
  if (value != std::trunc(value) || std::abs(value) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

Code Coder::text(const std::string& value) {
  Code code = literal(Type::text, WEIR_OPERAND_LITERAL_TEXT, value + '\0');
  code.length = value.size();
  return code;
}

Code Coder::truth(bool value) {
  Code code{Type::condition};
  code.then(WEIR_DO_LOAD, value ? 1 : 0);
  return code;
}

Code Coder::field(const Field& field, bool in_second_tuple) {
  std::uint8_t operand = in_second_tuple ? WEIR_OPERAND_SECOND_INT32 : WEIR_OPERAND_INT32;
  if (field.bytes() == 8) operand = in_second_tuple ? WEIR_OPERAND_SECOND_WIDE : WEIR_OPERAND_WIDE;
  if (field.type == Type::text) operand = in_second_tuple ? WEIR_OPERAND_SECOND_TEXT : WEIR_OPERAND_TEXT;
  return {field.type, {{WEIR_DO_LOAD, operand, static_cast<std::int16_t>(field.offset)}}, field.length};
}

Code Coder::as_real(Code number) {
  if (number.constant) return real(static_cast<double>(*number.constant));
  if (number.type != Type::real) number.then(WEIR_DO_TO_REAL);
  number.type = Type::real;
  return number;
}

Code Coder::arithmetic(std::string_view name, Code left, Code right) {
  static const std::map<std::string_view, std::pair<weir_query_action, weir_query_action>> kActions{
      {"+", {WEIR_DO_ADD, WEIR_DO_ADD_REAL}},           {"-", {WEIR_DO_SUBTRACT, WEIR_DO_SUBTRACT_REAL}},
      {"*", {WEIR_DO_MULTIPLY, WEIR_DO_MULTIPLY_REAL}}, {"/", {WEIR_DO_DIVIDE, WEIR_DO_DIVIDE_REAL}},
      {"%", {WEIR_DO_REMAINDER, WEIR_DO_REMAINDER}},    {"min", {WEIR_DO_MIN, WEIR_DO_MIN_REAL}},
      {"max", {WEIR_DO_MAX, WEIR_DO_MAX_REAL}}};
  const auto [on_integers, on_reals] = kActions.at(name);
  need_number(name, left);
  need_number(name, right);
  const bool fails_if_run = (name == "/" || name == "%") && right.constant == 0;
  if (left.constant && right.constant && !fails_if_run)
    return integer(worked_out(on_integers, *left.constant, *right.constant));
  if (left.is_integer() && right.is_integer())
    return combined(std::move(left), on_integers, std::move(right), Type::int64);
  if (name == "%") throw InputError("'%' needs integers; int() makes one of a real");
  left = as_real(std::move(left));
  return combined(std::move(left), on_reals, as_real(std::move(right)), Type::real);
}

Code Coder::comparison(std::string_view name, Code left, Code right) {
  static const std::map<std::string_view, weir_query_action> kActions{
      {"==", WEIR_DO_EQUAL},         {"!=", WEIR_DO_UNEQUAL}, {"<", WEIR_DO_LESS},
      {"<=", WEIR_DO_LESS_OR_EQUAL}, {">", WEIR_DO_GREATER},  {">=", WEIR_DO_GREATER_OR_EQUAL}};
  if (std::string_view(left.kind()) != right.kind())
    throw InputError(fmt::format("'{}' cannot compare {} with {}", name, left.kind(), right.kind()));
  if (left.type == Type::text) {
    left = combined(std::move(left), WEIR_DO_COMPARE_TEXT, std::exchange(right, integer(0)), Type::int64);
  } else if (left.type == Type::real || right.type == Type::real) {
    left = as_real(std::move(left));
    left = combined(std::move(left), WEIR_DO_COMPARE_REAL, as_real(std::exchange(right, integer(0))), Type::int64);
  }
  return combined(std::move(left), kActions.at(name), std::move(right), Type::condition);
}

Code Coder::logic(std::string_view name, Code left, const Code& right) {
  need_condition(name, left);
  need_condition(name, right);
  left.then(name == "and" ? WEIR_DO_SKIP_IF_FALSE : WEIR_DO_SKIP_IF_TRUE, right.steps.size());
  append_steps(left, right);
  return left;
}

Code Coder::unary(std::string_view name, Code operand) {
  if (name == "not") {
    need_condition(name, operand);
    return comparison("==", std::move(operand), truth(false));
  }
  if (name == "int" && operand.type == Type::condition) operand.type = Type::int64;
  need_number(name, operand);
  if (name == "-") return arithmetic("*", std::move(operand), integer(-1));
  if (name == "real") return as_real(std::move(operand));
  const bool is_real = operand.type == Type::real;
  if (name == "abs") operand.then(is_real ? WEIR_DO_ABS_REAL : WEIR_DO_ABS);
  if (name == "int" && is_real) operand.then(WEIR_DO_TO_INTEGER);
  operand.type = name == "abs" && is_real ? Type::real : Type::int64;
  return operand;
}

Code Coder::choice(Code condition, Code yes, Code no) {
  need_condition("if", condition);
  if (std::string_view(yes.kind()) != no.kind())
    throw InputError(fmt::format("'if' cannot choose between {} and {}", yes.kind(), no.kind()));
  if (yes.type == Type::real || no.type == Type::real) {
    yes = as_real(std::move(yes));
    no = as_real(std::move(no));
  }
  yes.then(WEIR_DO_SKIP, no.steps.size());
  condition.then(WEIR_DO_SKIP_IF_FALSE, yes.steps.size());
  append_steps(condition, yes);
  append_steps(condition, no);
  condition.type = yes.type == no.type ? yes.type : Type::int64;
  condition.length = std::max(yes.length, no.length);
  return condition;
}

}  // namespace weir::query
