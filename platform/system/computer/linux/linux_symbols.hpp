#pragma once

#include <map>

#include "system/computer/linux/program_pages.hpp"

namespace weir {

// The symbols of what Linux hosts boot. Each file is read when it is first needed, and once for all hosts. The files
// must outlive this.
class LinuxSymbols {
 public:
  // Of a flat kernel.
  const ElfImage& kernel(std::string_view file);
  const ElfImage& firmware(std::string_view file, std::uint64_t address);
  // With the code that the kernel lends to each process.
  const ProgramPages& programs(const std::vector<std::string_view>& archives, std::string_view vdso);
  // Null if it is damaged.
  const ElfImage* module(const std::string& name, std::string linked);

 private:
  std::map<const char*, ElfImage> flat_files_;
  std::map<std::vector<const char*>, ProgramPages> programs_;
  std::vector<std::unique_ptr<ElfImage>> modules_;
};

}  // namespace weir
