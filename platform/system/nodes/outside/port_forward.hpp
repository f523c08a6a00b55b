#pragma once

#include "host_io/listener.hpp"
#include "system/nodes/outside/ipv4.hpp"

namespace weir {

// A real port that leads to a simulated one.
struct PortForward {
  bool is_udp;
  ListenAddress real;
  IpEndpoint guest;

  // "[udp:][ADDRESS:]PORT:[GUEST:]PORT". Throws an InputError.
  static PortForward parse(const std::string& text, std::uint32_t default_guest);
};

}  // namespace weir
