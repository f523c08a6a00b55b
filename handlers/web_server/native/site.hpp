#pragma once

#include <functional>

#include "results/output_folder.hpp"
#include "storage/file.hpp"

namespace weir {

// A file or a folder that a server offers.
struct SiteEntry {
  std::string path;                    // from the root, with no slash at either end
  std::shared_ptr<ByteSource> data{};  // null for a folder
  std::uint32_t modified = 0;          // these two are as in <weir/abi/volume.h>
  std::uint32_t version = 0;
};

struct Site {
  std::vector<SiteEntry> entries;
  std::vector<std::string> left_out = {};  // each says what and why
};

// What is under `root` and not hidden, in an order that is the same everywhere. Nothing is read until it is needed, and
// no byte can come from outside `root`, whatever happens to the folder later. Throws an InputError if `root` cannot be
// read.
Site scan_site(const std::filesystem::path& root, OutputFolder& outputs);

// Random files, as many on one disk as on another.
Site generate_site(std::uint32_t files, std::uint64_t file_bytes, std::uint32_t disks, std::uint64_t seed);

// Makes the disks say nothing of when the files were written, so that a run depends only on their names and bytes.
void forget_dates(Site& site);

// The disks of <weir/abi/volume.h>. Throws an InputError if the site does not fit.
std::vector<File> format_disks(const Site& site, std::uint32_t disks);

// A workload that has a site. Nodes load before workloads prepare, so they leave word.
class SiteOwner {
 public:
  virtual ~SiteOwner() = default;

  bool has_real_clients = false;
  std::vector<std::function<void(const Site&)>> when_ready;
};

}  // namespace weir
