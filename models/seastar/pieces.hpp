#pragma once

#include "seastar/hypertransport.hpp"

namespace weir::seastar {

// The DMA commands of one message, and how far an engine has got with them.
class Pieces {
 public:
  // Checks and copies them, or throws a BadCommand. Returns when the engine has them all, if it is told at `time`.
  Picos take(const weir_seastar_dma& dma, HyperTransport& host, Picos time);

  std::uint64_t bytes_left() const { return left_; }

  // Calls `move(address, part)` for as much of `data` as the commands still cover.
  template <class Byte, class Move>
  void cover(std::span<Byte> data, const Move& move) {
    while (!data.empty() && left_ != 0) {
      weir_seastar_piece& piece = pieces_[next_];
      const std::uint32_t length = std::min<std::size_t>(piece.length, data.size());
      if (length != 0) move(piece.address, data.first(length));
      data = data.subspan(length);
      left_ -= length;
      piece = {piece.address + length, piece.length - length};
      if (piece.length == 0) ++next_;
    }
  }

 private:
  std::vector<weir_seastar_piece> pieces_;
  std::size_t next_ = 0;
  std::uint64_t left_ = 0;
};

}  // namespace weir::seastar
