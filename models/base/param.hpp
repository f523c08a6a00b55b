#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/component.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"

namespace weir {

template <class T>
struct Range {
  T least;
  T most;
};

// What every kind of parameter shares: finding its setting, and blaming it.
class ParamBase {
 public:
  bool is_set() const { return match_.user != nullptr; }

  // Where the user set it, or nothing for a default.
  std::string where() const;

  // For a rule that spans parameters: throws "where: path: cause".
  [[noreturn]] void reject(const std::string& cause) const;

 protected:
  ParamBase(const Config& config, const char* name);

  const Config::Match& match() const { return match_; }
  const Value& single_value(const Setting& setting) const;
  bool recording() const { return config_->recorder() != nullptr; }
  void record(Declaration declaration) const;

 private:
  const Config* config_;
  const char* name_;
  Config::Match match_;
};

// A typed parameter, fixed at construction:
//   Param<Picos> settle_{*this, "settle", 2ms, "Time for the head to settle", kPaper, {{0ms, 1s}}};
template <class T>
class Param : public ParamBase {
 public:
  Param(Component& owner, const char* name, const T& default_value, const char* description, Origin origin = {},
        std::optional<Range<T>> range = {})
      : ParamBase(owner.config(), name), value_(match().winner() != nullptr ? read(*match().winner()) : default_value) {
    using Text = Quantity<T>;
    const auto range_text = [&] {
      return range ? Text::format(range->least) + " to " + Text::format(range->most) : "";
    };
    if (range && (value_ < range->least || range->most < value_)) {
      reject(Text::format(value_) + " is out of range: it must be " + range_text());
    }
    if (!recording()) return;
    const T shown_default = match().preset != nullptr ? read(*match().preset) : default_value;
    record({"", Text::kUnit, description, Text::format(shown_default), Text::format(value_), range_text(), origin});
  }

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  T read(const Setting& setting) const {
    const Value& value = single_value(setting);
    try {
      return Quantity<T>::parse(value.text);
    } catch (const InputError& error) {
      reject(error.what());
    }
  }

  T value_;
};

// One of a few words.
class Choice : public ParamBase {
 public:
  Choice(Component& owner, const char* name, const char* default_value, const std::vector<std::string>& choices,
         const char* description, Origin origin = {})
      : Choice(owner.config(), name, default_value, choices, description, origin) {}
  Choice(const Config& config, const char* name, const char* default_value, const std::vector<std::string>& choices,
         const char* description, Origin origin = {});

  const std::string& operator*() const { return value_; }

 private:
  std::string value_;
};

// Texts or paths that remember where they were typed. On a command line, commas separate a list's items.
class ListParam : public ParamBase {
 public:
  enum class Of { texts, paths };

  ListParam(Component& owner, const char* name, Of items, const char* description);

  const std::vector<Value>& operator*() const { return *values_; }
  const std::vector<Value>* operator->() const { return values_; }

 private:
  const std::vector<Value>* values_;
};

// A file or folder, which may be left empty.
class PathParam : public ParamBase {
 public:
  PathParam(Component& owner, const char* name, const char* default_value, const char* description);

  bool empty() const { return value_.text.empty(); }
  const Value& operator*() const { return value_; }

 private:
  Value value_;
};

}  // namespace weir
