#pragma once

#include <optional>

#include "active/command_unit.hpp"
#include "base/param.hpp"

namespace weir {

// One CPU's address translation buffer, which maps blocks of an address range to data buffers. Each invocation
// reserves a run of slots, so two streams never contend for one.
class Atb : public CommandUnit {
 public:
  static constexpr const char* kKind = "atb";
  using CommandUnit::CommandUnit;

  struct Slots {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  std::uint32_t entries() const { return *entries_; }

  virtual std::optional<Slots> find_free(std::uint32_t count) = 0;
  virtual void set_reserved(Slots slots, bool reserved) = 0;

  // The block's slot must be empty.
  virtual void map(Slots slots, std::uint32_t block, std::uint32_t buffer) = 0;
  virtual std::optional<std::uint32_t> translate(Slots slots, std::uint32_t block) const = 0;
  // The block must be mapped.
  virtual void unmap(Slots slots, std::uint32_t block) = 0;

 protected:
  Counter mappings_{*this, "mappings", "Buffers mapped"};

 private:
  Param<std::uint32_t> entries_{*this, "entries", 16, "Buffers that can be mapped at once", kPaper, {{2, 1024}}};
};

}  // namespace weir
