#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/lazy_pages.hpp"
#include "bus/sockets.hpp"
#include "iss/shared_memory.hpp"
#include "kernel/device.hpp"
#include "timing/memory_model.hpp"

namespace weir {

// A core attaches this to a request for DMI. A Ram fills it in, which marks the range as cacheable. Only such a
// request is granted the right to write, since other writers would bypass the hook. A device whose uncached
// bytes lie in a RAM fills in the timing alone.
struct RamGrant : tlm::tlm_extension<RamGrant> {
  iss::SharedMemory* hook = nullptr;
  MemoryModel* timing = nullptr;
  std::uint64_t offset = 0;  // of the range, within the RAM
  // The target promises that the core hears of any other use of these bytes beforehand. Only then can it run ahead.
  bool is_revoked_on_change = false;

  tlm_extension_base* clone() const override { return new RamGrant(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const RamGrant&>(other); }
};

// Zero-filled memory that takes up host memory only where it is touched. Cores reach it through DMI. A transaction is
// DMA: it moves its data at once, and its delay grows to the time at which the last byte has moved.
class Ram final : public Device {
 public:
  Ram(const sc_module_name& name, const Config& config, Bytes most = 1024_GiB);

  // For --check: told of each write that is no core's.
  std::function<void(std::uint64_t offset, std::uint64_t bytes)> on_write;

  // A new socket for one bus or device. Call it in the constructor of the module around them.
  TargetSocket& add_port();

  std::uint64_t size() const { return size_->count; }
  const Param<Bytes>& size_param() const { return size_; }
  MemoryModel& timing() const { return *timing_; }
  bool contains(std::uint64_t offset, std::uint64_t bytes) const {
    return offset <= size() && bytes <= size() - offset;
  }

  // Untimed, for loaders and services. They throw std::out_of_range. Cores see load() as they see DMA. What peek()
  // gives is good until its next call.
  void load(std::uint64_t offset, std::span<const std::uint8_t> data);
  std::span<const std::uint8_t> peek(std::uint64_t offset, std::uint64_t bytes) const;
  // Like load(), but until someone writes there, it keeps no copy of `data`, which must outlive it. So thousands of
  // memories can have one program.
  void load_shared(std::uint64_t offset, std::span<const std::uint8_t> data);
  // Makes it all zero again.
  void clear();

 private:
  struct Shared {
    iss::AddressRange offsets;
    const std::uint8_t* bytes;  // null once they are no longer shared
    iss::SharedMemory hook = {};
  };
  // The longest run of offsets around one whose bytes lie together.
  struct Piece {
    iss::AddressRange offsets;
    const std::uint8_t* bytes;
    Shared* shared;
  };

  Piece piece_at(std::uint64_t offset) const;
  void read(std::uint64_t offset, std::span<std::uint8_t> data) const;
  void stop_sharing(iss::AddressRange offsets);
  void revoke_grants();
  void transport(Transaction& transaction, sc_core::sc_time& delay);
  unsigned debug(Transaction& transaction);
  bool grant(Transaction& transaction, tlm::tlm_dmi& dmi);
  iss::AddressRange host_range(std::uint64_t offset, std::uint64_t bytes) const;
  void expect(std::uint64_t offset, std::uint64_t bytes, bool is_write) const;
  void move(const Transaction& transaction, std::span<std::uint8_t> data, Picos done);
  void write(std::uint64_t offset, std::span<const std::uint8_t> data, Picos done);

  Param<Bytes> size_;
  Slot<MemoryModel> timing_{*this, "timing", "rdram", kPaper};
  LazyPages bytes_;
  iss::SharedMemory hook_;
  std::vector<std::unique_ptr<TargetSocket>> ports_;
  std::vector<std::unique_ptr<Shared>> shared_;
  mutable std::vector<std::uint8_t> joined_;
  bool has_granted_ = false;
};

}  // namespace weir
