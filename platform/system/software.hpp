#pragma once

#include <cstdint>

namespace weir {

class ActiveSide;
class Component;
class Processors;

// Users' code that has been loaded on some cores, for --check.
struct Software {
  enum class Kind { handlers, program, job };

  Kind kind;
  const Component* node;  // as given to Environment::place()
  Processors* processors;
  ActiveSide* side = nullptr;  // for handlers
  std::uint64_t record = 0;    // the address of the boot record, if there is one
};

}  // namespace weir
