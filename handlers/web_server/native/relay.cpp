#include "web_server/native/relay.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

namespace weir {

Relay::Relay(Descriptor socket, ClientWires& wires, Totals& totals, std::function<void()> on_work)
    : socket_(std::move(socket)), wires_(wires), totals_(totals), on_work_(std::move(on_work)) {
  const int on = 1;
  setsockopt(*socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  // Otherwise the kernel takes megabytes, all of which must be simulated, for a client that may never read them.
  const int buffer_bytes = 128 << 10;
  setsockopt(*socket_, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  connection_ = wires_.connect(*this);
}

void Relay::note(std::uint32_t events) {
  readable_ = readable_ || (events & (EPOLLIN | EPOLLHUP)) != 0;
  writable_ = writable_ || (events & (EPOLLOUT | EPOLLHUP)) != 0;
  broken_ = broken_ || (events & EPOLLERR) != 0;
  on_work_();
}

void Relay::take(std::span<const std::uint8_t> bytes) {
  unwritten_.insert(unwritten_.end(), bytes.begin(), bytes.end());
  totals_.from_server += bytes.size();
}

Relay::Progress Relay::pump() {
  constexpr int kMostRefusals = 1000;
  using State = TcpConnection::State;
  if (broken_) return break_off();
  if (!connection_) connection_ = wires_.connect(*this);
  if (connection_->state() == State::refused) {
    connection_.reset();
    return ++refusals_ < kMostRefusals ? Progress::refused : break_off();
  }
  write_to_socket();
  read_from_socket();
  if (broken_ || connection_->state() == State::reset) return break_off();
  return shut_down_ && connection_->finished() ? Progress::over : Progress::waiting;
}

void Relay::read_from_socket() {
  std::array<std::uint8_t, 16384> bytes;
  while (readable_ && !broken_ && connection_->sendable() != 0) {
    const ssize_t got = recv(*socket_, bytes.data(), std::min(bytes.size(), connection_->sendable()), 0);
    if (got > 0) {
      connection_->send(std::span(bytes).first(got));
      totals_.to_server += got;
      last_active_ = std::chrono::steady_clock::now();
    } else if (got == 0) {
      connection_->finish();
    } else {
      readable_ = false;
      broken_ = errno != EAGAIN;
    }
  }
}

void Relay::write_to_socket() {
  while (writable_ && !unwritten_.empty()) {
    const ssize_t put = send(*socket_, unwritten_.data(), unwritten_.size(), MSG_NOSIGNAL);
    if (put >= 0) {
      unwritten_.erase(unwritten_.begin(), unwritten_.begin() + put);
      last_active_ = std::chrono::steady_clock::now();
    } else {
      writable_ = false;
      broken_ = errno != EAGAIN;
    }
  }
  connection_->offer_room();
  if (unwritten_.empty() && connection_->server_finished() && !std::exchange(shut_down_, true))
    shutdown(*socket_, SHUT_WR);
}

// Both ends get a reset when the relay is destroyed.
Relay::Progress Relay::break_off() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  setsockopt(*socket_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  return Progress::over;
}

}  // namespace weir
