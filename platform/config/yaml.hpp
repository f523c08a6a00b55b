#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace weir {

// A piece of a YAML file, with its place. Scalars stay text, and aliases are expanded.
struct Yaml {
  enum class Shape { scalar, list, map };

  Shape shape = Shape::scalar;
  Value value;           // for every shape: `where` and `base`
  std::string key = {};  // if it is an entry of a map
  std::string key_where = {};
  std::vector<Yaml> items = {};

  bool is(Shape wanted) const { return shape == wanted; }
  const Yaml* find(std::string_view name) const;

  // Each throws if this has another shape. `what` names it in the error. An empty value is an empty map or list.
  const Value& scalar(std::string_view what) const;
  const std::vector<Yaml>& entries(std::string_view what) const;
  const std::vector<Yaml>& list(std::string_view what) const;

  // Whether this is {value: X, fitted_to: CLAIM}.
  bool is_fitted() const { return is(Shape::map) && find("fitted_to") != nullptr; }
  // A single value, which may be written in that form.
  Value perhaps_fitted(std::string_view what) const;

  // On one line, with each scalar passed through `change`.
  std::string flow_text(const std::function<Value(const Value&)>& change = std::identity()) const;

  // Throws for a key that is not among these.
  void allow_only(std::string_view what, const std::vector<std::string>& keys) const;
};

// Refuses duplicate keys, and files past the limits on size, nesting and expansion of aliases.
Yaml read_yaml(const std::filesystem::path& path, const std::string& where);
// The same for a value that is itself YAML. All that is in it has the value's place.
Yaml parse_yaml(const Value& value);

}  // namespace weir
