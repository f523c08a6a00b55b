#pragma once

#include <list>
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
  // How many of the bytes can be fetched by now. When it grows, call Outbox::pump().
  virtual std::uint64_t available() const { return length_; }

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
  std::uint64_t sent_ = 0;
  std::uint64_t credit_ = 0;  // for a stream: how far it may send
};

// Cuts transfers into packets. Transfers take turns, so one that waits for stream credit holds up no other, but those
// that go to one queue or one disk keep their order.
class Outbox {
 public:
  Outbox(Port& port, const Attachment& network);

  void add(std::unique_ptr<Transfer> transfer);

  // For a small answer whose bytes are at hand.
  void add(const Header& header, std::vector<std::uint8_t> bytes);

  void take_credit(const Packet& credit);
  void pump();

  void describe_waits(const Component& owner, std::vector<Finding>& findings) const;

 private:
  using Queue = std::list<std::unique_ptr<Transfer>>;

  static bool in_line(const Transfer& a, const Transfer& b);
  bool send_packet(Transfer& transfer);
  void retire(Queue::iterator done);

  Port& port_;
  const Attachment& network_;
  Queue transfers_;  // in the order of arrival
  std::list<Queue::iterator> turns_;
};

}  // namespace weir
