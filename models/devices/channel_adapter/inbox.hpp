#pragma once

#include <list>
#include <map>
#include <memory>

#include <weir/abi/adapter.h>

#include "devices/channel_adapter/host_bus.hpp"
#include "net/packet.hpp"

namespace weir {

// The receive queues of a host adapter. A queue's messages meet its posted buffers in order. One that comes before its
// buffer waits here, and one that is longer than its buffer goes on in the next, so nothing is lost.
class Inbox {
 public:
  // Called with a descriptor's address, its outcome and the time at which its data is in memory.
  using Complete = std::function<void(std::uint32_t descriptor, const weir_work_outcome&, Picos)>;

  Inbox(HostBus& bus, std::uint64_t backlog_limit, Complete complete)
      : bus_(bus), backlog_limit_(backlog_limit), complete_(std::move(complete)) {}

  void post(std::uint32_t descriptor, const weir_work& work);
  void cancel(std::uint32_t descriptor, const weir_work& work);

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
    std::uint16_t queue;
    bool all_here = false;
    std::optional<Receive> receive = {};
    std::list<Packet> waiting = {};
    std::size_t consumed = 0;  // of the first waiting packet
  };

  // A queue has a line for each source that its receives name, and one for WEIR_ANY_NODE. A message that has data and
  // no receive waits both in its source's line and in that one. Both maps are by order of precedence.
  struct Line {
    std::map<std::int64_t, Receive> receives;
    std::map<std::int64_t, std::shared_ptr<Message>> messages;
  };
  using Lines = std::map<std::pair<std::uint16_t, NodeId>, Line>;

  Lines::iterator find_receive(std::uint16_t queue, NodeId source);
  void close_if_empty(Lines::iterator line);
  bool take_receive(Message& message);
  void drain(const std::shared_ptr<Message>& message);

  HostBus& bus_;
  std::uint64_t backlog_limit_;
  Complete complete_;
  Lines lines_;
  std::map<std::uint64_t, std::shared_ptr<Message>> unfinished_;  // by message_name()
  std::int64_t arrivals_ = 0;                                     // of receives and messages in lines
  std::uint64_t backlog_ = 0;
  std::uint64_t delivered_bytes_ = 0;
};

}  // namespace weir
