#pragma once

#include "config/descriptor.hpp"
#include "web_server/native/client_wires.hpp"

namespace weir {

// Joins one real socket to one simulated connection, byte for byte. It reads no more than the server's window takes,
// and its own window is what is left of its buffer, so a slow end holds up the other in bounded memory.
class Relay final : public TcpConnection::User {
 public:
  struct Totals {
    std::uint64_t to_server = 0;
    std::uint64_t from_server = 0;
  };

  // `on_work` asks for a call of pump(), which it must not make itself.
  Relay(Descriptor socket, ClientWires& wires, Totals& totals, std::function<void()> on_work);

  // `events` are from an edge-triggered epoll.
  void note(std::uint32_t events);

  enum class Progress { waiting, refused, over };
  // Moves all that can move. After `refused`, a later call tries a new connection.
  Progress pump();

  // When the client last sent or took a byte, in real time.
  std::chrono::steady_clock::time_point last_active() const { return last_active_; }

 private:
  std::size_t room() const override { return TcpConnection::kLargestWindow - unwritten_.size(); }
  void take(std::span<const std::uint8_t> bytes) override;
  void attend() override { on_work_(); }

  void read_from_socket();
  void write_to_socket();
  Progress break_off();

  Descriptor socket_;
  ClientWires& wires_;
  Totals& totals_;
  std::function<void()> on_work_;
  std::vector<std::uint8_t> unwritten_;
  bool readable_ = true;
  bool writable_ = true;
  bool broken_ = false;
  bool shut_down_ = false;
  int refusals_ = 0;
  std::chrono::steady_clock::time_point last_active_ = std::chrono::steady_clock::now();
  ClientWires::Handle connection_;
};

}  // namespace weir
