#pragma once

#include <filesystem>
#include <optional>
#include <sys/stat.h>
#include <vector>

#include "config/descriptor.hpp"
#include "system/guest_files.hpp"

namespace weir {

// What one or more of a process's descriptors lead to.
struct ProcessFile {
  enum class Kind { input, output, error_output, random, of_host };

  Kind kind = Kind::of_host;
  Descriptor host{};
  // For a folder: what the process would call it from the working directory, and its entries.
  std::string name = {};
  std::vector<GuestFiles::Entry> entries = {};
  std::size_t entries_read = 0;

  bool is_folder() const { return !name.empty(); }
};

}  // namespace weir
