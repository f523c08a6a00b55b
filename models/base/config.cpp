#include "base/config.hpp"

#include "base/component.hpp"
#include "base/text.hpp"

namespace weir {
namespace {

bool part_matches(const std::string& part, const std::string& name) {
  return part == name || (is_glob(part) && glob_matches(part, name));
}

}  // namespace

Config Config::child(Component& parent, const std::string& name) const {
  Config child;
  child.parent_ = &parent;
  child.name_ = name;
  child.recorder_ = recorder_;
  const auto descend = [&](const Reach& reach) {
    const std::vector<std::string>& key = reach.setting->key;
    const std::string& part = key[reach.depth];
    if (reach.depth + 1 < key.size() && (part == without_index(name) || part_matches(part, name))) {
      child.scope_.push_back({reach.setting, reach.depth + 1});
    }
  };
  if (settings_ != nullptr) {
    for (const Setting* setting : settings_->starting_at(name)) descend({setting, 0});
  }
  for (const Reach& reach : scope_) {
    leave_trail(reach, name);
    descend(reach);
  }
  return child;
}

Config Config::with(const Presets& presets) const {
  Config result = *this;
  result.scope_.clear();
  for (const Setting& setting : presets.settings()) result.scope_.push_back({&setting, 0});
  result.scope_.insert(result.scope_.end(), scope_.begin(), scope_.end());
  return result;
}

Config Config::recorded_by(Recorder* recorder) const {
  Config result = *this;
  result.recorder_ = recorder;
  return result;
}

Config Config::within(const Config& group) const {
  Config result = *this;
  result.scope_.insert(result.scope_.begin(), group.scope_.begin(), group.scope_.end());
  std::ranges::stable_sort(result.scope_, {}, [](const Reach& reach) { return reach.setting->layer; });
  return result;
}

Config::Match Config::find(const char* param) const {
  Match match;
  const std::string name = param;
  for (const Reach& reach : scope_) {
    const Setting& setting = *reach.setting;
    if (reach.depth + 1 != setting.key.size() || !part_matches(setting.key.back(), name)) {
      leave_trail(reach, name);
    } else if (setting.preset_origin != nullptr) {
      match.preset = &setting;
    } else {
      setting.trail.used = true;
      match.user = &setting;
    }
  }
  return match;
}

std::string Config::path() const { return parent_ == nullptr ? name_ : parent_->config().path_of(name_.c_str()); }

std::string Config::path_of(const char* member) const { return name_.empty() ? member : path() + "." + member; }

void Config::leave_trail(const Reach& reach, const std::string& name) const {
  Setting::Trail& trail = reach.setting->trail;
  if (reach.setting->preset_origin != nullptr || trail.used || reach.depth < trail.depth) return;
  if (reach.depth > trail.depth || trail.owner.empty()) trail = {.depth = reach.depth, .owner = path(), .names = {}};
  trail.names.insert(name);
}

}  // namespace weir
