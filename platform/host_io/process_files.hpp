#pragma once

#include <map>

#include "base/random.hpp"
#include "host_io/mapped_files.hpp"
#include "host_io/process_names.hpp"
#include "system/console.hpp"

namespace weir {

// One process's descriptors, and the system calls that its kernel forwards.
class ProcessFiles {
 public:
  struct Outside {
    ConsoleLines& console;
    GuestFiles& files;
    bool reads_input;
    Random random;
    // Called at the first use of a name, since most of a large job's ranks never use one.
    std::function<ProcessNames()> make_names;
  };

  ProcessFiles(const ProcessMemory& memory, Outside outside);
  ProcessFiles(const ProcessFiles&) = delete;

  // Gives what Linux would, or WEIR_CALL_LATER.
  std::int64_t serve(const weir_forwarded_call& call);
  // As when the process ends. Gives the error of a mapped file that could not be written, or 0.
  int close_all();

 private:
  using Arguments = std::span<const std::uint64_t, 6>;

  struct Entry {
    std::shared_ptr<ProcessFile> file;
    bool closes_on_exec = false;
  };

  std::int64_t serve_by_descriptor(std::uint64_t number, Arguments arguments);
  std::int64_t serve_by_name(std::uint64_t number, Arguments arguments);

  // process_files.cpp
  ProcessNames& names() { return names_ ? *names_ : *(names_ = std::make_unique<ProcessNames>(outside_.make_names())); }
  std::string name_at(std::uint64_t folder, std::uint64_t address);
  Entry& entry_of(std::uint64_t descriptor);
  ProcessFile& file_of(std::uint64_t descriptor) { return *entry_of(descriptor).file; }
  int host_descriptor(std::uint64_t descriptor, int error_for_others);
  std::int64_t add(Entry entry, std::uint64_t lowest = 0);
  std::int64_t control(Arguments arguments);
  std::int64_t lock(int file, std::uint64_t command, std::uint64_t address) const;
  std::int64_t describe(const struct stat& status, std::uint64_t address) const;
  std::int64_t describe(const ProcessFile& file, std::uint64_t address) const;
  std::int64_t list(ProcessFile& folder, std::uint64_t address, std::uint32_t room) const;
  std::int64_t resize(const ProcessFile& file, std::int64_t size);
  std::int64_t map(Arguments arguments);

  // process_transfers.cpp. Without an offset, they use the file's position.
  struct Transfer {
    bool writes;
    std::optional<off_t> offset = {};
  };
  std::int64_t transfer(Transfer how, const ProcessFile& file, std::uint64_t address, std::uint64_t bytes);
  std::int64_t transfer_pieces(Transfer how, const ProcessFile& file, std::uint64_t list, std::uint64_t count);
  std::int64_t read(const ProcessFile& file, std::uint64_t address, std::uint64_t bytes, std::optional<off_t> offset);
  std::int64_t read_piece(const ProcessFile& file, std::span<std::uint8_t> piece, std::optional<off_t> offset);
  std::int64_t write(const ProcessFile& file, std::span<const std::uint8_t> bytes, std::optional<off_t> offset);

  ProcessMemory memory_;
  Outside outside_;
  std::unique_ptr<ProcessNames> names_;
  std::map<std::uint32_t, Entry> descriptors_;
  MappedFiles mapped_{memory_, outside_.files};
};

}  // namespace weir
