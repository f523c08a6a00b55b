#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/yaml.hpp"

namespace weir::query {

// A condition is stored as an int32 of 0 or 1.
enum class Type { condition, int32, int64, real, text };

struct Field {
  std::string name;
  Type type;
  std::uint32_t length = 0;  // of a text, at most
  std::uint32_t offset = 0;

  std::uint32_t bytes() const;
};

struct Schema {
  std::vector<Field> fields;
  std::uint32_t bytes = 0;

  // Lays it out after the others. Throws if its name is taken, or the tuple gets too large.
  void add(Field field, const std::string& where);
  const Field* find(std::string_view name) const;
  std::vector<std::string> names() const;
};

// From a map of names to types.
Schema read_schema(const Yaml& entry);

// The paper's 164 bytes: `ts`, and `v0` to `v39`.
Schema generated_schema();

// For streams and constants; a field may have any name. Throws unless it is a letter or underscore, and then more of
// those and digits.
void check_name(const std::string& name, const std::string& where);

}  // namespace weir::query
