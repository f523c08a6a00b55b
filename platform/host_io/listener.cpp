#include "host_io/listener.hpp"

#include <arpa/inet.h>
#include <array>
#include <cstring>
#include <fmt/format.h>

#include "base/decimal.hpp"
#include "base/error.hpp"

namespace weir {

ListenAddress::ListenAddress(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  std::string host = colon == std::string::npos ? "" : text.substr(0, colon);
  const std::optional<unsigned> port = decimal_up_to(text.substr(colon + 1), UINT16_MAX);
  if (!port) throw InputError(fmt::format("'{}' needs a port from 0 to 65535, as in 127.0.0.1:8080", text));
  if (host.empty() || host == "localhost") host = "127.0.0.1";
  is_v6_ = host.starts_with('[') && host.ends_with(']');
  v4_.sin_family = AF_INET;
  v6_.sin6_family = AF_INET6;
  v4_.sin_port = v6_.sin6_port = htons(*port);
  const int parsed = is_v6_ ? inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &v6_.sin6_addr)
                            : inet_pton(AF_INET, host.c_str(), &v4_.sin_addr);
  if (parsed != 1) throw InputError(fmt::format("'{}' is not a numeric address, such as 127.0.0.1 or [::1]", host));
}

Descriptor ListenAddress::open() {
  Descriptor listener(socket(socket_address()->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int on = 1;
  if (!listener || setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(*listener, socket_address(), size()) != 0 || listen(*listener, SOMAXCONN) != 0)
    fail_to_listen();
  take_port_of(*listener);
  return listener;
}

void ListenAddress::take_port_of(int socket) {
  if (socklen_t room = size(); getsockname(socket, socket_address(), &room) != 0) fail_to_listen();
}

void ListenAddress::fail_to_listen() const {
  const char* cause = std::strerror(errno);
  throw InputError(fmt::format("cannot listen on {}: {}", text(), cause));
}

bool ListenAddress::is_loopback() const {
  if (is_v6_ && IN6_IS_ADDR_V4MAPPED(&v6_.sin6_addr)) return v6_.sin6_addr.s6_addr[12] == IN_LOOPBACKNET;
  return is_v6_ ? IN6_IS_ADDR_LOOPBACK(&v6_.sin6_addr) : ntohl(v4_.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

std::string ListenAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> host{};
  if (is_v6_) return fmt::format("[{}]:{}", inet_ntop(AF_INET6, &v6_.sin6_addr, host.data(), host.size()), port());
  return fmt::format("{}:{}", inet_ntop(AF_INET, &v4_.sin_addr, host.data(), host.size()), port());
}

}  // namespace weir
