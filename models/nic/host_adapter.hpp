#pragma once

#include "net/endpoint.hpp"
#include "net/outbox.hpp"
#include "nic/inbox.hpp"
#include "tlm/agenda.hpp"
#include "tlm/registers.hpp"

namespace weir {

// A host channel adapter on the memory controller, with a send and a receive queue for each tag.
class HostAdapter final : public Endpoint {
 public:
  Dma dma;
  Wire interrupt;

  HostAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base, std::uint64_t memory_size);

  // A new view of the registers, for one CPU. Call it during elaboration.
  TargetSocket& add_register_port();

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  class MemoryTransfer;

  void ring(std::uint32_t descriptor, Access& access);
  std::string problem_with(const weir_work& work) const;
  void complete(std::uint32_t descriptor, const weir_work_outcome& outcome, Picos time);
  bool receive(Packet& packet) override;

  Param<Picos> register_time_{
      *this, "register_time", 50ns, "An uncached access to a register", assumed("half a memory access"), {{0ns, 1s}}};
  // A reduction has one send in flight on each host, so the fit fixes a send's latency and says nothing of their rate.
  Param<Picos> message_time_{*this,
                             "message_time",
                             100us,
                             "Fixed cost of a send: from its start to its first packet",
                             fitted("active-switch.reduce.to_one"),
                             {{0ns, 1s}}};
  Param<Picos> message_gap_{*this,
                            "message_gap",
                            1us,
                            "Least time between the starts of two sends",
                            assumed("an early InfiniBand adapter"),
                            {{0ns, 1s}}};
  Param<Bytes> backlog_{
      *this,         "backlog", 256_KiB, "Room for messages that come before their buffer", assumed("a few requests"),
      {{0_B, 1_GiB}}};

  std::vector<std::unique_ptr<Registers>> registers_;
  Outbox outbox_{port(), network()};
  Inbox inbox_;
  Picos engine_free_{0};
  Picos last_receive_posted_{0};
  Picos last_completion_{0};
  Agenda agenda_{*this};

  Counter sends_{*this, "sends", "Sends posted"};
  Counter receives_{*this, "receives", "Receives posted"};
  Counter sent_bytes_{*this, "sent_bytes", "Payload read from host memory"};
  Counter received_bytes_{*this, "received_bytes", "Payload written to host memory",
                          [this] { return inbox_.delivered_bytes(); }};
  Counter io_bytes_{*this, "io_bytes", "The sum of the two",
                    [this] { return sent_bytes_.value() + received_bytes_.value(); }};
};

}  // namespace weir
