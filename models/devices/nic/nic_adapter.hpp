#pragma once

#include <deque>
#include <map>

#include "devices/channel_adapter/channel_adapter.hpp"
#include "devices/nic/dispatch_registers.hpp"
#include "devices/nic/registered_memory.hpp"

namespace weir {

// The hardware around a NIC's protocol CPU: the doorbell's queue, the inputs, three DMA engines and the checksum unit.
// Only the packets of handlers can pass it without the firmware. <weir/abi/nic.h> describes its registers.
class NicAdapter final : public ChannelAdapter {
 public:
  Registers registers{"protocol_registers"};
  // To be set: tells the protocol CPU that WEIR_NIC_EVENTS may have changed.
  std::function<void()> wake = [] {};

  // To be set if the NIC has several ports: whether what its handlers made of the host's packets has found room.
  std::function<bool()> has_room_beyond = [] { return true; };

  NicAdapter(const sc_module_name& name, const Config& config, std::uint64_t host_memory_base,
             std::uint64_t host_memory_size, Ram& sram, ActiveSide& side);

  // At the top of the SRAM: the data buffers and the packet memory.
  std::uint64_t sram_bytes() const;

  void attach(const Attachment& network) override;
  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  // Enough to fetch the next packet while one is being sent.
  static constexpr std::size_t kPacketsAhead = 2;

  struct Posted {
    std::uint32_t descriptor;
    weir_work work;
  };

  // The last transfer into or out of one MTU of the packet memory.
  struct SlotUse {
    Picos until{0};
    TraceMark mark = {};
  };

  bool receive(Packet& packet) override;
  void post(std::uint32_t descriptor, const weir_work& work, Picos fetched) override;
  std::uint64_t received_bytes() const override { return received_bytes_ + registered_.written_bytes(); }
  bool runs_handlers() const override { return true; }

  // In nic_data_path.cpp.
  bool sort(weir_nic_source source, Port& port, Packet& packet);
  bool give_to_handlers(Packet& packet);
  bool take_from_handlers(Packet& packet);
  void move_in_sram(Packet& packet, bool is_write);
  void retry_inputs();

  void add_status_registers();
  void add_packet_registers();
  void add_host_registers();
  std::uint32_t events();

  std::uint32_t packet_memory() const { return WEIR_NIC_SRAM_BASE + sram_.size() - packet_memory_->count; }
  SlotUse* slot_at(std::uint32_t address, std::uint32_t bytes, Access& access);
  void store_payload(std::uint32_t address, Access& access);
  void send_from(std::uint32_t address, Access& access);
  void transmit(Packet packet, Picos ready);
  void move_for_host(bool to_host, std::uint32_t address, Access& access);
  void complete_work(std::uint32_t descriptor, Access& access);

  static inline const Presets kOnChip{{"latency", "5 ns", assumed("one cycle on the chip")}};

  Param<Bytes> packet_memory_{*this,
                              "packet_memory",
                              256_KiB,
                              "SRAM for the host's packets, each of which takes one MTU",
                              assumed("a few requests"),
                              {{128_KiB, 1_GiB}}};
  Ram& sram_;
  ActiveSide& side_;
  Choice dispatch_in_{*this,
                      "dispatch",
                      side_.cpu_count() > WEIR_NIC_MAX_CPUS ? "hardware" : "firmware",
                      {"firmware", "hardware"},
                      "What starts handlers and moves their packets; by default hardware with more than 32 cores",
                      kPaper};
  const bool dispatches_in_hardware_ = *dispatch_in_ == "hardware";
  RegisteredMemory registered_{child("handler_dma"), bus_};
  DmaEngine receiver_{child("receive_dma"), sram_};
  DmaEngine sender_{child("send_dma"), sram_};
  DmaEngine host_engine_{child("host_dma"), sram_};

  NicInputs inputs_{*this, [this] { wake(); }};
  Slot<Link> local_link_{child("local_link").with(kOnChip), "parallel", kPaper};
  Port from_handlers_{child("from_handlers"), [this](Packet& packet) { return take_from_handlers(packet); }};
  Port from_self_{child("from_self"), [this](Packet& packet) { return sort(WEIR_NIC_FROM_SELF, from_self_, packet); }};
  Port to_self_{child("to_self"), [](Packet&) { return true; }};
  DispatchRegisters dispatch_{registers, side_, inputs_, receiver_};

  std::vector<SlotUse> slots_;
  std::deque<Posted> doorbell_;
  Picos last_send_posted_{0};
  Picos last_receive_posted_{0};
  std::multimap<std::uint32_t, weir_work> outstanding_;  // by descriptor
  std::array<std::uint32_t, sizeof(Header) / 4> send_header_{};
  std::array<std::uint32_t, sizeof(weir_work_outcome) / 4> outcome_{};
  std::uint32_t host_address_ = 0;
  std::uint32_t host_length_ = 0;
  std::uint32_t checksum_ = 0;
  std::uint8_t returns_ = 0;
  std::uint32_t next_sram_offset_ = 0;
  std::uint32_t first_input_ = 0;
  std::uint32_t wire_places_ = 0;
  bool has_overfilled_wire_ = false;  // with answers to what came from it
  bool handlers_turn_ = false;        // on the wire
  std::uint64_t received_bytes_ = 0;
};

}  // namespace weir
