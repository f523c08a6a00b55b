#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "base/component.hpp"

namespace weir {

// A model has thrown, or has given an answer that cannot be. It ends a run as a fault of that block.
class ModelError : public std::runtime_error {
 public:
  ModelError(const Component& block, const std::string& what);

  const Component& block() const { return *block_; }
  // What it did, without the block's path.
  const char* mistake() const;

 private:
  const Component* block_;
};

// In a handler: throws the exception on as a ModelError, unless it says what is at fault already or `block` is null.
[[noreturn, gnu::cold]] void rethrow_from(const Component* block);

// Throws that the block chose `index` among `count` things.
[[noreturn, gnu::cold]] void reject_choice(const Component& block, const char* thing, std::size_t index,
                                           std::size_t count);

// Makes a call into a model that may be a user's, so that an exception names its block. It costs nothing otherwise.
template <class Model, class Call, class... Args>
[[gnu::always_inline]] inline decltype(auto) ask(Model& model, Call call, Args&&... args) {
  try {
    return std::invoke(call, model, std::forward<Args>(args)...);
  } catch (...) {
    if constexpr (std::is_base_of_v<Component, Model>) {
      rethrow_from(&model);
    } else {
      rethrow_from(dynamic_cast<const Component*>(&model));
    }
  }
}

// The same, for a call that picks one of `count` things by its index.
template <class Model, class Call, class... Args>
auto ask_for_one(Model& model, const char* thing, std::size_t count, Call call, Args&&... args) {
  const auto index = ask(model, call, std::forward<Args>(args)...);
  if (index >= count) reject_choice(model, thing, index, count);
  return index;
}

}  // namespace weir
