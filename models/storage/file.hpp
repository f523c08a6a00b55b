#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "storage/overlay.hpp"

namespace weir {

// Bytes that are produced when they are read.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  virtual std::uint64_t size() const = 0;

  // The range lies within size(). Throws an InputError if it cannot be read.
  virtual void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const = 0;
};

// Opens a user's file, for reading only. Throws an InputError that names it and the cause.
std::shared_ptr<ByteSource> host_file_source(const std::filesystem::path& path);
std::shared_ptr<ByteSource> memory_source(std::vector<std::uint8_t> bytes);

// A file on a simulated disk: extents of sources, zeros between them, and over both whatever the guest has written.
// Copy one only before it is written.
class File {
 public:
  std::uint64_t size() const { return size_; }

  // Puts `source` at the next multiple of `alignment`, and returns that offset.
  std::uint64_t append(std::shared_ptr<ByteSource> source, std::uint64_t alignment = 1);

  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
  void write(std::uint64_t offset, std::span<const std::uint8_t> bytes);

 private:
  void read_extents(std::uint64_t offset, std::span<std::uint8_t> bytes) const;

  std::map<std::uint64_t, std::shared_ptr<ByteSource>> extents_;  // by offset
  Overlay written_;
  std::uint64_t size_ = 0;
};

}  // namespace weir
