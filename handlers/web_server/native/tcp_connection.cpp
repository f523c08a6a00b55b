#include "web_server/native/tcp_connection.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

// Sequence numbers wrap round.
std::int32_t ahead_by(std::uint32_t later, std::uint32_t earlier) { return static_cast<std::int32_t>(later - earlier); }

}  // namespace

TcpConnection::TcpConnection(TcpAddress client, TcpAddress server, std::uint32_t first_sequence, User& user,
                             Transmit transmit)
    : client_(client), server_(server), user_(user), transmit_(std::move(transmit)), send_next_(first_sequence) {
  transmit_({client_, server_, send_next_++, 0, TcpSegment::kSyn, window(), kMss});
}

void TcpConnection::receive(const TcpSegment& segment) {
  if (state_ == State::refused || state_ == State::reset) return;
  if (segment.has(TcpSegment::kReset)) {
    if (!finished_ || !server_finished_) state_ = state_ == State::opening ? State::refused : State::reset;
    return user_.attend();
  }
  if (state_ == State::opening) return open(segment);
  check(segment);
  send_edge_ = segment.acknowledged + segment.window;
  receive_next_ += segment.payload.size() + (segment.has(TcpSegment::kFin) ? 1 : 0);
  server_finished_ = server_finished_ || segment.has(TcpSegment::kFin);
  if (!segment.payload.empty()) user_.take(segment.payload);
  user_.attend();
  // Whatever the user has just sent carried the acknowledgement.
  const std::int32_t owed = ahead_by(receive_next_, acknowledged_);
  const bool is_awaited =
      segment.has(TcpSegment::kPush | TcpSegment::kFin) || ahead_by(receive_edge_, receive_next_) < kMss;
  if (state_ == State::open && (owed > kMss || (owed > 0 && is_awaited))) transmit(TcpSegment::kAck);
}

void TcpConnection::open(const TcpSegment& answer) {
  if (answer.flags != (TcpSegment::kSyn | TcpSegment::kAck) || answer.acknowledged != send_next_ ||
      !answer.payload.empty()) {
    throw ServerMistake("the answer to a SYN is not its SYN and ACK");
  }
  state_ = State::open;
  if (answer.mss != 0) server_mss_ = std::min(answer.mss, kMss);
  send_edge_ = send_next_ + answer.window;
  receive_next_ = answer.sequence + 1;
  transmit(TcpSegment::kAck);
  user_.attend();
}

void TcpConnection::check(const TcpSegment& segment) const {
  const auto bytes = static_cast<std::int32_t>(segment.payload.size());
  if (segment.has(TcpSegment::kSyn) || !segment.has(TcpSegment::kAck))
    throw ServerMistake(fmt::format("an open connection got a segment with the flags {:#04x}", segment.flags));
  if (segment.sequence != receive_next_)
    throw ServerMistake(fmt::format("a segment has the sequence number {}, not {}", segment.sequence, receive_next_));
  if (ahead_by(segment.acknowledged, send_next_) > 0) throw ServerMistake("a segment acknowledges what was never sent");
  if (bytes > kMss) throw ServerMistake(fmt::format("a segment has {} bytes, more than the MSS", bytes));
  if (bytes > 0 && bytes > ahead_by(receive_edge_, receive_next_)) throw ServerMistake("a segment overruns the window");
  if (server_finished_ && (bytes > 0 || segment.has(TcpSegment::kFin))) throw ServerMistake("data follows a FIN");
}

std::size_t TcpConnection::sendable() const {
  return state_ == State::open && !finished_ ? std::max(ahead_by(send_edge_, send_next_), 0) : 0;
}

void TcpConnection::send(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), server_mss_);
    transmit(TcpSegment::kAck | (count == bytes.size() ? TcpSegment::kPush : 0), bytes.first(count));
    send_next_ += count;
    bytes = bytes.subspan(count);
  }
}

void TcpConnection::finish() {
  if (state_ != State::open || finished_) return;
  transmit(TcpSegment::kFin | TcpSegment::kAck);
  ++send_next_;
  finished_ = true;
}

void TcpConnection::reset() {
  const bool is_live = state_ == State::opening || (state_ == State::open && !(finished_ && server_finished_));
  if (is_live) transmit(TcpSegment::kReset);
  state_ = State::reset;
}

// Small offers would only make the server send small segments.
void TcpConnection::offer_room() {
  constexpr std::int32_t kLeastOffer = kLargestWindow / 4;
  if (state_ == State::open && !server_finished_ && ahead_by(receive_next_ + window(), receive_edge_) >= kLeastOffer)
    transmit(TcpSegment::kAck);
}

void TcpConnection::transmit(std::uint8_t flags, std::span<const std::uint8_t> payload) {
  acknowledged_ = receive_next_;
  receive_edge_ = receive_next_ + window();
  const std::uint32_t acknowledged = (flags & TcpSegment::kAck) != 0 ? receive_next_ : 0;
  transmit_({client_, server_, send_next_, acknowledged, flags, window(), 0, payload});
}

}  // namespace weir
