#pragma once

#include <deque>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace weir {

// Where a default comes from.
struct Origin {
  const char* kind = "";  // empty for a parameter that describes no hardware
  const char* note = "";
};
inline constexpr Origin kPaper{"paper"};
constexpr Origin assumed(const char* reason) { return {"assumed", reason}; }
constexpr Origin measured(const char* machine) { return {"measured", machine}; }
constexpr Origin fitted(const char* claim) { return {"fitted", claim}; }

// Text as a user typed it. Only the parameter that receives it knows its type.
struct Value {
  std::string text;
  std::string where = {};           // for errors: "system.yaml:14:7"
  std::filesystem::path base = {};  // a relative path starts here
  std::string fitted_to = {};       // the claim, if its file says that it was chosen to meet one
};

// One assignment, such as `host*.cpu.clock = 3 GHz`.
struct Setting {
  std::vector<std::string> key;
  std::vector<Value> values;  // exactly one, unless it is a list
  bool is_list = false;
  std::string where = {};  // of the key
  int layer = 0;           // each file is a layer over those that it extends, and the command line is the last
  const Origin* preset_origin = nullptr;

  // How far the key got, for the error if it reaches no parameter.
  struct Trail {
    bool used = false;
    std::size_t depth = 0;
    std::string owner;
    std::set<std::string> names;
  };
  mutable Trail trail = {};
  mutable std::vector<Value> parts = {};  // for items_of(), and shared by all the blocks that the setting reaches
};

// As a list: its values, or the parts of its one value between commas. None if it is null.
const std::vector<Value>& items_of(const Setting* setting);

// All that users have set. Of two settings that reach one parameter, the higher layer wins, and then the later.
class Settings {
 public:
  void add(Setting setting);
  void add(const std::string& key, const Value& value);

  const std::deque<Setting>& all() const { return all_; }
  // The settings whose first part may match `name`, in order. Indexed, since each of 10,000 nodes may have its own.
  std::vector<const Setting*> starting_at(const std::string& name) const;

  // Throws for the first setting that reached no parameter. `top_names` are the names that a key may start with.
  void check_all_used(const std::vector<std::string>& top_names) const;

 private:
  bool model_was_replaced(const Setting& unused) const;

  std::deque<Setting> all_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> by_first_part_;  // globs are under ""
};

// Defaults that an owner gives to the blocks inside it, such as a host's cache sizes. Users' settings override them.
// Keep one in a static: configurations point into it.
class Presets {
 public:
  struct Entry {
    const char* key;
    const char* value;
    Origin origin = {};
  };

  Presets(std::initializer_list<Entry> entries);
  // Those of `base`, but these go before them.
  Presets(const Presets& base, std::initializer_list<Entry> entries);
  Presets(const Presets&) = delete;
  Presets& operator=(const Presets&) = delete;

  const std::vector<Setting>& settings() const { return settings_; }

 private:
  std::vector<Entry> entries_;
  std::vector<Setting> settings_;
};

}  // namespace weir
