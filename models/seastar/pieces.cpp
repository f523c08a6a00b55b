#include "seastar/pieces.hpp"

#include <fmt/format.h>

namespace weir::seastar {

Picos Pieces::take(const weir_seastar_dma& dma, HyperTransport& host, Picos time) {
  constexpr std::uint32_t kLongestList = 1 << 20;
  if (dma.count > WEIR_SEASTAR_PIECES)
    throw BadCommand{fmt::format("gave {} pieces in a command, which holds {}", dma.count, WEIR_SEASTAR_PIECES)};
  if (dma.list_count > kLongestList)
    throw BadCommand{fmt::format("gave a list of {} pieces, past the limit of {}", dma.list_count, kLongestList)};

  pieces_.assign(dma.pieces, dma.pieces + dma.count);
  if (dma.list_count != 0) {
    const std::size_t bytes = dma.list_count * sizeof(weir_seastar_piece);
    host.check(dma.list, bytes);
    pieces_.resize(dma.count + dma.list_count);
    host.peek(dma.list, {reinterpret_cast<std::uint8_t*>(&pieces_[dma.count]), bytes});
    time = host.round_trip_from(time);
  }
  next_ = left_ = 0;
  for (const weir_seastar_piece& piece : pieces_) {
    host.check(piece.address, piece.length);
    left_ += piece.length;
  }
  if (left_ > UINT32_MAX) throw BadCommand{"gave pieces of 4 GiB or more for one message"};
  return time;
}

}  // namespace weir::seastar
