#pragma once

#include <functional>

#include "web_server/native/tcp_segment.hpp"

namespace weir {

// The client's end of a TCP connection. It assumes a wire that neither loses nor reorders, so it has no timers, keeps
// no copy of what it sends, and takes any gap in the sequence for a mistake of the server's.
class TcpConnection {
 public:
  static constexpr std::uint16_t kMss = 1460;
  static constexpr std::size_t kLargestWindow = 65535;

  class User {
   public:
    virtual ~User() = default;

    // How many more bytes it can take. Only take() may lower that.
    virtual std::size_t room() const { return kLargestWindow; }
    virtual void take(std::span<const std::uint8_t> bytes) = 0;
    // After each segment: the state may have changed, or sendable() grown.
    virtual void attend() = 0;
  };

  enum class State { opening, open, refused, reset };
  using Transmit = std::function<void(const TcpSegment&)>;

  // Sends the SYN.
  TcpConnection(TcpAddress client, TcpAddress server, std::uint32_t first_sequence, User& user, Transmit transmit);

  // Throws a ServerMistake.
  void receive(const TcpSegment& segment);

  // What the server's window has room for. send() takes no more.
  std::size_t sendable() const;
  void send(std::span<const std::uint8_t> bytes);
  // Says that no more will be sent. The server may go on.
  void finish();
  void reset();
  // Call it when the user's room has grown.
  void offer_room();

  State state() const { return state_; }
  bool finished() const { return finished_; }
  bool server_finished() const { return server_finished_; }
  const TcpAddress& client() const { return client_; }
  const TcpAddress& server() const { return server_; }

 private:
  void open(const TcpSegment& answer);
  void check(const TcpSegment& segment) const;
  void transmit(std::uint8_t flags, std::span<const std::uint8_t> payload = {});
  std::uint16_t window() const { return std::min(user_.room(), kLargestWindow); }

  TcpAddress client_;
  TcpAddress server_;
  User& user_;
  Transmit transmit_;
  State state_ = State::opening;
  bool finished_ = false;
  bool server_finished_ = false;
  std::size_t server_mss_ = 536;

  // Sequence numbers. An edge is the first that a window has no room for.
  std::uint32_t send_next_;
  std::uint32_t send_edge_ = 0;
  std::uint32_t receive_next_ = 0;
  std::uint32_t receive_edge_ = 0;
  std::uint32_t acknowledged_ = 0;  // by us
};

}  // namespace weir
