#pragma once

#include "base/component.hpp"
#include "base/time.hpp"

namespace weir {

// The timing of one RAM, shared by every core and device that uses it. Requests need not come in order of time.
class MemoryModel : public Component {
 public:
  static constexpr const char* kKind = "memory";
  using Component::Component;

  struct Transfer {
    Picos accepted;
    Picos first_word;
    Picos done;
  };

  virtual Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) = 0;
};

}  // namespace weir
