#include "storage/file.hpp"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <unistd.h>

#include "base/error.hpp"
#include "base/rounding.hpp"

namespace weir {
namespace {

// Holds no descriptor between reads, since a folder may have more files than a process may open.
class HostFileSource final : public ByteSource {
 public:
  explicit HostFileSource(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code error;
    const auto status = std::filesystem::status(path_, error);
    if (error) fail(error.message());
    if (is_directory(status)) fail("it is a folder");
    if (!is_regular_file(status)) fail("it is not a regular file; save its contents to one first");
    if (access(path_.c_str(), R_OK) != 0) fail(std::strerror(errno));
    size_ = std::filesystem::file_size(path_);
    if (size_ == 0 && std::ifstream(path_).peek() != EOF) fail("its size is not known until it is read; copy it first");
  }

  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    if (offset < cached_offset_ || offset + bytes.size() > cached_offset_ + cached_.size())
      refill(offset, bytes.size());
    std::copy_n(cached_.data() + (offset - cached_offset_), bytes.size(), bytes.begin());
    if (offset + bytes.size() == size_) cached_ = std::vector<std::uint8_t>();
  }

 private:
  static constexpr std::uint64_t kAheadBytes = 128 << 10;
  // Streams that are dealt over several CPUs read slightly out of order.
  static constexpr std::uint64_t kBehindBytes = 32 << 10;

  void refill(std::uint64_t offset, std::uint64_t length) const {
    cached_offset_ = offset - std::min(offset, kBehindBytes);
    cached_.resize(std::min(size_, offset + std::max(length, kAheadBytes)) - cached_offset_);
    const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail(std::strerror(errno));
    const ssize_t got = pread(descriptor, cached_.data(), cached_.size(), static_cast<off_t>(cached_offset_));
    const int cause = errno;
    close(descriptor);
    if (got < 0) fail(std::strerror(cause));
    if (static_cast<std::size_t>(got) != cached_.size()) fail("it became shorter during the run");
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("cannot read '{}': {}", path_.string(), cause));
  }

  std::filesystem::path path_;
  std::uint64_t size_ = 0;
  mutable std::uint64_t cached_offset_ = 0;
  mutable std::vector<std::uint8_t> cached_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}

  std::uint64_t size() const override { return bytes_.size(); }

  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.begin());
  }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace

std::shared_ptr<ByteSource> host_file_source(const std::filesystem::path& path) {
  return std::make_shared<HostFileSource>(path);
}

std::shared_ptr<ByteSource> memory_source(std::vector<std::uint8_t> bytes) {
  return std::make_shared<MemorySource>(std::move(bytes));
}

std::uint64_t File::append(std::shared_ptr<ByteSource> source, std::uint64_t alignment) {
  const std::uint64_t offset = round_up(size_, alignment);
  size_ = offset + source->size();
  if (source->size() != 0) extents_[offset] = std::move(source);
  return offset;
}

void File::read_extents(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  std::fill(bytes.begin(), bytes.end(), 0);
  auto extent = extents_.upper_bound(offset);
  if (extent != extents_.begin()) --extent;
  for (; extent != extents_.end() && extent->first < offset + bytes.size(); ++extent) {
    const auto& [start, source] = *extent;
    const std::uint64_t begin = std::max(offset, start);
    const std::uint64_t end = std::min(offset + bytes.size(), start + source->size());
    if (begin < end) source->read(begin - start, bytes.subspan(begin - offset, end - begin));
  }
}

void File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  read_extents(offset, bytes);
  written_.apply(offset, bytes);
}

void File::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  if (!bytes.empty()) size_ = std::max(size_, offset + bytes.size());
  while (!bytes.empty()) {
    const std::uint64_t within = offset % Overlay::kPageBytes;
    const auto [page, is_new] = written_.open(offset - within);
    if (is_new) read_extents(offset - within, page);
    const std::size_t count = std::min(bytes.size(), Overlay::kPageBytes - within);
    std::copy_n(bytes.begin(), count, page.data() + within);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace weir
