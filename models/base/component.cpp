#include "base/component.hpp"

#include <algorithm>
#include <stdexcept>

namespace weir {
namespace {

const char* counter_unit(std::string_view name) {
  for (const char* unit : {"bytes", "cycles", "ns", "ps"}) {
    if (name == unit || name.ends_with(std::string("_") + unit)) return unit;
  }
  return "count";
}

}  // namespace

Component::Component(const Config& config) : config_(config) {
  if (config.parent() != nullptr) config.parent()->children_.push_back(this);
}

Component::~Component() {
  if (config_.parent() == nullptr) return;
  std::vector<Component*>& siblings = config_.parent()->children_;
  siblings.erase(std::find(siblings.rbegin(), siblings.rend(), this).base() - 1);
}

std::uint64_t Component::counter(std::string_view relative_path) const { return find_counter(relative_path).value(); }

const Counter& Component::find_counter(std::string_view relative_path) const {
  const std::size_t dot = relative_path.find('.');
  for (const Counter* own : counters_) {
    if (own->name() == relative_path) return *own;
  }
  for (const Component* inner : children_) {
    if (dot != std::string_view::npos && inner->config_.name() == relative_path.substr(0, dot)) {
      return inner->find_counter(relative_path.substr(dot + 1));
    }
  }
  throw std::out_of_range(path() + " has no counter " + std::string(relative_path));
}

void Component::for_each(const std::function<void(const Component&)>& visit) const {
  visit(*this);
  for (const Component* inner : children_) inner->for_each(visit);
}

Counter::Counter(Component& owner, const char* name, const char* description) : Counter(owner, name, description, {}) {}

Counter::Counter(Component& owner, const char* name, const char* description, std::function<std::uint64_t()> derive)
    : name_(name), derived_(derive ? std::make_unique<Derived>(Derived{std::move(derive)}) : nullptr) {
  owner.counters_.push_back(this);
  if (Recorder* recorder = owner.config().recorder()) {
    recorder->counters.push_back({owner.config().path_of(name), counter_unit(name), description});
  }
}

Counter::Counter(Component& owner, const char* name, const char* description, Level /*level*/,
                 std::function<std::uint64_t()> derive)
    : Counter(owner, name, description, std::move(derive)) {
  derived_->is_level = true;
}

}  // namespace weir
