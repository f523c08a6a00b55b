#pragma once

#include <list>
#include <map>
#include <memory>
#include <span>

#include "net/port.hpp"

namespace weir {

// Bytes on their way out of an adapter: a message, part of a stream or a disk write.
class Transfer {
 public:
  // `first` is the header of the first packet.
  Transfer(const Header& first, std::uint64_t length) : first_(first), length_(length) {}
  virtual ~Transfer() = default;

  std::uint64_t length() const { return length_; }

 protected:
  // How many of the bytes can be fetched by now. When it grows, call Outbox::wake() and then pump().
  virtual std::uint64_t available() const { return length_; }

  // Asked before each fetch, with its offset and size. False holds up all transfers, until the next pump().
  virtual bool prepare(std::uint64_t /*offset*/, std::size_t /*bytes*/) { return true; }

  // Fills `bytes` from `offset`, in order, and returns when they are at the port.
  virtual Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) = 0;

  // Where that fetch is on the timeline.
  virtual TraceMark fetched_at() const { return {}; }

  // The last bytes were fetched by `time`.
  virtual void finished(Picos /*time*/) {}

 private:
  friend class Outbox;

  Header first_;
  std::uint64_t length_;
  bool stays_here_ = false;
  std::uint64_t sent_ = 0;
  std::uint64_t turn_ = 0;    // of those that can send, the one with the lowest does
  std::uint64_t credit_ = 0;  // for a stream: how far it may send
};

// Cuts transfers into packets. Transfers take turns, so one that waits for stream credit holds up no other, but those
// that go to one queue or one disk keep their order.
class Outbox {
 public:
  // Enough to fetch the next packet while one is being sent.
  static constexpr std::uint32_t kPacketsAhead = 2;

  Outbox(Port& port, const Attachment& network, std::uint32_t packets_ahead = kPacketsAhead);

  void add(std::unique_ptr<Transfer> transfer);

  // For one whose packets are not to use the port, but stay in the node.
  void add_local(std::unique_ptr<Transfer> transfer);
  // Says where those go, and how long their payloads may be.
  void deliver_locally(std::function<void(Packet)> deliver, std::uint32_t packet_bytes);

  // For a small answer whose bytes are at hand.
  void add(const Header& header, std::vector<std::uint8_t> bytes);

  void take_credit(const Packet& credit);
  // For the transfer that was added with this header, if it has not finished.
  void wake(const Header& first);
  void pump();

  void describe_waits(const Component& owner, std::vector<Finding>& findings) const;

 private:
  // Transfers that keep their order: a node, a lane, and a queue or a stream's name and address.
  using LineKey = std::tuple<NodeId, Lane, std::uint64_t, std::uint32_t>;

  // By turn, transfers that are first in their lines and are not known to lack credit or data.
  using Ready = std::map<std::uint64_t, Transfer*>;
  enum class Progress { sent, lacks, prepares };

  static LineKey line_of(const Header& header);
  Transfer* first_in_line(const Header& header) const;
  void make_ready(Transfer& transfer);
  void give_turn(Transfer& transfer);
  Ready* next_ready();
  Progress send_packet(Transfer& transfer);
  void retire(const Transfer& done);

  Port& port_;
  const Attachment& network_;
  std::uint32_t packets_ahead_;
  std::map<LineKey, std::list<std::unique_ptr<Transfer>>> lines_;
  std::function<void(Packet)> deliver_;
  std::uint32_t local_packet_bytes_ = 0;
  std::array<Ready, kLanes + 1> ready_;  // by lane, and then the local ones
  Ready* preparing_ = nullptr;           // whose first has kept its turn
  std::uint64_t turns_ = 0;
};

}  // namespace weir
