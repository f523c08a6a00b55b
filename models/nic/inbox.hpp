#pragma once

#include <deque>
#include <list>
#include <map>

#include <weir/abi/adapter.h>

#include "net/packet.hpp"
#include "nic/dma.hpp"

namespace weir {

// The receive queues of a host adapter. A queue's messages meet its posted buffers in order. One that comes before its
// buffer waits here, and one that is longer than its buffer goes on in the next, so nothing is lost.
class Inbox {
 public:
  // Called with a descriptor's address, its outcome and the time at which its data is in memory.
  using Complete = std::function<void(std::uint32_t descriptor, const weir_work_outcome&, Picos)>;

  Inbox(Dma& dma, std::uint64_t backlog_limit, Complete complete)
      : dma_(dma), backlog_limit_(backlog_limit), complete_(std::move(complete)) {}

  void post(std::uint32_t descriptor, const weir_work& work);

  // False if it has no buffer and the backlog is full.
  bool take(Packet& packet);

  std::uint64_t delivered_bytes() const { return delivered_bytes_; }
  std::vector<std::string> describe_waits(const Attachment& network) const;

 private:
  struct Receive {
    std::uint32_t descriptor;
    weir_work work;
    std::uint32_t filled = 0;
    Picos written{0};
  };

  struct Message {
    NodeId source;
    std::uint32_t sender;  // tells concurrent messages from one node apart
    bool all_here = false;
    std::optional<Receive> receive = {};
    std::list<Packet> waiting = {};
    std::size_t consumed = 0;  // of the first waiting packet
  };

  struct Queue {
    std::list<Receive> posted;
    std::list<Message> messages;
  };

  static std::list<Receive>::iterator find_receive(Queue& queue, NodeId source);
  void advance(std::uint16_t number);
  bool drain(Queue& queue, Message& message);

  Dma& dma_;
  std::uint64_t backlog_limit_;
  Complete complete_;
  std::map<std::uint16_t, Queue> queues_;
  std::uint64_t backlog_ = 0;
  std::uint64_t delivered_bytes_ = 0;
};

}  // namespace weir
