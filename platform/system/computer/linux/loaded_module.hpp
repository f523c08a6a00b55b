#pragma once

#include <elf.h>
#include <functional>
#include <map>

#include "system/elf_image.hpp"

namespace weir {

// A kernel module, as the kernel has laid it out.
class LoadedModule {
 public:
  // Empty unless all the bytes are there.
  using Reader = std::function<std::string(std::uint64_t address, std::uint64_t bytes)>;

  // From the kernel's own copy of the file, whose section headers have the final addresses. Nothing if that is damaged.
  static std::optional<LoadedModule> read(const Reader& memory, std::uint64_t file_address);

  const std::string& name() const { return name_; }
  // The kernel frees a module's start-up code, and may put a later module there. This forgets the sections that are
  // covered so, and says whether there were any.
  bool give_way_to(const LoadedModule& later);
  // Whether more than its start-up code was covered.
  bool is_gone() const { return is_gone_; }

  // An executable with its symbols and debug information at their addresses. Its instructions are not relocated.
  std::string link() const;

 private:
  std::string_view name_of(const Elf64_Shdr& section) const;
  void make_executable(std::string& file) const;
  // The start of each function, by the address of its first instruction that is no nop.
  using Starts = std::map<std::uint64_t, std::uint64_t>;
  Starts starts_of_functions() const;
  void relocate(std::string& file, const Elf64_Shdr& relocations, const std::vector<Elf64_Sym>& symbols,
                const Starts& starts) const;

  std::string name_;
  std::string file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;  // Their values are offsets in their sections.
  bool is_gone_ = false;
};

}  // namespace weir
