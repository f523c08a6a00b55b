#include "devices/nic/registered_memory.hpp"

#include <fmt/format.h>

namespace weir {

std::string RegisteredMemory::problem_with(Place place, std::uint32_t bytes, bool is_write) const {
  const char* verb = is_write ? "wrote" : "read";
  const std::uint32_t size = bytes_of(place.region);
  if (size == 0) {
    return fmt::format("{} region {} of its host's memory, which is not registered; call weir_register_memory() first",
                       verb, place.region);
  }
  if ((regions_[place.region].rights & (is_write ? WEIR_MAY_WRITE : WEIR_MAY_READ)) == 0) {
    return fmt::format("{} region {} of its host's memory, which was registered without {}", verb, place.region,
                       is_write ? "WEIR_MAY_WRITE" : "WEIR_MAY_READ");
  }
  if (std::uint64_t{place.offset} + bytes <= size) return "";
  return fmt::format(
      "out of bounds: {} {} bytes at offset {} of region {} of its host's memory, which has {}; check "
      "the offset against weir_host_bytes() first",
      verb, bytes, place.offset, place.region, size);
}

Picos RegisteredMemory::accept() {
  ++transfers_;
  if (ends_.size() < *outstanding_) return now();
  const Picos free = std::max(now(), ends_.front());
  ends_.pop();
  return free;
}

Picos RegisteredMemory::start(Picos earliest) {
  const Picos time = start_after(earliest, Moment{next_start_, {this, "an earlier transfer"}}).time;
  next_start_ = time + *gap_;
  return time;
}

HostMemory::Move RegisteredMemory::write(Place place, std::span<const std::uint8_t> bytes, Picos ready) {
  const Picos accepted = accept();
  const Picos began = std::max(start(accepted), ready);
  const Picos done = bus_.write(regions_[place.region].address + place.offset, bytes.data(), bytes.size(), began);
  written_ = std::max(written_, ends_.push(done));
  written_bytes_ += bytes.size();
  return {accepted, began};
}

HostMemory::Move RegisteredMemory::read(Place place, std::span<std::uint8_t> bytes) {
  const Picos accepted = accept();
  read_bytes_ += bytes.size();
  return {accepted, ends_.push(bus_.read(regions_[place.region].address + place.offset, bytes.data(), bytes.size(),
                                         start(accepted)))};
}

}  // namespace weir
