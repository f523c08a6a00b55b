#pragma once

#include <deque>

#include "kernel/device.hpp"
#include "storage/disk.hpp"
#include "storage/scsi_bus.hpp"

namespace weir {

// The timing of disks that are striped behind one bus. Data crosses the bus one stripe unit at a time, in order.
class DiskArray {
 public:
  // Its blocks and parameters belong to `owner`.
  explicit DiskArray(Device& owner, std::uint32_t default_count = 2);

  // Calls `progress` with the number of bytes that have crossed the bus, each time that it grows.
  void read(std::uint64_t position, std::uint64_t bytes, std::function<void(std::uint64_t)> progress);

  // Returns when the bytes are on the disks.
  Picos write(std::uint64_t position, std::uint64_t bytes, Picos earliest);

  // For an owner that also drives the disk itself, and so can have no more than one.
  Disk& only_disk() const {
    if (disks_.size() != 1) disk_count_.reject("a node with a bridge has one disk");
    return *disks_.front();
  }

 private:
  // One disk's part of a read.
  struct Share {
    Disk::Span span{};
    std::uint64_t first = 0;  // position on that disk
    std::uint64_t bytes = 0;
  };

  struct Read {
    std::uint64_t position;
    std::uint64_t bytes;
    std::function<void(std::uint64_t)> progress;
    std::vector<Share> shares;
    std::uint64_t done = 0;
  };

  std::size_t disk_of(std::uint64_t position) const { return position / stripe_->count % disks_.size(); }
  std::uint64_t bytes_on_disk_below(std::size_t disk, std::uint64_t position) const;
  std::uint64_t unit_end(std::uint64_t position, std::uint64_t limit) const;
  void step();

  Param<std::uint32_t> disk_count_;
  Param<Bytes> stripe_;
  ScsiBus bus_;
  std::vector<Slot<Disk>> disks_;
  std::deque<Read> reads_;
  std::uint64_t on_bus_ = 0;  // bytes of the first read
  Timer timer_;
};

}  // namespace weir
