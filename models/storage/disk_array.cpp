#include "storage/disk_array.hpp"

namespace weir {

DiskArray::DiskArray(Device& owner, std::uint32_t default_count)
    : disk_count_(owner, "disks", default_count, "Disks on the bus", kPaper, {{1, 64}}),
      stripe_(owner, "stripe", 512_B, "Bytes on one disk before the next",
              assumed("a sector, since the paper treats its disks as one source"), {{512_B, 16_MiB}}),
      bus_(owner.child("bus")),
      timer_(owner, [this] { step(); }) {
  for (std::uint32_t i = 0; i < *disk_count_; ++i) disks_.emplace_back(owner, "disk" + std::to_string(i), "mechanical");
}

std::uint64_t DiskArray::bytes_on_disk_below(std::size_t disk, std::uint64_t position) const {
  const std::uint64_t unit = stripe_->count;
  const std::uint64_t row = unit * disks_.size();
  return position / row * unit + std::clamp(position % row, disk * unit, (disk + 1) * unit) - disk * unit;
}

std::uint64_t DiskArray::unit_end(std::uint64_t position, std::uint64_t limit) const {
  return std::min(limit, (position / stripe_->count + 1) * stripe_->count);
}

void DiskArray::read(std::uint64_t position, std::uint64_t bytes, std::function<void(std::uint64_t)> progress) {
  if (bytes == 0) return;
  Read read{position, bytes, std::move(progress), std::vector<Share>(disks_.size())};
  for (std::size_t turn = 0; turn < disks_.size(); ++turn) {
    const std::size_t disk = (disk_of(position) + turn) % disks_.size();
    Share& share = read.shares[disk];
    share.first = bytes_on_disk_below(disk, position);
    share.bytes = bytes_on_disk_below(disk, position + bytes) - share.first;
    if (share.bytes != 0) share.span = disks_[disk]->access(share.first, share.bytes, bus_.command(now()));
  }
  reads_.push_back(std::move(read));
  if (reads_.size() == 1) step();
}

// Runs when a unit has come off its disk, and again when it has crossed the bus.
void DiskArray::step() {
  if (on_bus_ != 0) {
    Read& first = reads_.front();
    first.done += std::exchange(on_bus_, 0);
    first.progress(first.done);
    if (first.done == first.bytes) reads_.pop_front();
    if (reads_.empty()) return;
  }
  const Read& read = reads_.front();
  const std::uint64_t begin = read.position + read.done;
  const std::uint64_t end = unit_end(begin, read.position + read.bytes);
  const Share& share = read.shares[disk_of(begin)];
  const __int128_t passed = bytes_on_disk_below(disk_of(begin), end) - share.first;
  const Picos off_disk =
      share.span.begin +
      Picos(static_cast<std::int64_t>((share.span.end - share.span.begin).count() * passed / share.bytes));
  if (off_disk > now()) return timer_.at(off_disk);
  on_bus_ = end - begin;
  timer_.at(bus_.burst(now(), on_bus_));
}

// The adapter gathers writes into long commands, so only their bursts are charged.
Picos DiskArray::write(std::uint64_t position, std::uint64_t bytes, Picos earliest) {
  Picos done = earliest;
  for (const std::uint64_t limit = position + bytes; position < limit;) {
    const std::uint64_t count = unit_end(position, limit) - position;
    const std::size_t disk = disk_of(position);
    const Disk::Span span = disks_[disk]->access(bytes_on_disk_below(disk, position), count,
                                                 bus_.burst(earliest, count), Disk::Direction::write);
    done = std::max(done, span.end + span.settling);
    position += count;
  }
  return done;
}

}  // namespace weir
