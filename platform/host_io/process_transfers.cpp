// How a process reads and writes.
#include <fcntl.h>

#include "host_io/process_files.hpp"

namespace weir {

std::int64_t ProcessFiles::transfer(Transfer how, const ProcessFile& file, std::uint64_t address, std::uint64_t bytes) {
  constexpr std::uint64_t kLongestTransfer = 0x7ffff000;  // as on Linux
  if (!memory_.holds(address, bytes, !how.writes)) refuse_with(EFAULT);
  bytes = std::min(bytes, kLongestTransfer);
  const bool is_mapped = !mapped_.empty() && file.host && bytes != 0;
  const auto offsets = iss::AddressRange::of(!is_mapped   ? 0
                                             : how.offset ? *how.offset
                                                          : lseek(*file.host, 0, SEEK_CUR),
                                             bytes);
  if (is_mapped) mapped_.synchronize(file, offsets);
  if (!how.writes) return read(file, address, bytes, how.offset);
  const std::int64_t written = write(file, memory_.view(address, bytes), how.offset);
  if (is_mapped) mapped_.synchronize(file, offsets);
  return written;
}

std::int64_t ProcessFiles::transfer_pieces(Transfer how, const ProcessFile& file, std::uint64_t list,
                                           std::uint64_t count) {
  if (count > IOV_MAX) refuse_with(EINVAL);
  std::int64_t done = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto [address, bytes] = memory_.get<std::array<std::uint64_t, 2>>(list + 2 * sizeof list * index);
    try {
      const std::int64_t moved = transfer(how, file, address, bytes);
      done += moved;
      if (how.offset) *how.offset += moved;
      if (static_cast<std::uint64_t>(moved) < bytes) break;
    } catch (const std::system_error&) {
      if (done == 0) throw;
      break;
    }
  }
  return done;
}

// In pieces, so that a length from the guest never decides how much the host allocates.
std::int64_t ProcessFiles::read(const ProcessFile& file, std::uint64_t address, std::uint64_t bytes,
                                std::optional<off_t> offset) {
  if (offset && !file.host) refuse_with(ESPIPE);
  std::array<std::uint8_t, 64 << 10> room;
  std::uint64_t done = 0;
  do {
    const std::span piece(room.data(), std::min<std::uint64_t>(room.size(), bytes - done));
    const std::int64_t got = read_piece(file, piece, offset ? std::optional<off_t>(*offset + done) : std::nullopt);
    memory_.write(address + done, piece.data(), got);
    done += got;
    if (got < std::ssize(piece)) break;
  } while (done < bytes);
  return static_cast<std::int64_t>(done);
}

// The console gives a line at a time, however its input arrives.
std::int64_t ProcessFiles::read_piece(const ProcessFile& file, std::span<std::uint8_t> piece,
                                      std::optional<off_t> offset) {
  if (file.host)
    return checked(offset ? pread(*file.host, piece.data(), piece.size(), *offset)
                          : ::read(*file.host, piece.data(), piece.size()));
  if (file.kind == ProcessFile::Kind::random) {
    std::ranges::generate(piece, [this] { return static_cast<std::uint8_t>(outside_.random.next()); });
    return std::ssize(piece);
  }
  if (file.kind != ProcessFile::Kind::input) refuse_with(EBADF);
  std::int64_t got = 0;
  for (int next = 0; outside_.reads_input && got < std::ssize(piece) && next != '\n' &&
                     (next = outside_.console.read(STDOUT_FILENO)) != EOF;)
    piece[got++] = static_cast<std::uint8_t>(next);
  return got;
}

std::int64_t ProcessFiles::write(const ProcessFile& file, std::span<const std::uint8_t> bytes,
                                 std::optional<off_t> offset) {
  if (file.host) {
    if (!bytes.empty() && !(outside_.files.admit_hole(*file.host, offset ? *offset : lseek(*file.host, 0, SEEK_CUR)) &&
                            outside_.files.admit(bytes.size())))
      refuse_with(EDQUOT);
    return checked(offset ? pwrite(*file.host, bytes.data(), bytes.size(), *offset)
                          : ::write(*file.host, bytes.data(), bytes.size()));
  }
  if (offset) refuse_with(ESPIPE);
  if (file.kind == ProcessFile::Kind::input) refuse_with(EBADF);
  if (file.kind != ProcessFile::Kind::random)
    outside_.console.print(file.kind == ProcessFile::Kind::output ? STDOUT_FILENO : STDERR_FILENO,
                           {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return std::ssize(bytes);
}

}  // namespace weir
