#pragma once

#include <unordered_map>

#include "system/node_code.hpp"

namespace weir {

// Knows a page of a process's code by its bytes, wherever it is mapped, since those are the bytes of a file.
class ProgramPages {
 public:
  // What is no RISC-V program or library is passed over.
  void add_file(std::string_view name, std::string_view file);
  // All files of an initramfs, as far as it is not compressed.
  void add_archive(std::string_view archive);

  // The start of that page. If several files have it, one that is named like the process wins.
  CodePlace find(std::string_view page, const std::function<std::string()>& name_of_process) const;

 private:
  struct Page {
    std::string_view bytes;  // The last of a file is short.
    CodePlace place;
  };

  std::vector<std::unique_ptr<ElfImage>> images_;
  std::unordered_map<std::string_view, std::vector<Page>> pages_;  // by their first bytes
};

}  // namespace weir
