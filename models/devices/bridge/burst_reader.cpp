#include "devices/bridge/burst_reader.hpp"

#include <bit>

namespace weir {

bool BurstReader::read(std::uint32_t address, std::size_t bytes) {
  for (std::size_t filled = read_.size(); filled < bytes; filled = read_.size()) {
    for (; !bursts_.empty() && bursts_.front().first <= now(); bursts_.pop_front())
      burst_bytes_ -= bursts_.front().second;
    // A burst ends on a boundary, so that no line is read twice for one packet.
    const std::size_t most = std::bit_floor(buffer_bytes() / 2);
    const std::size_t burst = std::min(bytes - filled, most - (address + filled) % most);
    if (burst_bytes_ + burst > buffer_bytes()) {
      timer_.at(bursts_.front().first);
      return false;
    }
    read_.resize(filled + burst);
    const Picos done = dma_.read(address + filled, &read_[filled], burst, now());
    bursts_.emplace_back(done, burst);
    burst_bytes_ += burst;
    read_bytes_ += burst;
    done_ = std::max(done_, done);
  }
  return true;
}

Picos BurstReader::take(std::span<std::uint8_t> bytes) {
  std::ranges::copy(read_, bytes.begin());
  read_.clear();
  return std::max(now(), std::exchange(done_, Picos{0}));
}

}  // namespace weir
