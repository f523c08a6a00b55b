#include "devices/bridge/disk_engine.hpp"

#include "storage/unreadable.hpp"

namespace weir {

DiskEngine::DiskEngine(const sc_module_name& name, const Config& config, Bridge& bridge, Disk& disk, Volume& volume)
    : Device(name, config), bridge_(bridge), disk_(disk), volume_(volume) {
  bridge.install(*this);
}

bool DiskEngine::take(const Order& order) {
  if (order.command.operation != WEIR_READ_DISK && order.command.operation != WEIR_WRITE_DISK) return false;
  if (orders_.empty()) read_ahead();
  orders_.push_back(order);
  ++commands_;
  step_.no_later_than(now());
  return true;
}

// Nothing can tell what an idle disk has read until the next command comes, so it is worked out then. The sector
// under the head is finished.
void DiskEngine::read_ahead() {
  for (Picos free = idle_from_; ahead_.begin < ahead_.end && free < now(); ahead_.begin += WEIR_SECTOR_BYTES)
    free = read_from_disk(ahead_.begin, WEIR_SECTOR_BYTES, free);
  ahead_.end = ahead_.begin;
}

Picos DiskEngine::read_from_disk(std::uint64_t from, std::uint64_t bytes, Picos earliest) {
  if (cached_.empty() || cached_.back().end != from) cached_.push_back({from, from});
  cached_.back().end += bytes;
  for (cached_bytes_ += bytes; cached_bytes_ > cache_->count;) {
    Extent& oldest = cached_.front();
    const std::uint64_t dropped = std::min(cached_bytes_ - cache_->count, oldest.end - oldest.begin);
    cached_bytes_ -= dropped;
    if ((oldest.begin += dropped) == oldest.end) cached_.pop_front();
  }
  return idle_from_ = disk_.access(from, bytes, earliest).end;
}

std::uint64_t DiskEngine::position() const {
  return std::uint64_t{orders_.front().command.sector} * WEIR_SECTOR_BYTES + done_;
}

File& DiskEngine::content() { return volume_.file(volume_.file_count() == 0 ? volume_.add("disk", {}) : 0); }

// The disk waits while the cache is full of data that has yet to leave.
void DiskEngine::advance() {
  if (piece_ || orders_.empty() || unshipped_ >= cache_->count) return;
  const Command& command = orders_.front().command;
  piece_ = std::min(command.length - done_, kPieceBytes);
  piece_began_ = now();
  if (piece_ == 0U) return piece_end_.at(now());
  command.operation == WEIR_READ_DISK ? begin_read() : begin_write();
}

void DiskEngine::begin_read() {
  const std::uint64_t from = position();
  const auto hit = std::find_if(cached_.rbegin(), cached_.rend(),
                                [from](const Extent& extent) { return extent.begin <= from && from < extent.end; });
  if (hit == cached_.rend()) {
    // The disk reads whole sectors.
    const std::uint64_t bytes = (*piece_ + WEIR_SECTOR_BYTES - 1) / WEIR_SECTOR_BYTES * WEIR_SECTOR_BYTES;
    ahead_.begin = from + bytes;
    piece_end_.at(read_from_disk(from, bytes, now()));
  } else {
    piece_ = std::min<std::uint64_t>(*piece_, hit->end - from);
    hit_bytes_ += *piece_;
    const bool is_under_head = from + *piece_ == cached_.back().end;
    piece_end_.at(is_under_head ? idle_from_ : now());
  }
  // A read that the head has not passed by far keeps it going.
  const std::uint64_t end = from + *piece_;
  ahead_.end = end <= ahead_.begin + WEIR_SECTOR_BYTES ? end + std::min(read_ahead_->count, cache_->count / 2) : 0;
}

void DiskEngine::begin_write() {
  const Place& from = orders_.front().command.from;
  ahead_ = {0, 0};
  // The cache takes in the next piece while the disk writes this one.
  bridge_.fetch({from.node, from.address + done_}, *piece_, [this](const std::vector<std::uint8_t>& bytes, Picos time) {
    content().write(position(), bytes);
    written_bytes_ += bytes.size();
    const Disk::Span span = disk_.access(position(), bytes.size(), time, Disk::Direction::write);
    const bool is_last = done_ + bytes.size() == orders_.front().command.length;
    piece_end_.at(is_last ? span.end + span.settling : span.begin);
  });
}

// A bad sector does not take its neighbours with it.
void DiskEngine::read_content(std::uint64_t from, std::span<std::uint8_t> bytes) {
  const auto can_read = [this](std::uint64_t offset, std::span<std::uint8_t> part) {
    try {
      content().read(offset, part);
      return true;
    } catch (const Unreadable&) {
      std::ranges::fill(part, 0);
      return false;
    }
  };
  if (can_read(from, bytes)) return;
  for (std::size_t at = 0; at < bytes.size(); at += WEIR_SECTOR_BYTES) {
    const auto sector = bytes.subspan(at, std::min<std::size_t>(bytes.size() - at, WEIR_SECTOR_BYTES));
    if (!can_read(from + at, sector)) lost_ += sector.size();
  }
}

void DiskEngine::end_piece() {
  const Order& order = orders_.front();
  const Command& command = order.command;
  const std::uint32_t length = std::exchange(piece_, std::nullopt).value_or(0);
  const bool is_last = done_ + length == command.length;
  const auto ending = [&] { return is_last ? order.ending(command.length - std::exchange(lost_, 0)) : Ending{}; };
  if (command.operation == WEIR_READ_DISK) {
    std::vector<std::uint8_t> bytes(length);
    read_content(position(), bytes);
    read_bytes_ += length;
    unshipped_ += length;
    bridge_.ship({.to = {command.to.node, command.to.address + done_},
                  .length = length,
                  .bytes = std::move(bytes),
                  .ending = ending(),
                  .left = [this, length] {
                    unshipped_ -= length;
                    step_.no_later_than(now());
                  }});
  } else {
    bridge_.signal(ending(), now());
  }
  busy_ += (now() - piece_began_).count();
  idle_from_ = std::max(idle_from_, now());
  done_ = is_last ? 0 : done_ + length;
  if (is_last) orders_.pop_front();
  advance();
}

}  // namespace weir
