#pragma once

#include <set>

#include <weir/abi/adapter.h>

#include "bus/registers.hpp"
#include "devices/channel_adapter/host_bus.hpp"
#include "kernel/agenda.hpp"
#include "net/endpoint.hpp"

namespace weir {

// What a host sees of its way into the network: a doorbell for descriptors, their outcomes, and an interrupt.
class ChannelAdapter : public Endpoint {
 public:
  Dma dma;
  Wire interrupt;

  ChannelAdapter(const sc_module_name& name, const Config& config, std::uint64_t memory_base,
                 std::uint64_t memory_size);

  // A new view of the registers, for one CPU. Call it during elaboration.
  TargetSocket& add_register_port();
  // As a write to WEIR_ADAPTER_TAKE_FRAMES.
  void take_frames(bool takes) { takes_frames_ = takes; }

 protected:
  // The work is valid, and has reached the adapter by `fetched`.
  virtual void post(std::uint32_t descriptor, const weir_work& work, Picos fetched) = 0;
  virtual std::uint64_t received_bytes() const = 0;
  virtual bool runs_handlers() const { return false; }

  // A host that is not listening must not hold up the Ethernet.
  bool drops(const Header& header) const {
    return !takes_frames_ && header.tag == WEIR_ETHERNET_QUEUE && is_datagram(header) &&
           header.destination == network().self;
  }
  void complete(std::uint32_t descriptor, const weir_work_outcome& outcome, Picos time);

  // What the way from the doorbell to the wire costs, beyond the memory accesses and any firmware that Weir runs.
  Param<Picos> message_time_{*this,
                             "message_time",
                             5800ns,
                             "Fixed cost of a send: from its start to its first packet",
                             measured("a short message then takes the 6.8 us of InfiniBand in 2003"),
                             {{0ns, 1s}}};
  HostBus bus_{child("bus"), dma};
  Agenda agenda_{*this};
  Counter sent_bytes_{*this, "sent_bytes", "Payload read from host memory"};

 private:
  void ring(std::uint32_t descriptor, Access& access);
  void update_interrupt(bool is_raised) { interrupt.set((is_raised_ = is_raised) && !is_masked_); }
  std::string problem_with(const weir_work& work) const;

  Param<Picos> register_time_{
      *this, "register_time", 50ns, "An uncached access to a register", assumed("half a memory access"), {{0ns, 1s}}};

  std::vector<std::unique_ptr<Registers>> registers_;
  std::set<std::uint32_t> quiet_;  // descriptors
  Picos last_completion_{0};
  bool is_raised_ = false;
  bool is_masked_ = false;
  bool takes_frames_ = true;
  std::int64_t unfinished_ = 0;  // firmware may complete what was never posted

  Counter sends_{*this, "sends", "Sends posted"};
  Counter receives_{*this, "receives", "Receives posted"};
  Counter received_bytes_{*this, "received_bytes", "Payload written to host memory",
                          [this] { return received_bytes(); }};
  Counter io_bytes_{*this, "io_bytes", "The sum of the two", [this] { return sent_bytes_.value() + received_bytes(); }};
};

// For the report of a deadlock, to which a receive that a kernel always has posted adds nothing.
bool is_standing_receive(const weir_work& work);
std::string describe_receive(const weir_work& work, const Attachment& network);

}  // namespace weir
