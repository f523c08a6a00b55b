#pragma once

#include <fmt/format.h>
#include <string>
#include <sys/stat.h>

#include "base/rounding.hpp"

namespace weir {

// An archive in the "new ASCII" format, which Linux unpacks into its first file system. All belongs to root, and has no
// date. Archives can be joined.
class Cpio {
 public:
  void add_folder(std::string_view name) { add(name, S_IFDIR | 0755, ""); }
  void add_file(std::string_view name, std::string_view contents, bool is_program = false) {
    add(name, S_IFREG | (is_program ? 0755 : 0644), contents);
  }
  void add_link(std::string_view name, std::string_view target) { add(name, S_IFLNK | 0777, target); }

  const std::string& bytes() const { return bytes_; }

 private:
  void add(std::string_view name, unsigned mode, std::string_view contents) {
    // Inode, mode, owner, group, links, date, size, two devices, the name's size and a checksum.
    bytes_ += fmt::format("070701{0:08}{1:08x}{0:016}{2:08}{0:08}{3:08x}{0:032}{4:08x}{0:08}{5}", 0, mode, 1,
                          contents.size(), name.size() + 1, name);
    bytes_.resize(round_up(bytes_.size() + 1, 4));
    bytes_ += contents;
    bytes_.resize(round_up(bytes_.size(), 4));
  }

  std::string bytes_;
};

}  // namespace weir
