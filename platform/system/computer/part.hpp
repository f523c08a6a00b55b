#pragma once

#include "kernel/simulation.hpp"
#include "storage/volume.hpp"

namespace weir {

class Computer;
class Environment;
class Fabric;
struct Attachment;

// One entry of a computer's `parts`. Its constructor adds blocks and parameters to the computer, and gives them their
// registers, interrupts, DMA and way into the network. The members are as those of a Node.
class Part {
 public:
  virtual ~Part() = default;

  virtual const Param<Bytes>* mtu() const { return nullptr; }
  // The least time from a step of one of the computer's cores to anything that this part sends because of it.
  virtual Picos send_delay() const { return Picos{0}; }
  virtual Volume* volume() { return nullptr; }
  virtual bool keeps_datagrams() const { return false; }
  virtual void attach(const Attachment& /*network*/, Fabric& /*fabric*/) {}
  virtual void load(Environment& /*environment*/) {}
  virtual void describe_waits(std::vector<Finding>& /*findings*/) const {}
  // Nothing, if the waiter is not for this part to judge.
  virtual std::optional<bool> is_stuck(const Component& /*waiter*/) const { return {}; }
};

std::unique_ptr<Part> make_seastar(Computer& computer);
std::unique_ptr<Part> make_bridge(Computer& computer);
std::unique_ptr<Part> make_active_nic(Computer& computer);
std::unique_ptr<Part> make_channel_adapter(Computer& computer);
std::unique_ptr<Part> make_ethernet(Computer& computer);
std::unique_ptr<Part> make_disks(Computer& computer);
std::unique_ptr<Part> make_handlers(Computer& computer);
std::unique_ptr<Part> make_virt(Computer& computer);

}  // namespace weir
