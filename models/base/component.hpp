#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/config.hpp"

namespace weir {

class Counter;
struct Finding;

// A named block of the system, which declares its parameters, counters and slots as members.
class Component {
 public:
  explicit Component(const Config& config);
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component();

  const Config& config() const { return config_; }
  std::string path() const { return config_.path(); }
  const std::vector<Component*>& children() const { return children_; }
  const std::vector<const Counter*>& counters() const { return counters_; }

  // The configuration to construct an inner block with.
  Config child(const std::string& name) { return config_.child(*this, name); }

  // The counter at a path below this block, such as "dcache.misses". Throws if there is none.
  const Counter& find_counter(std::string_view relative_path) const;
  std::uint64_t counter(std::string_view relative_path) const;

  // The nearest enclosing block of type T, or null.
  template <class T>
  T* enclosing() const {
    for (Component* outer = config_.parent(); outer != nullptr; outer = outer->config_.parent()) {
      if (auto* found = dynamic_cast<T*>(outer)) return found;
    }
    return nullptr;
  }

  // Calls `visit` on this block and all inside it, in order of construction.
  void for_each(const std::function<void(const Component&)>& visit) const;

  // For the report of a deadlock: adds a line for each thing that this block is stuck on.
  virtual void describe_waits(std::vector<Finding>& /*findings*/) const {}

 private:
  friend class Counter;

  Config config_;
  std::vector<Component*> children_;
  std::vector<const Counter*> counters_;
};

// A figure that only grows. Its unit is the end of its name (_bytes, _cycles, _ns, _ps), and otherwise a count.
class Counter {
 public:
  // For a maximum, a percentile or a size, whose sums and differences mean nothing.
  struct Level {};

  Counter(Component& owner, const char* name, const char* description);
  // Derived when it is read, for what would be slow or wrong to count as it happens.
  Counter(Component& owner, const char* name, const char* description, std::function<std::uint64_t()> derive);
  Counter(Component& owner, const char* name, const char* description, Level, std::function<std::uint64_t()> derive);
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;

  void operator++() { ++count_; }
  void operator+=(std::uint64_t amount) { count_ += amount; }

  const char* name() const { return name_; }
  bool is_level() const { return derived_ && derived_->is_level; }
  std::uint64_t value() const { return derived_ ? derived_->value() : count_; }

 private:
  struct Derived {
    std::function<std::uint64_t()> value;
    bool is_level = false;
  };

  std::uint64_t count_ = 0;
  const char* name_;
  std::unique_ptr<Derived> derived_;
};

}  // namespace weir
