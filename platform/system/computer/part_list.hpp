#pragma once

#include "system/computer/part.hpp"

namespace weir {

// A computer's `parts`. It refuses names that are unknown or do not go together.
class PartList {
 public:
  explicit PartList(Component& computer);

  // Empty if a part has that name.
  static std::string problem_with(const std::string& name);

  bool has(const std::string& name) const;
  bool has_any_but(const std::string& name) const;
  // For a part that brings another with it. That must come later in the order of building.
  void add(const std::string& name);
  [[noreturn]] void reject(const std::string& cause) const { names_.reject(cause); }

  // In a fixed order, so that the order of the list changes no result.
  std::vector<std::unique_ptr<Part>> build(Computer& computer) const;

 private:
  ListParam names_;
  std::uint32_t chosen_ = 0;  // a bit for each kind
};

}  // namespace weir
