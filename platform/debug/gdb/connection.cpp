#include "debug/gdb/connection.hpp"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <numeric>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "debug/signals.hpp"
#include "host_io/listener.hpp"

namespace weir::gdb {
namespace {

constexpr char kControlC = 3;

std::string packet_checksum(std::string_view packet) {
  return fmt::format("{:02x}", std::accumulate(packet.begin(), packet.end(), 0U) & 0xff);
}

bool wait_for_socket(int descriptor, short event) {
  // A signal that comes just before poll() does not end it.
  constexpr int kMillisecondsBetweenLooks = 200;
  pollfd wanted{descriptor, event, 0};
  while (!is_interrupted()) {
    if (poll(&wanted, 1, kMillisecondsBetweenLooks) > 0) return true;
  }
  return false;
}

}  // namespace

Connection::Connection(std::uint16_t port) {
  ListenAddress address(std::to_string(port));
  try {
    listener_ = address.open();
  } catch (const InputError& error) {
    throw InputError(fmt::format("--gdb {}", port), fmt::format("{}; --gdb 0 picks a free port", error.what()));
  }
  port_ = address.port();
}

bool Connection::accept() {
  while (!is_open()) {
    if (!wait_for_socket(*listener_, POLLIN)) return false;
    peer_ = Descriptor(accept4(*listener_, nullptr, nullptr, SOCK_CLOEXEC));
  }
  const int on = 1;
  setsockopt(*peer_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  attend_to_signal(SIGIO, SA_RESTART);
  fcntl(*peer_, F_SETOWN, getpid());
  fcntl(*peer_, F_SETFL, O_ASYNC | O_NONBLOCK);
  input_.clear();
  last_sent_.clear();
  acknowledges_ = true;
  interrupt_ = false;
  return true;
}

void Connection::read_available() {
  std::array<char, 4096> bytes{};
  const ssize_t count = recv(*peer_, bytes.data(), bytes.size(), 0);
  if (count > 0) {
    input_.append(bytes.data(), count);
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    close();
  }
}

// Between packets come acknowledgements and Ctrl-C.
void Connection::skip_to_packet() {
  const std::string between = input_.substr(0, input_.find('$'));
  input_.erase(0, between.size());
  interrupt_ |= between.find(kControlC) != std::string::npos;
  if (acknowledges_ && between.find('-') != std::string::npos) write(last_sent_);
}

std::optional<std::string> Connection::receive() {
  while (is_open()) {
    skip_to_packet();
    const std::size_t end = input_.find('#');
    if (end != std::string::npos && end + 3 <= input_.size()) {
      const std::size_t start = input_.rfind('$', end) + 1;  // Whatever came before that was cut short.
      std::string packet = input_.substr(start, end - start);
      const bool intact = lower_case(input_.substr(end + 1, 2)) == packet_checksum(packet);
      input_.erase(0, end + 3);
      if (acknowledges_) write(intact ? "+" : "-");
      if (intact) return packet;
    } else if (input_.size() > 2 * kLargestPacket) {
      input_.clear();
    } else if (wait_for_socket(*peer_, POLLIN)) {
      read_available();
    } else {
      close();
    }
  }
  return std::nullopt;
}

bool Connection::take_interrupt() {
  if (is_open()) read_available();
  skip_to_packet();
  return std::exchange(interrupt_, false);
}

void Connection::send(std::string_view packet) {
  last_sent_ = fmt::format("${}#{}", packet, packet_checksum(packet));
  write(last_sent_);
}

void Connection::write(std::string_view bytes) {
  while (is_open() && !bytes.empty()) {
    const ssize_t count = ::send(*peer_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if ((errno != EAGAIN && errno != EINTR) || !wait_for_socket(*peer_, POLLOUT)) {
      close();
    }
  }
}

}  // namespace weir::gdb
