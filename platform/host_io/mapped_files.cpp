#include "host_io/mapped_files.hpp"

namespace weir {
namespace {

struct stat host_status_of(const ProcessFile& file) {
  struct stat status{};
  checked(fstat(*file.host, &status));
  return status;
}

}  // namespace

void MappedFiles::map(iss::AddressRange addresses, const std::shared_ptr<ProcessFile>& file, std::uint64_t offset,
                      bool is_shared) {
  Mapping mapping{addresses, offset - addresses.first, file, {}};
  exchange(mapping, addresses, is_shared);
  if (is_shared) shared_.push_back(std::move(mapping));
}

void MappedFiles::exchange(Mapping& mapping, iss::AddressRange addresses, bool is_shared) {
  const auto size = static_cast<std::uint64_t>(host_status_of(*mapping.file).st_size);
  Page unshared;
  for (std::uint64_t page = iss::page_of(addresses.first); page <= addresses.last && page + mapping.to_offset < size;
       page += iss::kPageBytes) {
    const auto offset = static_cast<off_t>(page + mapping.to_offset);
    const std::span<const std::uint8_t> present =
        memory_.view(page, std::min<std::uint64_t>(iss::kPageBytes, size - offset));
    Page& known = is_shared ? mapping.known[offset] : unshared;
    for (auto next = present.begin(); is_shared;) {
      const auto changed = std::mismatch(next, present.end(), known.begin() + (next - present.begin()));
      if (changed.first == present.end()) break;
      next = std::mismatch(changed.first, present.end(), changed.second, std::not_equal_to{}).first;
      if (!files_.admit(next - changed.first)) refuse_with(EDQUOT);
      if (checked(pwrite(*mapping.file->host, &*changed.first, next - changed.first,
                         offset + (changed.first - present.begin()))) < next - changed.first)
        refuse_with(ENOSPC);
    }
    memory_.write(page, known.data(), checked(pread(*mapping.file->host, known.data(), known.size(), offset)));
  }
}

void MappedFiles::synchronize(iss::AddressRange addresses) {
  for (Mapping& mapping : shared_) {
    if (mapping.addresses.overlaps(addresses)) exchange(mapping, mapping.addresses & addresses, true);
  }
}

void MappedFiles::synchronize(const ProcessFile& file, iss::AddressRange offsets) {
  const auto identity = [](const struct stat& status) { return std::pair(status.st_dev, status.st_ino); };
  for (Mapping& mapping : shared_) {
    const iss::AddressRange common = offsets & iss::AddressRange{mapping.addresses.first + mapping.to_offset,
                                                                 mapping.addresses.last + mapping.to_offset};
    if (!common.empty() && identity(host_status_of(file)) == identity(host_status_of(*mapping.file)))
      exchange(mapping, {common.first - mapping.to_offset, common.last - mapping.to_offset}, true);
  }
}

void MappedFiles::unmap(iss::AddressRange addresses) {
  std::vector<Mapping> leaving;
  for (Mapping& mapping : std::exchange(shared_, {})) {
    const iss::AddressRange all = mapping.addresses;
    // Moves the pages from that address on to a mapping of their own.
    const auto split_off = [&](std::uint64_t first) {
      Mapping upper{{first, mapping.addresses.last}, mapping.to_offset, mapping.file, {}};
      for (auto page = mapping.known.lower_bound(first + mapping.to_offset); page != mapping.known.end();)
        upper.known.insert(mapping.known.extract(page++));
      mapping.addresses.last = first - 1;
      return upper;
    };
    if (all.overlaps(addresses) && all.last > addresses.last) shared_.push_back(split_off(addresses.last + 1));
    if (all.overlaps(addresses)) leaving.push_back(split_off(std::max(all.first, addresses.first)));
    if (!mapping.addresses.empty()) shared_.push_back(std::move(mapping));
  }
  for (Mapping& mapping : leaving) exchange(mapping, mapping.addresses, true);
}

}  // namespace weir
