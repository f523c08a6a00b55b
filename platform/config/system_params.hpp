#pragma once

#include "config/yaml.hpp"

namespace weir {

// A named setting that a system file offers to its users.
struct SystemParam {
  std::string name;
  Value value;
  std::string type = "text";
  std::string description = {};
  std::vector<std::string> choices = {};
  std::string least = {};
  std::string most = {};
};

// The key of a branch of `when`, such as "mode=normal", "input!=" or "left|right=0".
struct Condition {
  std::vector<std::string> params;  // It holds if it does for any of them.
  std::string value;
  bool is_negated;

  explicit Condition(const Value& text);
};

class SystemParams {
 public:
  // From an entry of `params`. A later one with the same name changes only what it mentions.
  void declare(const Yaml& entry);
  void assign(const std::string& name, const Value& value);

  // Checks each value, and puts it in the form that guests get: "true", or a size as a number of bytes.
  void settle();

  // Expands $name, when it is the whole value, and ${name}. "$$" is a dollar sign.
  Value substitute(const Value& value) const;

  // For a condition such as "mode=normal".
  bool holds(const Value& text) const;

  const std::vector<SystemParam>& all() const { return params_; }

 private:
  std::size_t index_of(const std::string& name, const std::string& where) const;

  std::vector<SystemParam> params_;
};

// Names of nodes, params and workloads must be fit for keys and globs.
void check_name(const std::string& name, const std::string& where);

}  // namespace weir
