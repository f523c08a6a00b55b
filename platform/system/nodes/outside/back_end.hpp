#pragma once

#include <functional>
#include <poll.h>
#include <vector>

#include "system/nodes/outside/ipv4.hpp"

namespace weir {

// The real side of an outside node. Its functions are called only while all nodes stand still, and never block.
class BackEnd {
 public:
  // Puts a frame on the simulated Ethernet.
  using Sender = std::function<void(FrameBytes)>;

  virtual ~BackEnd() = default;

  // Once the run has begun. Throws an InputError.
  virtual void open() = 0;
  // Whether the real world has had a way into the run.
  virtual bool is_live() const = 0;

  // A frame from the simulated Ethernet.
  virtual void take(FrameBytes frame) = 0;
  // Does what is due. It reads from the real world only if the link has room.
  virtual void serve(bool has_room) = 0;
  // Adds the descriptors that it waits for, and returns when it needs serving anyway. That is never if nothing real is
  // waiting or connected.
  virtual Picos watch(std::vector<pollfd>& descriptors) = 0;
};

}  // namespace weir
