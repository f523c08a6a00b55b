#pragma once

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "config/yaml.hpp"

namespace weir {

// Each reads an entry of a suite, and throws an InputError with its place. None takes an empty value, which would make
// a check that cannot fail.

const Value& filled(const Yaml& entry);
const std::vector<Yaml>& filled_map(const Yaml& entry);
std::vector<Value> one_or_more(const Yaml& entry);
const std::string& one_of(const Yaml& entry, const std::vector<std::string>& choices);

// "2.5%" gives 2.5.
double percentage_of(const Yaml& entry);

template <class T>
T quantity_of(const Yaml& entry) {
  const Value& value = filled(entry);
  try {
    return Quantity<T>::parse(value.text);
  } catch (const InputError& error) {
    throw InputError(value.where, entry.key + ": " + error.what());
  }
}

}  // namespace weir
