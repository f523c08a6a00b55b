#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace weir {

struct FolderListing {
  std::set<std::string> names;  // sorted, since a file system's own order differs from machine to machine
  std::string failure;          // why the folder cannot be read, or nothing
};

inline FolderListing list_folder(const std::filesystem::path& folder) {
  FolderListing listing;
  std::error_code error;
  for (std::filesystem::directory_iterator item(folder, error), end; !error && item != end; item.increment(error))
    listing.names.insert(item->path().filename());
  if (error) listing.failure = error == std::errc::not_a_directory ? "it is not a folder" : error.message();
  return listing;
}

}  // namespace weir
