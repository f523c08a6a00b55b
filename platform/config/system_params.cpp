#include "config/system_params.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace weir {
namespace {

constexpr std::size_t kLongestExpansion = 16 << 20;

template <class T>
std::string canonical(const SystemParam& param, const std::string& text) {
  using Text = Quantity<T>;
  const T value = Text::parse(text);
  if (!param.least.empty() && value < Text::parse(param.least)) {
    throw InputError(fmt::format("{} is out of range: it must be at least {}", text, param.least));
  }
  if (!param.most.empty() && Text::parse(param.most) < value) {
    throw InputError(fmt::format("{} is out of range: it must be at most {}", text, param.most));
  }
  if constexpr (std::is_same_v<T, Bytes>) return std::to_string(value.count);
  return Text::format(value);
}

const std::map<std::string, std::string (*)(const SystemParam&, const std::string&)> kParamTypes{
    {"text", canonical<std::string>},    {"path", canonical<std::string>},     {"bool", canonical<bool>},
    {"count", canonical<std::uint64_t>}, {"integer", canonical<std::int64_t>}, {"number", canonical<double>},
    {"size", canonical<Bytes>},          {"time", canonical<Picos>},           {"frequency", canonical<Frequency>},
    {"bandwidth", canonical<Bandwidth>}};

std::string checked(const SystemParam& param, const Value& value) {
  try {
    std::string text = kParamTypes.at(param.type)(param, value.text);
    if (param.choices.empty()) return text;
    for (const std::string& choice : param.choices) {
      if (lower_case(choice) == lower_case(trim(text))) return choice;
    }
    throw InputError(
        fmt::format("'{}' is not allowed; the choices are {}", value.text, fmt::join(param.choices, ", ")));
  } catch (const InputError& error) {
    throw InputError(value.where, param.name + ": " + error.what());
  }
}

bool is_name(std::string_view name) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::all_of(name.begin(), name.end(), is_part);
}

}  // namespace

void check_name(const std::string& name, const std::string& where) {
  if (is_name(name)) return;
  throw InputError(where,
                   fmt::format("'{}' cannot be a name: start with a letter, and use letters, digits, _ and -", name));
}

void SystemParams::declare(const Yaml& entry) {
  check_name(entry.key, entry.key_where);
  auto param = std::find_if(params_.begin(), params_.end(), [&](const auto& known) { return known.name == entry.key; });
  if (param == params_.end()) param = params_.insert(param, {entry.key, {"", entry.key_where}});
  const std::string what = fmt::format("the param '{}'", entry.key);
  if (!entry.is(Yaml::Shape::map) || entry.is_fitted()) {
    param->value = entry.perhaps_fitted(what);
    return;
  }
  entry.allow_only(what, {"default", "type", "choices", "min", "max", "description"});
  if (const Yaml* value = entry.find("default")) param->value = value->perhaps_fitted("a default");
  if (const Yaml* text = entry.find("description")) param->description = text->scalar("a description").text;
  if (const Yaml* least = entry.find("min")) param->least = least->scalar("min").text;
  if (const Yaml* most = entry.find("max")) param->most = most->scalar("max").text;
  if (const Yaml* choices = entry.find("choices")) {
    param->choices.clear();
    for (const Yaml& choice : choices->list("choices")) param->choices.push_back(choice.scalar("a choice").text);
  }
  if (const Yaml* type = entry.find("type")) {
    param->type = type->scalar("a type").text;
    if (kParamTypes.contains(param->type)) return;
    std::vector<std::string> types;
    types.reserve(kParamTypes.size());
    for (const auto& known : kParamTypes) types.push_back(known.first);
    throw InputError(type->value.where,
                     fmt::format("there is no type '{}'{}", param->type, suggest(param->type, types)));
  }
}

std::size_t SystemParams::index_of(const std::string& name, const std::string& where) const {
  std::vector<std::string> names;
  for (const SystemParam& param : params_) {
    if (param.name == name) return names.size();
    names.push_back(param.name);
  }
  throw InputError(where, fmt::format("the system has no param '{}'{}", name, suggest(name, names)));
}

void SystemParams::assign(const std::string& name, const Value& value) {
  params_[index_of(name, value.where)].value = value;
}

void SystemParams::settle() {
  for (SystemParam& param : params_) param.value.text = checked(param, param.value);
}

Value SystemParams::substitute(const Value& value) const {
  const std::string& text = value.text;
  // A whole value keeps its param's place, so that errors and relative paths lead back to where it was typed.
  if (text.starts_with('$')) {
    const bool braced = text.starts_with("${") && text.ends_with('}');
    const std::string name = braced ? text.substr(2, text.size() - 3) : text.substr(1);
    if (is_name(name)) {
      Value whole = params_[index_of(name, value.where)].value;
      if (!value.fitted_to.empty()) whole.fitted_to = value.fitted_to;
      return whole;
    }
  }
  Value result{"", value.where, value.base, value.fitted_to};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "${") == 0) {
      const std::size_t end = text.find('}', at);
      if (end == std::string::npos) throw InputError(value.where, "'${' has no '}'; write '$$' for a dollar sign");
      const SystemParam& param = params_[index_of(text.substr(at + 2, end - at - 2), value.where)];
      if (at == 0 && param.type == "path") result.base = param.value.base;
      result.text += param.value.text;
      if (result.text.size() > kLongestExpansion)
        throw InputError(value.where, "with its params put in, this value is past the limit of 16 MiB");
      at = end;
    } else {
      result.text += text[at];
      if (text.compare(at, 2, "$$") == 0) ++at;
    }
  }
  return result;
}

Condition::Condition(const Value& text) {
  const std::size_t equals = text.text.find('=');
  if (equals == std::string::npos)
    throw InputError(text.where, fmt::format("'{}' must be a condition such as mode=normal", text.text));
  is_negated = text.text.substr(0, equals).ends_with('!');
  for (const std::string& name : split(text.text.substr(0, is_negated ? equals - 1 : equals), '|'))
    params.emplace_back(trim(name));
  value = trim(text.text.substr(equals + 1));
}

bool SystemParams::holds(const Value& text) const {
  const Condition condition(text);
  const auto holds_for = [&](const std::string& name) {
    const SystemParam& param = params_[index_of(name, text.where)];
    return (checked(param, {condition.value, text.where}) == param.value.text) != condition.is_negated;
  };
  return std::ranges::count_if(condition.params, holds_for) != 0;  // So that each name is checked.
}

}  // namespace weir
