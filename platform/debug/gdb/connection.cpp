#include "debug/gdb/connection.hpp"

#include <array>
#include <csignal>
#include <cstring>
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

namespace weir::gdb {
namespace {

constexpr char kControlC = 3;

std::string packet_checksum(std::string_view packet) {
  return fmt::format("{:02x}", std::accumulate(packet.begin(), packet.end(), 0U) & 0xff);
}

void close_descriptor(int& descriptor) {
  if (descriptor >= 0) ::close(std::exchange(descriptor, -1));
}

void enable_option(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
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

Connection::Connection(std::uint16_t port) : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  enable_option(listener_, SOL_SOCKET, SO_REUSEADDR);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 4) != 0 || getsockname(listener_, generic, &size) != 0) {
    const std::string cause = std::strerror(errno);
    stop_listening();
    throw InputError(fmt::format("--gdb {}", port),
                     fmt::format("cannot listen on 127.0.0.1:{}: {}; --gdb 0 picks a free port", port, cause));
  }
  port_ = ntohs(address.sin_port);
}

Connection::~Connection() {
  close();
  stop_listening();
}

void Connection::stop_listening() { close_descriptor(listener_); }

void Connection::close() { close_descriptor(peer_); }

bool Connection::accept() {
  while (!is_open()) {
    if (!wait_for_socket(listener_, POLLIN)) return false;
    peer_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  }
  enable_option(peer_, IPPROTO_TCP, TCP_NODELAY);
  attend_to_signal(SIGIO, SA_RESTART);
  fcntl(peer_, F_SETOWN, getpid());
  fcntl(peer_, F_SETFL, O_ASYNC | O_NONBLOCK);
  input_.clear();
  last_sent_.clear();
  acknowledges_ = true;
  interrupt_ = false;
  return true;
}

void Connection::read_available() {
  std::array<char, 4096> bytes{};
  const ssize_t count = recv(peer_, bytes.data(), bytes.size(), 0);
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
    } else if (wait_for_socket(peer_, POLLIN)) {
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
    const ssize_t count = ::send(peer_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if ((errno != EAGAIN && errno != EINTR) || !wait_for_socket(peer_, POLLOUT)) {
      close();
    }
  }
}

}  // namespace weir::gdb
