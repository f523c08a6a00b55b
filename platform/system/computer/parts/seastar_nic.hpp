#pragma once

#include <weir/abi/seastar.h>

#include "system/computer/processors.hpp"

namespace weir {

// The parameters of a node that choose its firmware and fill that firmware's boot record.
class FirmwareSettings {
 public:
  explicit FirmwareSettings(Component& node);

  const Value& image() const { return *image_; }
  void fill(weir_seastar_boot& record) const;

 private:
  using Flag = Param<bool>;
  static constexpr Bytes kRendezvousSize = 4_KiB;

  Component& node_;
  // clang-format off
  PathParam image_{node_, "firmware", "weir:images/seastar_firmware.elf", "What the NIC boots"};
  Choice mode_{node_, "mode", "nic", {"host", "nic"}, "Where Portals matching runs"};
  Flag flow_control_{node_, "flow_control", true, "Acknowledge messages, and send again those that were dropped"};
  Flag implicit_acks_{node_, "implicit_acks", false, "Send no acknowledgment for a message of one packet"};
  Flag backoff_{node_, "backoff", false, "Wait after a NACK, by the pressure that it reports"};
  Flag rendezvous_{node_, "rendezvous", false, "Match a long message on the NIC before its data is sent"};
  Flag collectives_{node_, "collectives", false, "Run barrier and allreduce on the NIC"};
  Param<Picos> timeout_{node_, "ack_timeout", 1s, "How long the firmware waits for an acknowledgment",
                        assumed("the paper says only that it is very long"), {{1us, 1h}}};
  Param<std::uint32_t> first_sequence_{node_, "first_sequence", 1, "The sequence number that follows the reserved one",
                                       {}, {{1, UINT16_MAX}}};
  Param<Bytes> rendezvous_size_{node_, "rendezvous_size", kRendezvousSize, "The shortest put that goes by rendezvous", {},
                                {{Bytes{WEIR_SEASTAR_INLINE_BYTES + 1}, 1_GiB}}};
  Param<std::uint32_t> table_nodes_{node_, "firmware_nodes", 0, "Nodes that the firmware makes room for, if more than there are",
                                    {}, {{0, UINT16_MAX}}};
  ListParam words_{node_, "firmware_words", ListParam::Of::texts, "Up to four numbers for firmware of your own"};
  // clang-format on
};

// The SeaStar's core and its scratch memory.
class SeaStarNic final : public Device {
 public:
  Registers registers{"registers"};  // for the rest of the chip to fill

  SeaStarNic(const sc_module_name& name, const Config& config);

  Ram& scratch() const { return processors_.ram(); }
  Cpu& cpu() const { return processors_.first_cpu(); }

  // Fills scratch memory, which must be empty, and returns where the core is to start.
  std::uint64_t load(Environment& environment, const Value& firmware, const weir_seastar_boot& record);

 private:
  Processors processors_;
};

}  // namespace weir
