#pragma once

#include "active/command_unit.hpp"

namespace weir {

// Hands out data buffers. Whoever will need some reserves them first, so allocation itself never fails.
class BufferAdministrator : public CommandUnit {
 public:
  static constexpr const char* kKind = "administrator";
  using CommandUnit::CommandUnit;

  // Called once, before anything else. A model that cannot serve so many throws an InputError.
  virtual void reset(std::uint32_t buffers) = 0;

  virtual std::uint32_t unreserved() const = 0;
  virtual void reserve(std::uint32_t count) = 0;
  virtual void unreserve(std::uint32_t count) = 0;

  // A new buffer has one reference, and is free again when the last is released.
  virtual std::uint32_t allocate() = 0;
  // Both take a buffer that is in use. Release returns true if the buffer is now free.
  virtual void retain(std::uint32_t buffer) = 0;
  virtual bool release(std::uint32_t buffer) = 0;
  // 0 for a free buffer.
  virtual std::uint32_t references(std::uint32_t buffer) const = 0;

 protected:
  Counter allocations_{*this, "allocations", "Buffers handed out"};
};

}  // namespace weir
