#include "devices/seastar/pieces.hpp"

#include <cstring>
#include <fmt/format.h>

namespace weir::seastar {

void Pieces::take(const weir_seastar_dma& dma, HyperTransport& host, Picos time, Direction::Reader list_reader) {
  constexpr std::uint32_t kLongestList = 1 << 20;
  if (dma.count > WEIR_SEASTAR_PIECES)
    throw BadCommand{fmt::format("gave {} pieces in a command, which holds {}", dma.count, WEIR_SEASTAR_PIECES)};
  if (dma.list_count > kLongestList)
    throw BadCommand{fmt::format("gave a list of {} pieces, past the limit of {}", dma.list_count, kLongestList)};

  pieces_.assign(dma.pieces, dma.pieces + dma.count);
  next_ = left_ = 0;
  unlisted_bytes_ = dma.list_count * sizeof(weir_seastar_piece);
  if (!awaits_list()) return check(host);
  host.check(dma.list, unlisted_bytes_);
  pieces_.resize(dma.count + dma.list_count);
  host.read_list(dma.list, unlisted_bytes_, time, std::move(list_reader));
}

void Pieces::extend_list(std::span<const std::uint8_t> part, const HyperTransport& host) {
  std::memcpy(std::as_writable_bytes(std::span(pieces_)).last(unlisted_bytes_).data(), part.data(), part.size());
  unlisted_bytes_ -= part.size();
  if (!awaits_list()) check(host);
}

void Pieces::check(const HyperTransport& host) {
  std::uint64_t bytes = 0;
  for (const weir_seastar_piece& piece : pieces_) {
    host.check(piece.address, piece.length);
    bytes += piece.length;
  }
  if (bytes > UINT32_MAX) throw BadCommand{"gave pieces of 4 GiB or more for one message"};
  left_ = bytes;
}

weir_seastar_piece Pieces::cut(std::size_t most) {
  while (pieces_[next_].length == 0) ++next_;
  weir_seastar_piece& piece = pieces_[next_];
  const weir_seastar_piece front{piece.address, static_cast<std::uint32_t>(std::min<std::size_t>(piece.length, most))};
  piece = {piece.address + front.length, piece.length - front.length};
  left_ -= front.length;
  return front;
}

}  // namespace weir::seastar
