#pragma once

#include "base/component.hpp"

namespace weir {

// All throw an InputError.
class CoreLimits {
 public:
  // Before any node is built, which takes long for so many.
  static void check_room_for_nodes(std::size_t nodes, double mappings_each);

  // After the first of some nodes that are alike is built, so that a system with too many is refused at once.
  void add(const Component& node, std::size_t alike, const std::string& where);

  // After the nodes are loaded. A core that runs is a thread, for which Linux must have two mappings to spare.
  static void check_room_for_threads(const Component& root);

 private:
  std::size_t cores_ = 0;
};

}  // namespace weir
