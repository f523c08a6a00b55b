#include <algorithm>
#include <cstring>
#include <ctime>
#include <fmt/format.h>

#include <weir/abi/volume.h>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "web_server/native/site.hpp"
#include "workloads/generated_source.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kLargestDisk = std::uint64_t{WEIR_SECTOR_BYTES} << 32;
constexpr std::uint64_t kLargestIndex = 1 << 30;

std::uint32_t hash_of(const std::string& path) { return weir_volume_hash(path.data(), path.size()); }

File format_disk(const std::vector<const SiteEntry*>& entries, weir_volume head) {
  head.bucket_count = std::max<std::size_t>(entries.size(), 1);
  head.buckets_at = round_up(sizeof head, WEIR_VOLUME_ALIGNMENT);
  head.entries_at = round_up(head.buckets_at + (head.bucket_count + 1) * sizeof(std::uint32_t), WEIR_VOLUME_ALIGNMENT);
  const auto bucket_of = [&](const SiteEntry& entry) {
    return weir_volume_bucket(hash_of(entry.path), head.disk_count, head.bucket_count);
  };

  std::vector<std::uint32_t> starts(head.bucket_count + 1);
  std::uint64_t index_bytes = head.entries_at;
  for (const SiteEntry* entry : entries) {
    starts[bucket_of(*entry) + 1] += weir_volume_entry_bytes(entry->path.size());
    index_bytes += weir_volume_entry_bytes(entry->path.size());
  }
  if (index_bytes > kLargestIndex) {
    throw InputError(fmt::format("there are too many names: the index of disk {} needs {} bytes, and may have {}",
                                 head.disk, index_bytes, kLargestIndex));
  }
  for (std::size_t bucket = 1; bucket < starts.size(); ++bucket) starts[bucket] += starts[bucket - 1];
  head.index_bytes = round_up(index_bytes, WEIR_SECTOR_BYTES);

  std::vector<std::uint8_t> index(head.index_bytes);
  std::memcpy(index.data(), &head, sizeof head);
  std::memcpy(&index[head.buckets_at], starts.data(), starts.size() * sizeof starts[0]);
  std::uint64_t offset = head.index_bytes;
  for (const SiteEntry* entry : entries) {
    const std::uint64_t size = entry->data ? entry->data->size() : 0;
    const weir_volume_entry record{
        .sector = static_cast<std::uint32_t>(entry->data ? offset / WEIR_SECTOR_BYTES : 0),
        .modified = entry->modified,
        .size = size,
        .version = entry->version,
        .hash = hash_of(entry->path),
        .type = static_cast<std::uint16_t>(entry->data ? WEIR_FILE_REGULAR : WEIR_FILE_FOLDER),
        .path_bytes = static_cast<std::uint16_t>(entry->path.size())};
    std::uint32_t& next = starts[bucket_of(*entry)];
    std::memcpy(&index[head.entries_at + next], &record, sizeof record);
    std::ranges::copy(entry->path, index.data() + head.entries_at + next + sizeof record);
    next += weir_volume_entry_bytes(record.path_bytes);
    offset += round_up(size, WEIR_SECTOR_BYTES);
    if (offset >= kLargestDisk) throw InputError(fmt::format("'{}' does not fit: a disk holds 2 TiB", entry->path));
  }

  File disk;
  disk.append(memory_source(std::move(index)));
  for (const SiteEntry* entry : entries) {
    if (entry->data) disk.append(entry->data, WEIR_SECTOR_BYTES);
  }
  disk.append(memory_source({}), WEIR_SECTOR_BYTES);
  return disk;
}

}  // namespace

std::vector<File> format_disks(const Site& site, std::uint32_t disks) {
  std::vector<std::vector<const SiteEntry*>> shares(disks);
  for (const SiteEntry& entry : site.entries) shares[weir_volume_disk(hash_of(entry.path), disks)].push_back(&entry);
  std::vector<File> images;
  images.reserve(disks);
  for (std::uint32_t disk = 0; disk < disks; ++disk)
    images.push_back(format_disk(shares[disk], {WEIR_VOLUME_MAGIC, disk, disks, 0, 0, 0, 0}));
  return images;
}

// A name's hash picks its disk, so the names that would upset the balance are skipped.
Site generate_site(std::uint32_t files, std::uint64_t file_bytes, std::uint32_t disks, std::uint64_t seed) {
  Site site;
  const auto made = static_cast<std::uint32_t>(std::time(nullptr));
  std::vector<std::uint32_t> counts(disks);
  for (std::uint64_t number = 0; site.entries.size() < files; ++number) {
    std::string path = fmt::format("file{:05}.dat", number);
    const std::uint32_t disk = weir_volume_disk(hash_of(path), disks);
    const bool takes_spare = (disk + disks - weir_volume_disk(hash_of("file00000.dat"), disks)) % disks < files % disks;
    if (counts[disk] == files / disks + (takes_spare ? 1 : 0)) continue;
    ++counts[disk];
    const std::uint64_t file_seed = Random(seed, number).next();
    site.entries.push_back({std::move(path), random_source(file_bytes, WEIR_SECTOR_BYTES, file_seed), made,
                            static_cast<std::uint32_t>(file_seed | 1)});
  }
  return site;
}

void forget_dates(Site& site) {
  for (SiteEntry& entry : site.entries) entry.modified = entry.version = 0;
}

}  // namespace weir
