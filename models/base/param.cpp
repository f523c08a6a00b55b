#include "base/param.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace weir {

ParamBase::ParamBase(const Config& config, const char* name)
    : config_(&config), name_(name), match_(config.find(name)) {}

std::string ParamBase::where() const {
  if (match_.user == nullptr) return "";
  return match_.user->is_list ? match_.user->where : match_.user->values.front().where;
}

void ParamBase::reject(const std::string& cause) const {
  throw InputError(where(), config_->path_of(name_) + ": " + cause);
}

const Value& ParamBase::single_value(const Setting& setting) const {
  if (setting.is_list) reject("takes one value, not a list");
  return setting.values.front();
}

void ParamBase::record(Declaration declaration) const {
  declaration.path = config_->path_of(name_);
  if (match_.preset != nullptr) declaration.origin = *match_.preset->preset_origin;
  const bool takes_fitted_default = !is_set() && declaration.origin.kind == std::string_view(fitted("").kind);
  const std::string claim = takes_fitted_default                ? declaration.origin.note
                            : is_set() && !match_.user->is_list ? match_.user->values.front().fitted_to
                                                                : "";
  if (!claim.empty()) config_->recorder()->fitted[declaration.path] = {.text = declaration.value, .fitted_to = claim};
  config_->recorder()->params.push_back(std::move(declaration));
}

Choice::Choice(const Config& config, const char* name, const char* default_value,
               const std::vector<std::string>& choices, const char* description, Origin origin)
    : ParamBase(config, name) {
  const std::string fallback = match().preset != nullptr ? single_value(*match().preset).text : default_value;
  const std::string typed = is_set() ? single_value(*match().user).text : fallback;
  const auto found = std::find_if(choices.begin(), choices.end(), [&](const std::string& choice) {
    return choice == typed || lower_case(choice) == lower_case(trim(typed));
  });
  if (found == choices.end()) reject(fmt::format("'{}' is unknown{}", typed, suggest(typed, choices)));
  value_ = *found;
  if (recording())
    record({"", "choice", description, fallback, value_, fmt::to_string(fmt::join(choices, ", ")), origin});
}

ListParam::ListParam(Component& owner, const char* name, Of items, const char* description)
    : ParamBase(owner.config(), name), values_(&items_of(match().winner())) {
  if (!recording()) return;
  std::vector<std::string> texts;
  for (const Value& value : *values_) texts.push_back(value.text);
  const char* unit = items == Of::paths ? "paths" : "texts";
  const std::string preset = match().preset != nullptr ? match().preset->values.front().text : "";
  record({"",
          unit,
          description,
          fmt::to_string(fmt::join(split(preset, ','), ", ")),
          fmt::to_string(fmt::join(texts, ", ")),
          "",
          {},
          *values_});
}

PathParam::PathParam(Component& owner, const char* name, const char* default_value, const char* description)
    : ParamBase(owner.config(), name),
      value_(match().winner() != nullptr ? single_value(*match().winner()) : Value{default_value}) {
  if (recording()) record({"", "path", description, default_value, value_.text, "", {}, {value_}});
}

}  // namespace weir
