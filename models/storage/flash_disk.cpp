#include <algorithm>

#include "base/registry.hpp"
#include "storage/disk.hpp"

namespace weir {
namespace {

// Consecutive pages lie on consecutive channels, which work side by side. A channel has a register for one page: it
// reads a page into it, or programs one from it, and the bytes cross one interface in order. Pieces that follow each
// other in a page are read or programmed as one. There is no read-ahead, erasing or garbage collection.
class FlashDisk final : public Disk {
 public:
  using Disk::Disk;

 private:
  static constexpr std::uint64_t kNowhere = ~std::uint64_t{0};

  struct Channel {
    std::uint64_t page = kNowhere;        // in the register
    std::uint64_t written_to = kNowhere;  // where a write would carry on
    Picos free{0};
    Picos busy{0};  // reading and programming
  };

  Span serve(std::uint64_t position, std::uint64_t bytes, Picos start, Direction direction) override {
    Span span{kNever, start};
    for (const std::uint64_t limit = position + bytes; position < limit;) {
      const std::uint64_t page = position / page_->count;
      const std::uint64_t end = std::min(limit, (page + 1) * page_->count);
      Channel& channel = channels_[page % channels_.size()];
      const Picos ready = direction == Direction::read ? read(channel, page, start) : open(channel, position, start);
      span.begin = std::min(span.begin, std::max(span.end, ready));
      span.end = std::max(span.end, ready) + bandwidth_->time_for(end - position);
      if (direction == Direction::write) span.settling = *program_time_;
      channel = {page, direction == Direction::write ? end : kNowhere, std::max(channel.free, span.end + span.settling),
                 channel.busy};
      position = end;
    }
    return span;
  }

  // These two return when bytes can cross the interface.
  Picos read(Channel& channel, std::uint64_t page, Picos start) {
    if (channel.page == page) return start;
    ++pages_read_;
    channel.busy += *read_time_;
    return std::max(start, channel.free) + *read_time_;
  }

  Picos open(Channel& channel, std::uint64_t position, Picos start) {
    if (channel.written_to == position && position % page_->count != 0 && start < channel.free) return start;
    ++pages_programmed_;
    channel.busy += *program_time_;
    return channel.free;
  }

  static constexpr Origin kFastNand = assumed("a small SSD of single-level cells");

  Param<Bytes> page_{*this, "page", 4_KiB, "Size of a page", kFastNand, {{512_B, 1_MiB}}};
  Param<std::uint32_t> channel_count_{*this,     "channels", 8, "Pages that can be worked on at once",
                                      kFastNand, {{1, 1024}}};
  Param<Picos> read_time_{*this, "read_time", 25us, "Time to read a page into its register", kFastNand, {{0ns, 1s}}};
  Param<Picos> program_time_{*this, "program_time", 200us, "Time to program a page", kFastNand, {{0ns, 1s}}};
  Param<Bandwidth> bandwidth_{*this, "bandwidth", 500_MBps, "Rate of the interface", kFastNand, kRates};
  Counter pages_read_{*this, "pages_read", "Pages read from the cells"};
  Counter pages_programmed_{*this, "pages_programmed", "Pages programmed, whole or in part"};
  Counter channel_busy_{*this, "channel_busy_ps", "Time that the busiest channel spent reading and programming",
                        [this] { return std::ranges::max(channels_, {}, &Channel::busy).busy.count(); }};
  std::vector<Channel> channels_ = std::vector<Channel>(*channel_count_);
};

const Registration<FlashDisk> kFlashDisk{"flash", "Pages on parallel channels, with read and program times"};

}  // namespace
}  // namespace weir
