#pragma once

#include "devices/bridge/bridge.hpp"
#include "storage/disk.hpp"
#include "storage/volume.hpp"

namespace weir {

// Serves disk commands one after the other, and moves their data a piece at a time as it passes the head. Its cache
// keeps what was last read from the disk; writes go straight through.
class DiskEngine final : public Device, private Engine {
 public:
  DiskEngine(const sc_module_name& name, const Config& config, Bridge& bridge, Disk& disk, Volume& volume);

 private:
  struct Extent {
    std::uint64_t begin;
    std::uint64_t end;
  };

  bool take(const Order& order) override;
  std::size_t waiting() const override { return orders_.size(); }
  void read_ahead();
  void advance();
  void begin_read();
  void begin_write();
  void end_piece();
  void read_content(std::uint64_t from, std::span<std::uint8_t> bytes);
  Picos read_from_disk(std::uint64_t from, std::uint64_t bytes, Picos earliest);
  std::uint64_t position() const;
  File& content();

  static constexpr std::uint32_t kPieceBytes = 4096;

  Bridge& bridge_;
  Disk& disk_;
  Volume& volume_;

  std::deque<Order> orders_;
  std::uint32_t done_ = 0;              // bytes of the first
  std::uint32_t lost_ = 0;              // those of them that could not be read
  std::optional<std::uint32_t> piece_;  // its bytes that are under way
  Picos piece_began_{0};
  std::uint64_t unshipped_ = 0;
  Timer step_{*this, [this] { advance(); }};
  Timer piece_end_{*this, [this] { end_piece(); }};

  std::deque<Extent> cached_;  // oldest first
  std::uint64_t cached_bytes_ = 0;
  Extent ahead_{0, 0};  // what the disk reads while it is idle
  Picos idle_from_{0};

  Param<Bytes> cache_{*this, "cache", 128_KiB, "Capacity of the cache", kPaper, {{4_KiB, 16_MiB}}};
  Param<Bytes> read_ahead_{*this,
                           "read_ahead",
                           32_KiB,
                           "How far an idle disk reads on, up to half the cache",
                           assumed("a cache of four segments"),
                           {{0_B, 8_MiB}}};
  Counter commands_{*this, "commands", "Reads and writes"};
  Counter read_bytes_{*this, "read_bytes", "Data that reads asked for"};
  Counter hit_bytes_{*this, "hit_bytes", "The part of that which was in the cache"};
  Counter written_bytes_{*this, "written_bytes", "Data written"};
  Counter busy_{*this, "busy_ps", "Time spent on commands, which leaves out reading ahead"};
};

}  // namespace weir
