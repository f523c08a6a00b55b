#pragma once

#include <deque>
#include <optional>
#include <string>

#include "storage/file.hpp"

namespace weir {

// The files of one storage node. They lie one after the other on its disks, in the order in which they were added.
class Volume {
 public:
  static constexpr std::uint64_t kSectorBytes = 512;
  static constexpr std::uint64_t kLargestFile = 1ULL << 40;
  static constexpr std::size_t kMostFiles = 1 << 16;

  // Throws an InputError if the name is taken or too long.
  std::uint32_t add(const std::string& name, File file, std::uint64_t room_to_grow = 0);

  std::optional<std::uint32_t> find(const std::string& name) const;
  std::size_t file_count() const { return entries_.size(); }
  File& file(std::uint32_t number) { return entries_[number].file; }

  // Where the file starts on the disks. This serves timing alone, so a file that grows harms no other.
  std::uint64_t position(std::uint32_t number) const { return entries_[number].position; }

 private:
  struct Entry {
    std::string name;
    std::uint64_t position;
    File file;
  };

  std::deque<Entry> entries_;
  std::uint64_t end_ = 0;
};

}  // namespace weir
