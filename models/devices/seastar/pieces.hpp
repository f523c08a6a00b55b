#pragma once

#include "devices/seastar/hypertransport.hpp"

namespace weir::seastar {

// The DMA commands of one message, and how far an engine has got with them.
class Pieces {
 public:
  // These two throw a BadCommand. A list in host memory comes back through `list_reader`, which must pass it on to the
  // second.
  void take(const weir_seastar_dma& dma, HyperTransport& host, Picos time, Direction::Reader list_reader);
  void extend_list(std::span<const std::uint8_t> part, const HyperTransport& host);
  bool awaits_list() const { return unlisted_bytes_ != 0; }

  std::uint64_t bytes_left() const { return left_; }
  // Takes up to so many bytes that lie together. Some must be left.
  weir_seastar_piece cut(std::size_t most);

 private:
  void check(const HyperTransport& host);

  std::vector<weir_seastar_piece> pieces_;
  std::size_t next_ = 0;
  std::uint64_t left_ = 0;
  std::uint32_t unlisted_bytes_ = 0;
};

}  // namespace weir::seastar
