#pragma once

#include <memory>

namespace weir {

// All that happens before some event, as the race checker knows it. Models only carry it. It is null without --check.
struct History;
using SharedHistory = std::shared_ptr<const History>;

// Stands at a node's ports, and links the packets that it sends to those that it has received.
class Messenger {
 public:
  virtual void hear(const SharedHistory& history) = 0;
  virtual SharedHistory tell() = 0;

 protected:
  ~Messenger() = default;
};

}  // namespace weir
