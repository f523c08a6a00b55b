#pragma once

#include "bus/core_access.hpp"
#include "devices/seastar/remote_reads.hpp"

namespace weir::seastar {

// The guest's mistake in a command, which ends the run as a fault.
struct BadCommand {
  std::string reason;
};

// The link between host and NIC. Addresses in host memory are the host's own. It is on the timeline of
// the scratch memory, apart from the direction that leaves the host.
class HyperTransport final : public Device {
 public:
  Wire interrupt;
  std::function<void()> on_host_write;

  HyperTransport(const sc_module_name& name, const Config& config, Ram& host_memory, Ram& scratch);

  Picos latency() const { return *latency_; }
  // Throws a BadCommand unless all of it is in host memory.
  void check(std::uint32_t address, std::uint64_t length) const;

  // Scratch memory, for the bus of one of the host's cores. Call it in the constructor of the module around them.
  TargetSocket& add_window(std::function<void()> wake_core);
  void on_answer_for_nic(std::function<void()> wake) { nic_loads_.wake = std::move(wake); }
  Timeline& timeline_of_part(const std::string& part) override;

  // ---- For the NIC's core. These two return when it can go on.
  Picos write_host(std::uint32_t address, std::span<const std::uint8_t> data, Picos time);
  Picos interrupt_host(std::uint32_t causes, Picos time);
  // Null until the answer is here.
  const std::vector<std::uint8_t>* read_host(std::uint32_t address, std::uint32_t length, Picos time);

  // ---- For the DMA engines
  void read_list(std::uint32_t address, std::uint32_t length, Picos time, Direction::Reader reader);
  void fetch(std::uint32_t address, std::uint32_t length, Direction::Reader reader);
  // Returns when the engine can move more.
  Picos deposit(std::uint32_t address, std::span<const std::uint8_t> data);

  // For the host: the causes of the interrupt, which this lowers.
  std::uint32_t claim();
  void clear();

 private:
  struct Window {
    Window(HyperTransport& link, const std::string& name);

    RemoteReads loads;
    TargetSocket socket;
  };

  void transport(RemoteReads& loads, Transaction& transaction, sc_core::sc_time& delay);
  unsigned debug(Transaction& transaction);
  void landed_at_host(Direction::Kind kind, std::uint32_t value);
  void landed_at_nic(Direction::Kind kind, std::uint32_t value);

  // clang-format off
  Param<Picos> latency_{*this, "latency", 450ns, "One way",
                        assumed("half of the paper's round trip of about 1 us, less the work at each end"),
                        {{1ns, 1ms}}};
  Param<Bandwidth> bandwidth_{*this, "bandwidth", 2400_MBps, "Of payload, in each direction", kPaper,
                              {{1_MBps, 10'000_GBps}}};
  // clang-format on

  Ram& host_memory_;
  Direction to_host_;
  Direction to_nic_;
  std::vector<std::unique_ptr<Window>> windows_;
  RemoteReads nic_loads_{to_host_};
  std::uint32_t causes_ = 0;

  Counter host_writes_{*this, "host_writes", "The host's stores to scratch memory"};
  Counter host_reads_{*this, "host_reads", "The host's loads from scratch memory, each a round trip"};
  Counter nic_writes_{*this, "nic_writes", "The firmware's writes to host memory"};
  Counter nic_reads_{*this, "nic_reads", "The firmware's reads of host memory, each a round trip"};
  Counter io_bytes_{*this, "io_bytes", "Moved to and from host memory by the DMA engines"};
  Counter interrupts_{*this, "interrupts", "Interrupts that the firmware raised"};
  Counter receive_interrupts_{*this, "receive_interrupts", "Those for a message that came in"};
};

}  // namespace weir::seastar
