#include "system/computer/parts/seastar_nic.hpp"

#include <weir/abi/boot.h>

namespace weir {
namespace {

const Presets kSeaStarCore{
    {"clock", "500 MHz", kPaper},
    {"isa", "rv32imac_zawrs", assumed("RISC-V in place of the paper's PowerPC 440")},
    {"pipeline.model", "dual_issue", kPaper},
    {"pipeline.like", "mips", assumed("a predicted jump costs a PowerPC 440 next to nothing")},
    {"icache.model", "set_associative", kPaper},
    {"icache.size", "32 KiB", kPaper},
    {"icache.line", "32 B", assumed("as on a PowerPC 440")},
    {"dcache.model", "set_associative", kPaper},
    {"dcache.size", "32 KiB", kPaper},
    {"dcache.line", "32 B", assumed("as on a PowerPC 440")},
    {"l2.model", "none", kPaper},
    {"tlb.model", "none", assumed("the firmware uses physical addresses")},
};

const Presets kScratchMemory{
    {"size", "384 KiB", kPaper},
    {"timing.model", "fixed", assumed("on the chip, and far faster than its users")},
    {"timing.latency", "16 ns", assumed("eight cycles to fill a line")},
};

}  // namespace

FirmwareSettings::FirmwareSettings(Component& node) : node_(node) {
  if (words_->size() > std::size(weir_seastar_boot{}.words)) words_.reject("the boot record has room for four");
  for (const Flag* option : {&implicit_acks_, &backoff_, &rendezvous_}) {
    if (**option && !*flow_control_) option->reject("it needs flow_control=true");
  }
  for (const Flag* option : {&rendezvous_, &collectives_}) {
    if (**option && *mode_ != "nic") option->reject("it needs mode=nic");
  }
  if (*rendezvous_size_ != kRendezvousSize && !*rendezvous_) rendezvous_size_.reject("it needs rendezvous=true");
}

void FirmwareSettings::fill(weir_seastar_boot& record) const {
  const auto bit = [](bool is_set, std::uint32_t value) { return is_set ? value : 0; };
  record.options = bit(*mode_ == "nic", WEIR_SEASTAR_NIC_MODE) | bit(*flow_control_, WEIR_SEASTAR_FLOW_CONTROL) |
                   bit(*implicit_acks_, WEIR_SEASTAR_IMPLICIT_ACKS) | bit(*backoff_, WEIR_SEASTAR_BACKOFF) |
                   bit(*rendezvous_, WEIR_SEASTAR_RENDEZVOUS) | bit(*collectives_, WEIR_SEASTAR_COLLECTIVES);
  record.timeout_us = *timeout_ / 1us;
  record.table_nodes = *table_nodes_;
  record.rendezvous_bytes = rendezvous_size_->count;
  record.first_sequence = *first_sequence_;
  for (std::size_t i = 0; i < words_->size(); ++i) {
    try {
      record.words[i] = Quantity<std::uint32_t>::parse((*words_)[i].text);
    } catch (const InputError& error) {
      words_.reject(error.what());
    }
  }
}

SeaStarNic::SeaStarNic(const sc_module_name& name, const Config& config)
    : Device(name, config), processors_(*this, 1, kSeaStarCore, kScratchMemory) {
  const std::uint64_t bytes = scratch().size();
  if (bytes > (16_MiB).count || bytes % sizeof(weir_seastar_boot) != 0)
    scratch().size_param().reject("scratch memory is a multiple of 64 B, and at most 16 MiB");
  if (cpu().clock().frequency().hertz > UINT32_MAX) throw InputError(cpu().path() + ".clock: it can be at most 4 GHz");
  processors_.first().bus.map(WEIR_SEASTAR_BASE, WEIR_DEVICE_BYTES, registers.socket);
  processors_.add_devices();
}

std::uint64_t SeaStarNic::load(Environment& environment, const Value& firmware, const weir_seastar_boot& record) {
  const std::uint64_t address = WEIR_RAM_BASE + scratch().size() - sizeof record;
  processors_.store<weir_seastar_boot>(address, {&record, 1});
  return processors_.load_firmware(environment, firmware, WEIR_IMAGE_SEASTAR_FIRMWARE, address);
}

}  // namespace weir
