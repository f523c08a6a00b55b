#include "devices/seastar/direction.hpp"

#include "base/tracer.hpp"

namespace weir::seastar {

Direction::Direction(const sc_module_name& name, const Config& config, Ram& memory, Bandwidth bandwidth, Picos latency,
                     Landed landed)
    : Device(name, config), memory_(memory), bandwidth_(bandwidth), latency_(latency), landed_(std::move(landed)) {
  socket_.bind(memory.add_port());
  memory.timeline().add_input(timeline(), latency - combining_time());
}

void Direction::pair(Direction& one, Direction& other) {
  one.back_ = &other;
  other.back_ = &one;
}

Picos Direction::combining_time() const { return std::min<Picos>(10ns, latency_ / 2); }

// ---- The near end

// Takes it for that many bytes, from `time` or later. Returns when they have left.
Picos Direction::occupy(std::uint64_t bytes, Picos time) {
  const Picos duration = bandwidth_.time_for(bytes);
  busy_ += duration.count();
  return free_at_ = start_after(time, Moment{free_at_, {this, "earlier data"}}).time + duration;
}

Direction::Posted& Direction::post(Kind kind, std::uint32_t offset, std::span<const std::uint8_t> data, Picos time) {
  Posted& entry = posted_.extend();
  entry.lands = occupy(data.size(), time) + latency_;
  entry.kind = kind;
  entry.offset = offset;
  entry.length = data.size();
  entry.value = 0;
  std::ranges::copy(data, entry.bytes.begin());
  return entry;
}

void Direction::post_in_parts(Kind kind, std::uint32_t offset, std::span<const std::uint8_t> data, Picos time) {
  for (std::size_t done = 0; done < data.size(); done += kPacketBytes)
    post(kind, offset + done, data.subspan(done, std::min<std::size_t>(kPacketBytes, data.size() - done)), time);
}

// All its parts land with the last, so that no reader sees half of it.
void Direction::write(std::uint32_t offset, std::span<const std::uint8_t> data, Picos time) {
  const std::uint32_t first = posted_.size();
  post_in_parts(Kind::write, offset, data, time);
  for (std::uint32_t part = first; part < posted_.size(); ++part) posted_[part].lands = posted_.back().lands;
  schedule();
}

void Direction::store(std::uint32_t offset, std::span<const std::uint8_t> data, Picos time) {
  const bool is_soon = time - std::exchange(stored_at_, time) <= combining_time();
  Posted* last = posted_.empty() ? nullptr : &posted_.back();
  if (!is_soon || last == nullptr || last->kind != Kind::write || last->offset + last->length != offset ||
      last->offset / kPacketBytes != (offset + data.size() - 1) / kPacketBytes) {
    last = &post(Kind::write, offset, data, time);
  } else {
    std::ranges::copy(data, last->bytes.begin() + last->length);
    last->length += data.size();
    last->lands = occupy(data.size(), time) + latency_;
  }
  ++last->value;
  schedule();
}

void Direction::signal(std::uint32_t value, Picos time) {
  constexpr std::uint64_t kSignalBytes = 8;
  post(Kind::signal, 0, {}, occupy(kSignalBytes, time)).value = value;
  schedule();
}

void Direction::read(std::uint32_t offset, std::uint32_t length, Picos time, Reader reader) {
  post(Kind::read, offset, {}, time).value = length;
  open_reads_.extend() = {std::move(reader), length};
  schedule();
}

void Direction::take_reply(std::span<const std::uint8_t> data) {
  OpenRead& read = open_reads_.front();
  read.bytes_left -= data.size();
  const Reader reader = read.reader;  // It may start other reads.
  if (read.bytes_left == 0) open_reads_.pop();
  reader(data);
}

void Direction::schedule() {
  if (!posted_.empty() && posted_.front().lands != timer_.due()) timer_.at(posted_.front().lands);
}

void Direction::clear() {
  posted_.clear();
  open_reads_.clear();
  timer_.cancel();
}

// ---- The far end

// Returns when the memory has moved the bytes.
Picos Direction::access(tlm::tlm_command command, std::uint32_t offset, std::span<std::uint8_t> data) {
  prepare(transaction_, command, offset, data.data(), data.size());
  return now() + socket_.transport_early(transaction_, Picos{0});
}

void Direction::land() {
  for (const Picos present = now(); !posted_.empty() && posted_.front().lands <= present; posted_.pop())
    land(posted_.front());
  schedule();
}

void Direction::land(Posted& entry) {
  const std::span data(entry.bytes.data(), entry.length);
  if (entry.kind == Kind::reply) return back_->take_reply(data);
  if (entry.kind == Kind::hold) {
    back_->free_at_ = std::max(back_->free_at_, Picos(entry.value));
    return;
  }
  if (entry.kind == Kind::write) {
    // A memory that falls behind holds the sender up.
    if (const Picos until = access(tlm::TLM_WRITE_COMMAND, entry.offset, data) - latency_; until > now() + latency_)
      back_->post(Kind::hold, 0, {}, now()).value = until.count();
  } else if (entry.kind == Kind::read && entry.value == 0) {
    back_->post(Kind::reply, 0, {}, now());
  } else if (entry.kind == Kind::read) {
    static std::vector<std::uint8_t> bytes;
    bytes.resize(entry.value);
    back_->post_in_parts(Kind::reply, 0, bytes, access(tlm::TLM_READ_COMMAND, entry.offset, bytes));
  }
  back_->schedule();
  landed_(entry.kind, entry.value);
}

}  // namespace weir::seastar
