#pragma once

#include <set>

#include "config/yaml.hpp"

namespace weir {

// One value for each key of a case's matrix.
class MatrixChoice {
 public:
  // The value may mention earlier keys. Throws an InputError.
  void add(const std::string& key, Value value);

  // Such as "cpus=4,mode=active".
  std::string name() const;

  // The case with each ${key} replaced, and with the chosen image and handler. Throws an InputError.
  Yaml put_into(Yaml body);

  // For --set, of the case that put_into() has returned.
  std::vector<std::string> assignments(const Yaml& body) const;

 private:
  void expand(Yaml& node);
  void expand(std::string& text, const std::string& where);
  bool is_only_a_variable(const std::string& key, const Yaml& body) const;

  std::vector<Yaml> chosen_;
  std::set<std::string> mentioned_;
};

}  // namespace weir
