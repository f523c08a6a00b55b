#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace weir {

class Component;

// What a parameter or counter says about itself. Instances keep none of it: it goes to a Recorder, if there is one.
struct Declaration {
  std::string path;
  std::string unit;
  std::string description;
  std::string default_value = {};
  std::string value = {};
  std::string range = {};
  Origin origin = {};
  std::vector<Value> items = {};  // of a list or a path
};

struct Recorder {
  std::vector<Declaration> params;
  std::vector<Declaration> counters;
  std::map<std::string, Value> fitted;  // the values in use that were fitted to a claim, by path
};

// The place of one block in the system, and the settings that can still reach it.
class Config {
 public:
  // What reaches one parameter: the last user's setting and the outermost preset. Either may be null.
  struct Match {
    const Setting* user = nullptr;
    const Setting* preset = nullptr;
    const Setting* winner() const { return user != nullptr ? user : preset; }
  };

  explicit Config(const Settings& settings) : settings_(&settings) {}

  // A key's part reaches `name` if it matches as a glob, or is `name` without its index: "cpu" reaches "cpu3".
  Config child(Component& parent, const std::string& name) const;
  Config with(const Presets& presets) const;
  // What reaches `group` reaches this block too, but within a layer its own settings win.
  Config within(const Config& group) const;
  Config recorded_by(Recorder* recorder) const;

  Match find(const char* param) const;

  // True if the same settings reach both, so that blocks of one model are alike.
  bool same_settings(const Config& other) const { return scope_ == other.scope_; }

  bool has_settings() const { return !scope_.empty(); }

  Component* parent() const { return parent_; }
  const std::string& name() const { return name_; }
  std::string path() const;
  std::string path_of(const char* member) const;
  Recorder* recorder() const { return recorder_; }

 private:
  struct Reach {
    const Setting* setting;
    std::size_t depth;  // the parts of its key that are matched
    bool operator==(const Reach&) const = default;
  };

  Config() = default;
  void leave_trail(const Reach& reach, const std::string& name) const;

  const Settings* settings_ = nullptr;  // at the root alone
  Component* parent_ = nullptr;
  std::string name_;
  std::vector<Reach> scope_;
  Recorder* recorder_ = nullptr;
};

}  // namespace weir
