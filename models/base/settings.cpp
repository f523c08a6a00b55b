#include "base/settings.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir {

void Settings::add(Setting setting) {
  const std::string& first = setting.key.front();
  by_first_part_[is_glob(first) ? "" : first].push_back(all_.size());
  all_.push_back(std::move(setting));
}

void Settings::add(const std::string& key, const Value& value) {
  add({.key = split(key, '.'), .values = {value}, .where = value.where});
}

std::vector<const Setting*> Settings::starting_at(const std::string& name) const {
  std::set<std::size_t> indices;
  for (const std::string_view first : {std::string_view(), without_index(name), std::string_view(name)}) {
    const auto found = by_first_part_.find(first);
    if (found != by_first_part_.end()) indices.insert(found->second.begin(), found->second.end());
  }
  std::vector<const Setting*> settings;
  settings.reserve(indices.size());
  for (const std::size_t index : indices) settings.push_back(&all_[index]);
  std::stable_sort(settings.begin(), settings.end(), [](auto* a, auto* b) { return a->layer < b->layer; });
  return settings;
}

// Swapping a block's model must not make errors of what a lower layer said about the old one, or its parts.
bool Settings::model_was_replaced(const Setting& unused) const {
  const std::vector<std::string> owner = split(unused.trail.owner, '.');
  return std::any_of(all_.begin(), all_.end(), [&](const Setting& other) {
    return other.layer > unused.layer && other.key.back() == "model" && other.key.size() <= owner.size() + 1 &&
           std::equal(other.key.begin(), other.key.end() - 1, owner.begin(), [](const auto& part, const auto& name) {
             return part == without_index(name) || glob_matches(part, name);
           });
  });
}

void Settings::check_all_used(const std::vector<std::string>& top_names) const {
  for (const Setting& setting : all_) {
    const Setting::Trail& trail = setting.trail;
    if (trail.used || model_was_replaced(setting)) continue;
    const std::string& part = setting.key[trail.depth];
    const std::vector<std::string> names =
        trail.depth == 0 ? top_names : std::vector(trail.names.begin(), trail.names.end());
    const bool is_last = trail.depth + 1 == setting.key.size();
    const std::string owner = trail.depth == 0 ? "the system" : trail.owner;
    if (std::find(names.begin(), names.end(), part) != names.end()) {
      throw InputError(setting.where, is_last ? fmt::format("'{0}' in {1} is a block; set one of its parameters, as in "
                                                            "{0}.NAME",
                                                            part, owner)
                                              : fmt::format("'{}' in {} has nothing inside it called '{}'", part, owner,
                                                            setting.key[trail.depth + 1]));
    }
    const char* what = trail.depth == 0 ? (is_last ? "param" : "node") : (is_last ? "parameter" : "block");
    throw InputError(setting.where, fmt::format("{} has no {} '{}'{}", owner, what, part, suggest(part, names)));
  }
}

const std::vector<Value>& items_of(const Setting* setting) {
  static const std::vector<Value> kNone;
  if (setting == nullptr) return kNone;
  if (setting->is_list) return setting->values;
  const Value& all = setting->values.front();
  if (setting->parts.empty() && !all.text.empty()) {
    for (const std::string& item : split(all.text, ',')) setting->parts.push_back({item, all.where, all.base});
  }
  return setting->parts;
}

Presets::Presets(const Presets& base, std::initializer_list<Entry> entries) : Presets(entries) {
  settings_.insert(settings_.begin(), base.settings_.begin(), base.settings_.end());
}

Presets::Presets(std::initializer_list<Entry> entries) : entries_(entries) {
  for (const Entry& entry : entries_) {
    settings_.push_back({.key = split(entry.key, '.'), .values = {{entry.value}}, .preset_origin = &entry.origin});
  }
}

}  // namespace weir
