#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <weir/abi/boot.h>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "system/elf_head.hpp"
#include "system/source_map.hpp"

namespace weir {

class Cpu;
class Ram;

// A RISC-V executable, checked and held in memory.
class ElfImage {
 public:
  struct Segment {
    std::uint64_t address;  // where it is loaded, which start-up code may copy it from
    std::uint64_t size;     // the rest after `bytes` is zero
    std::span<const std::uint8_t> bytes;
    std::uint64_t linked_at = address;
    std::uint32_t flags = 0;  // of its program header
  };

  struct ProgramHeaders {
    std::uint64_t address = 0;  // 0 if no segment holds them
    std::uint64_t count = 0;
  };

  // Each thread has a copy of these.
  struct ThreadLocals {
    std::uint64_t size = 0;  // the rest after `bytes` is zero
    std::uint64_t alignment = 1;
    std::span<const std::uint8_t> bytes;
  };

  struct Relocation {
    std::uint64_t address;
    std::uint32_t type;
  };

  struct Symbol {
    std::string name;
    std::uint64_t address;
    std::uint64_t size;
    bool is_code;
  };

  // Throws an InputError for a file that is missing, truncated or not a RISC-V executable.
  explicit ElfImage(const Value& path);
  // One that the guest loads by itself, and that is needed only for its symbols. It may be linked in any way.
  ElfImage(std::string name, std::string file);
  ElfImage(const ElfImage&) = delete;
  ElfImage& operator=(const ElfImage&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // If not, its path is only a name.
  bool is_on_disk() const { return is_on_disk_; }
  std::string_view file() const { return file_; }
  std::string sha256() const;
  const ElfHead& head() const { return head_; }
  unsigned xlen() const { return head_.xlen; }
  std::uint64_t entry() const { return entry_; }
  const std::vector<Segment>& segments() const { return segments_; }
  const ThreadLocals& thread_locals() const { return thread_locals_; }
  const ProgramHeaders& program_headers() const { return program_headers_; }
  bool runs_code_on_stack() const { return runs_code_on_stack_; }

  // Nothing, if no segment has that address.
  std::optional<std::uint64_t> load_address_of(std::uint64_t linked) const;
  std::optional<std::uint64_t> link_address_of(std::uint64_t loaded) const;

  // Those that --emit-relocs kept, against symbols that move with the image.
  const std::vector<Relocation>& relocations() const { return relocations_; }

  std::optional<std::uint64_t> symbol(std::string_view name) const;
  const std::vector<Symbol>& symbols() const { return symbols_; }
  // Null if no function is there.
  const Symbol* function_at(std::uint64_t address) const;

  // The sections that hold instructions, at the addresses where they run.
  const std::vector<Segment>& code() const { return code_; }
  // From there to the end of its section, or empty.
  std::span<const std::uint8_t> code_from(std::uint64_t address) const;
  bool is_code(std::uint64_t address) const { return !code_from(address).empty(); }

  // Read at the first call, so that a run which needs no source lines pays nothing.
  const SourceMap& source() const;

  // Empty unless all the bytes are in the file.
  std::span<const std::uint8_t> bytes_at(std::uint64_t address, std::uint64_t count) const;

  // Whether it was linked with one of Weir's run-times, and has kept its symbols.
  bool is_stamped() const { return symbol("weir_image_stamp").has_value(); }

  // Each throws through error().
  std::optional<weir_image_stamp> stamp() const;
  void check_stamp(std::uint32_t kind) const;  // a weir_image_kind
  void check_runs_on(const Cpu& cpu) const;
  // If it `shares_code`, the RAM keeps no copy of the whole pages of code at the start of a segment.
  void load(Ram& ram, std::uint64_t ram_base, std::uint64_t usable_bytes, bool shares_code = false) const;

  // "where: 'path' cause". The place is that of `culprit` if it has one, and else that of the image's own setting.
  InputError error(const std::string& cause, const std::string& culprit = "") const;

 private:
  class Reader;

  std::filesystem::path path_;
  std::string where_;
  std::string file_;
  bool is_on_disk_ = true;
  ElfHead head_;
  ProgramHeaders program_headers_;
  bool runs_code_on_stack_ = false;
  std::uint64_t entry_ = 0;
  std::vector<Segment> segments_;
  ThreadLocals thread_locals_;
  std::vector<Segment> code_;
  std::vector<Symbol> symbols_;
  std::vector<Relocation> relocations_;
  mutable std::vector<const Symbol*> functions_;  // by address, once one has been asked for
  mutable std::unique_ptr<SourceMap> source_;
};

}  // namespace weir
