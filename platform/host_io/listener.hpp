#pragma once

#include <netinet/in.h>
#include <string>

#include "config/descriptor.hpp"

namespace weir {

// Where to listen on the real machine.
class ListenAddress {
 public:
  // "127.0.0.1:8080", "[::1]:8080" or "localhost:8080". A port alone is on loopback. Throws an InputError.
  explicit ListenAddress(const std::string& text);

  // A socket that listens and never blocks. A port of 0 becomes the one that was picked. Throws an InputError.
  Descriptor open();

  // For a socket that another has opened at this address.
  void take_port_of(int socket);
  // Throws an InputError that gives errno as the cause.
  [[noreturn]] void fail_to_listen() const;

  in_addr ipv4() const { return v4_.sin_addr; }
  std::uint16_t port() const { return ntohs(is_v6_ ? v6_.sin6_port : v4_.sin_port); }
  bool is_loopback() const;
  std::string text() const;

 private:
  sockaddr* socket_address() { return is_v6_ ? reinterpret_cast<sockaddr*>(&v6_) : reinterpret_cast<sockaddr*>(&v4_); }
  socklen_t size() const { return is_v6_ ? sizeof v6_ : sizeof v4_; }

  bool is_v6_ = false;
  sockaddr_in v4_{};
  sockaddr_in6 v6_{};
};

}  // namespace weir
