#include "query/native/schema.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <utility>

#include <weir/abi/query.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::query {
namespace {

// Takes such as "[40]" off the end of a type, and gives the number. Gives 0 if there is no such ending.
std::uint32_t take_type_suffix(std::string& type, std::string_view brackets, const std::string& where) {
  const std::size_t open = type.rfind(brackets[0]);
  if (open == std::string::npos || !type.ends_with(brackets[1])) return 0;
  const std::string_view digits = trim(std::string_view(type).substr(open + 1, type.size() - open - 2));
  std::uint32_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() || number == 0 ||
      number >= WEIR_QUERY_MAX_TUPLE_BYTES) {
    throw InputError(
        where, fmt::format("'{}' needs a number from 1 to {} in its brackets", type, WEIR_QUERY_MAX_TUPLE_BYTES - 1));
  }
  type = trim(type.substr(0, open));
  return number;
}

Field field_of_type(std::string type, const std::string& where) {
  const std::string written = type;
  const std::uint32_t length = take_type_suffix(type, "()", where);
  if (type == "text" && length != 0) return {"", Type::text, length};
  if (type == "text") throw InputError(where, "a text needs its greatest length in bytes, as in text(16)");
  if (written == "int32") return {"", Type::int32};
  if (written == "int64") return {"", Type::int64};
  if (written == "real") return {"", Type::real};
  throw InputError(where, fmt::format("there is no type '{}'; the types are int32, int64, real and text(N)", written));
}

}  // namespace

std::uint32_t Field::bytes() const {
  if (type == Type::text) return length / 4 * 4 + 4;  // with a final zero
  return type == Type::int64 || type == Type::real ? 8 : 4;
}

void Schema::add(Field field, const std::string& where) {
  if (find(field.name) != nullptr) throw InputError(where, fmt::format("two fields are called '{}'", field.name));
  field.offset = std::exchange(bytes, bytes + field.bytes());
  if (bytes > WEIR_QUERY_MAX_TUPLE_BYTES) {
    throw InputError(where, fmt::format("with '{}', a tuple is larger than the limit of {} bytes", field.name,
                                        WEIR_QUERY_MAX_TUPLE_BYTES));
  }
  fields.push_back(std::move(field));
}

const Field* Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

Schema read_schema(const Yaml& entry) {
  Schema schema;
  for (const Yaml& item : entry.entries("a schema")) {
    std::string type = lower_case(item.scalar("a field's type").text);
    const std::uint32_t count = take_type_suffix(type, "[]", item.value.where);
    Field field = field_of_type(type, item.value.where);
    for (std::uint32_t i = 0; i < std::max(count, 1U); ++i) {
      field.name = count == 0 ? item.key : item.key + std::to_string(i);
      schema.add(field, item.key_where);
    }
  }
  if (schema.fields.empty()) throw InputError(entry.key_where, "the schema has no fields");
  return schema;
}

Schema generated_schema() {
  Schema schema;
  schema.add({"ts", Type::int32}, "");
  for (int i = 0; i < 40; ++i) schema.add({fmt::format("v{}", i), Type::int32}, "");
  return schema;
}

void check_name(const std::string& name, const std::string& where) {
  const auto is_part = [](unsigned char c) { return c == '_' || (c < 128 && std::isalnum(c) != 0); };
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, is_part)) {
    throw InputError(where,
                     fmt::format("'{}' cannot be a name: use ASCII letters, digits and _, and no digit first", name));
  }
  for (const char* word : {"and", "or", "not", "true", "false"}) {
    if (lower_case(name) == word) throw InputError(where, fmt::format("'{}' is a word of expressions", name));
  }
}

}  // namespace weir::query
