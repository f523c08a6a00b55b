#pragma once

#include "net/fabric.hpp"
#include "storage/volume.hpp"

namespace weir {

class Environment;

// What a system file's `nodes` are made of. Construction reads parameters and builds hardware, but touches no file, so
// that a model can be listed. The system then calls add_port() for each link, attach(), introduce()
// and load().
class Node : public Device {
 public:
  static constexpr const char* kKind = "node";
  using Device::Device;

  // A node with no ports stands alone; any other must have a link.
  virtual std::size_t port_limit() const { return 0; }
  // The parameter that raises that, if there is one.
  virtual std::string ports_parameter() const { return ""; }
  // A topology may have a name for it, which is otherwise null.
  virtual Port& add_port(const char* /*name*/) { throw std::logic_error(path() + " has no ports"); }
  // If so, it forwards once it is on a mesh or has several links.
  virtual bool has_router() const { return false; }
  virtual bool forwards() const { return false; }
  virtual bool takes_packets() const { return true; }
  // Whether a datagram that passes through it may go no further.
  virtual bool keeps_datagrams() const { return false; }
  // If so, it is a member of the group `ethernet`, and the MTU holds its frames.
  virtual bool is_on_ethernet() const { return false; }

  // The MTU that this node needs of the whole network, if it has a say.
  virtual const Param<Bytes>* mtu() const { return nullptr; }
  // The longest payload that it will send and cannot split. Throws an InputError if that does not go with `set_mtu`.
  virtual std::uint32_t longest_packet(std::optional<std::uint32_t> /*set_mtu*/) { return 0; }

  // The fabric counts its ports in the order of add_port().
  virtual void attach(const Attachment& /*network*/, Fabric& /*fabric*/) {}

  // Tells others what they must know of it by the time they are loaded.
  virtual void introduce(Environment& /*environment*/) {}
  // Checks and loads its images, and starts its cores. Throws an InputError.
  virtual void load(Environment& /*environment*/) {}

  virtual Volume* volume() { return nullptr; }

  // Asked once for each exit of one of its cores. False if that is not the end of a program that the run waits for.
  virtual bool exit_ends_program() const { return true; }

  // False for a wait that is normal when there is no work, and so says nothing about a deadlock.
  virtual bool is_stuck(const Component& /*waiter*/) const { return true; }
};

}  // namespace weir
