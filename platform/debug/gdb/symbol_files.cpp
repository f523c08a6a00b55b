#include "debug/gdb/symbol_files.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <utility>

namespace weir::gdb {

const std::filesystem::path& SymbolFiles::copy_of(const ElfImage& image) {
  if (const auto known = copies_.find(&image); known != copies_.end()) return known->second;
  const auto refuse = [] {
    throw InputError("--gdb", fmt::format("cannot write symbols to the temporary folder: {}", std::strerror(errno)));
  };
  std::error_code ignored;
  if (folder_.empty()) {
    std::string pattern = std::filesystem::temp_directory_path(ignored) / "weir-gdb-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) refuse();
    folder_ = absolute(std::filesystem::path(pattern));
  }
  // The guest chose the name, and GDB takes two files of one path for the same.
  std::string name = image.path().filename();
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  const std::filesystem::path copy = folder_ / std::to_string(copies_.size()) / name;
  create_directory(copy.parent_path(), ignored);
  if (!(std::ofstream(copy, std::ios::binary) << image.file() << std::flush)) refuse();
  return copies_[&image] = copy;
}

void SymbolFiles::remove() {
  std::error_code ignored;
  if (!folder_.empty()) remove_all(std::exchange(folder_, {}), ignored);
  copies_.clear();
}

}  // namespace weir::gdb
