#pragma once

#include <deque>

#include "devices/channel_adapter/channel_adapter.hpp"
#include "devices/channel_adapter/inbox.hpp"
#include "net/outbox.hpp"

namespace weir {

// A host channel adapter on the memory controller, with a send and a receive queue for each tag.
class HostAdapter final : public ChannelAdapter {
 public:
  HostAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base, std::uint64_t memory_size);

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  class MemoryTransfer;

  void post(std::uint32_t descriptor, const weir_work& work, Picos fetched) override;
  std::uint64_t received_bytes() const override { return inbox_.delivered_bytes(); }
  bool receive(Packet& packet) override;
  void take_looped();

  Param<Picos> message_gap_{*this,
                            "message_gap",
                            1us,
                            "Least time between the starts of two sends",
                            assumed("an early InfiniBand adapter"),
                            {{0ns, 1s}}};
  Param<Bytes> backlog_{
      *this,         "backlog", 256_KiB, "Room for messages that come before their buffer", assumed("a few requests"),
      {{0_B, 1_GiB}}};

  Param<std::uint32_t> read_ahead_{*this,
                                   "read_ahead",
                                   Outbox::kPacketsAhead,
                                   "Packets that it fetches before they can leave",
                                   assumed("one is fetched while another is sent"),
                                   {{1, 1024}}};

  Outbox outbox_{port(), network(), *read_ahead_};
  Inbox inbox_;
  std::deque<Packet> looped_;
  Counter engine_busy_{*this, "send_busy_ps", "Time for which a send kept the next from starting"};
  Picos engine_free_{0};
  Picos last_receive_posted_{0};
};

}  // namespace weir
