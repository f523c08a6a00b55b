#pragma once

#include <map>
#include <memory>

#include "host_io/process_file.hpp"
#include "host_io/process_memory.hpp"

namespace weir {

// The files that a process has mapped. Its memory has a copy of each. Of a shared one, only the bytes that it changes
// go back, so that several processes can fill one file. Failures throw std::system_error.
class MappedFiles {
 public:
  MappedFiles(const ProcessMemory& memory, GuestFiles& files) : memory_(memory), files_(files) {}

  // The memory must be zero.
  void map(iss::AddressRange addresses, const std::shared_ptr<ProcessFile>& file, std::uint64_t offset, bool is_shared);
  // Each makes the copies and their files equal. The second is for those bytes of a file, under any of its descriptors.
  void synchronize(iss::AddressRange addresses);
  void synchronize(const ProcessFile& file, iss::AddressRange offsets);
  void unmap(iss::AddressRange addresses);
  bool empty() const { return shared_.empty(); }

 private:
  using Page = std::array<std::uint8_t, iss::kPageBytes>;

  struct Mapping {
    iss::AddressRange addresses;
    std::uint64_t to_offset;
    std::shared_ptr<ProcessFile> file;
    // By offset, each page as it was last read. One that is missing was zero.
    std::map<std::uint64_t, Page> known;
  };

  void exchange(Mapping& mapping, iss::AddressRange addresses, bool is_shared);

  const ProcessMemory& memory_;
  GuestFiles& files_;
  std::vector<Mapping> shared_;
};

}  // namespace weir
