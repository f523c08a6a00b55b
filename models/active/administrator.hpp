#pragma once

#include "base/component.hpp"

namespace weir {

// Hands out data buffers. Whoever will need some reserves them first, so allocation itself never fails.
class BufferAdministrator : public Component {
 public:
  static constexpr const char* kKind = "administrator";
  using Component::Component;

  virtual void reset(std::uint32_t buffers) = 0;

  virtual std::uint32_t unreserved() const = 0;
  virtual void reserve(std::uint32_t count) = 0;
  virtual void unreserve(std::uint32_t count) = 0;

  virtual std::uint32_t allocate() = 0;
  virtual void release(std::uint32_t buffer) = 0;
};

}  // namespace weir
