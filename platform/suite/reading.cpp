#include "suite/reading.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/text.hpp"

namespace weir {
namespace {

InputError empty_entry(const Yaml& entry) { return {entry.key_where, fmt::format("'{}' is empty", entry.key)}; }

}  // namespace

const Value& filled(const Yaml& entry) {
  if (entry.scalar("'" + entry.key + "'").text.empty()) throw empty_entry(entry);
  return entry.value;
}

const std::vector<Yaml>& filled_map(const Yaml& entry) {
  if (entry.entries("'" + entry.key + "'").empty()) throw empty_entry(entry);
  return entry.items;
}

std::vector<Value> one_or_more(const Yaml& entry) {
  if (!entry.is(Yaml::Shape::list)) return {filled(entry)};
  if (entry.items.empty()) throw empty_entry(entry);
  std::vector<Value> values;
  for (const Yaml& item : entry.items) {
    if (values.emplace_back(item.scalar("a list's item")).text.empty())
      throw InputError(item.value.where, fmt::format("an item of '{}' is empty", entry.key));
  }
  return values;
}

const std::string& one_of(const Yaml& entry, const std::vector<std::string>& choices) {
  const Value& value = filled(entry);
  if (std::ranges::count(choices, value.text) != 0) return value.text;
  throw InputError(value.where,
                   fmt::format("there is no {} '{}'{}", entry.key, value.text, suggest(value.text, choices)));
}

double percentage_of(const Yaml& entry) {
  Yaml number = entry;
  if (filled(entry).text.ends_with('%')) {
    number.value.text.pop_back();
    if (const auto percent = quantity_of<double>(number); percent >= 0) return percent;
  }
  throw InputError(entry.value.where, fmt::format("'{}' takes a percentage, such as 2%", entry.key));
}

}  // namespace weir
