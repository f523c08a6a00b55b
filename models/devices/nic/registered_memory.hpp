#pragma once

#include <array>

#include <weir/abi/adapter.h>

#include "active/host_memory.hpp"
#include "base/ring.hpp"
#include "devices/channel_adapter/host_bus.hpp"

namespace weir {

// The DMA engine of a NIC's handlers, with the table of what they may touch. It starts transfers in the order of their
// commands, and does not wait for one to end.
class RegisteredMemory final : public Component, public HostMemory {
 public:
  RegisteredMemory(const Config& config, HostBus& bus) : Component(config), bus_(bus) {}

  void enter(const weir_work& work) { regions_.at(work.header.tag) = {work.buffer, work.length, work.header.serial}; }
  // When all that it has been told to write is in memory.
  Picos written() const { return written_; }
  std::uint64_t written_bytes() const { return written_bytes_.value(); }

  std::uint32_t bytes_of(std::uint32_t region) const override {
    return region < regions_.size() ? regions_[region].bytes : 0;
  }
  std::string problem_with(Place place, std::uint32_t bytes, bool is_write) const override;
  Move write(Place place, std::span<const std::uint8_t> bytes, Picos ready) override;
  Move read(Place place, std::span<std::uint8_t> bytes) override;

 private:
  struct Region {
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
    std::uint8_t rights = 0;
  };

  Picos accept();
  Picos start(Picos earliest);

  Param<Picos> gap_{*this, "gap", 5ns, "Least time from one transfer to the next", assumed("a cycle"), {{0ns, 1ms}}};
  Param<std::uint32_t> outstanding_{*this,
                                    "outstanding",
                                    256,
                                    "Transfers under way, beyond which a CPU waits",
                                    assumed("as PCI Express has tags"),
                                    {{1, 65'536}}};
  Counter transfers_{*this, "transfers", "Reads and writes by handlers"};
  Counter written_bytes_{*this, "written_bytes", "Bytes that they wrote to the host's memory"};
  Counter read_bytes_{*this, "read_bytes", "Bytes that they read from it"};

  HostBus& bus_;
  std::array<Region, WEIR_HOST_REGIONS> regions_{};
  Ring<Picos> ends_;  // of the latest transfers
  Picos next_start_{0};
  Picos written_{0};
};

}  // namespace weir
