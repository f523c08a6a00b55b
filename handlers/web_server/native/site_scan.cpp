#include <algorithm>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <weir/abi/listing.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "config/descriptor.hpp"
#include "config/paths.hpp"
#include "storage/unreadable.hpp"
#include "web_server/native/site.hpp"
#include "workloads/folder_listing.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

// Links to folders can multiply a small tree without end.
constexpr std::size_t kMostEntries = 1'000'000;

// Reads only the very file that the scan saw, so a link put in its place later leads nowhere. Since a site may have
// any number of files, it holds neither a descriptor nor data between reads.
class PinnedFile final : public ByteSource {
 public:
  PinnedFile(std::string name, std::string path, const struct stat& status)
      : name_(std::move(name)), path_(std::move(path)), identity_(identity_of(status)) {}

  std::uint64_t size() const override { return std::get<2>(identity_); }

  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    const Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY));
    if (!file) fail(errno == ENOENT || errno == ELOOP ? kChanged : std::strerror(errno));
    check_identity(*file);
    const ssize_t got = pread(*file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0) fail(std::strerror(errno));
    check_identity(*file);
    if (got != std::ssize(bytes)) fail("it is shorter than its size says");
    if (!name_.empty()) note_read_in_folder(std::exchange(name_, {}), path_);
  }

 private:
  using Identity = std::tuple<dev_t, ino_t, off_t, time_t, std::int64_t>;
  static constexpr const char* kChanged = "it was changed or removed during the run";

  static Identity identity_of(const struct stat& status) {
    return {status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  void check_identity(int descriptor) const {
    struct stat status{};
    if (fstat(descriptor, &status) != 0 || identity_of(status) != identity_) fail(kChanged);
  }

  [[noreturn]] void fail(const char* cause) const {
    const std::string text = fmt::format("cannot read '{}': {}", path_, cause);
    if (!std::exchange(has_failed_, true)) fmt::print(stderr, "A disk {}. Its sectors are bad.\n", text);
    throw Unreadable(text);
  }

  mutable std::string name_;  // until it is first read
  std::string path_;
  Identity identity_;
  mutable bool has_failed_ = false;
};

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

// For a path from the root. /.well-known is there to be public (RFC 8615), but what is hidden within it is not.
bool is_hidden(const std::string& path) {
  const bool is_well_known = (path + '/').starts_with(".well-known/");
  return (path.starts_with('.') && !is_well_known) || path.find("/.") != std::string::npos;
}

// A program can set the time of modification back, but not that of the last change to the inode.
std::uint32_t version_of(const struct stat& status) {
  return Random(Random(status.st_ino, status.st_ctim.tv_sec).next(), status.st_ctim.tv_nsec).next() | 1;
}

// All its paths on the host are canonical.
class SiteScanner {
 public:
  SiteScanner(fs::path root, OutputFolder& outputs) : root_(std::move(root)), outputs_(outputs) {}

  // This and add() return why it is left out, or nothing.
  std::string add_folder(const fs::path& folder, const std::string& path) {
    auto [names, failure] = list_folder(folder);
    if (!failure.empty()) return failure;
    if (!path.empty()) site.entries.push_back({path});
    if (outputs_.is_at(folder)) {
      for (const auto& [earlier, hash] : outputs_.earlier_files()) names.erase(earlier);
      for (const std::string& name : names) outputs_.protect(folder / name);
    }
    open_folders_.push_back(folder);
    for (const std::string& name : names) {
      const std::string inner = path.empty() ? name : fmt::format("{}/{}", path, name);
      const std::string cause = add(folder / name, inner);
      if (!cause.empty()) site.left_out.push_back(fmt::format("'{}': {}", inner, cause));
    }
    open_folders_.pop_back();
    return "";
  }

  Site site;

 private:
  std::string add(const fs::path& place, const std::string& path) {
    if (site.entries.size() >= kMostEntries)
      throw InputError(fmt::format("'{}' holds more than {} files and folders", root_.string(), kMostEntries));
    if (is_hidden(path)) return "it is hidden";
    if (path.size() > WEIR_LONGEST_PATH) return "its path is too long";
    struct stat status{};
    if (lstat(place.c_str(), &status) != 0) return std::strerror(errno);
    if (S_ISLNK(status.st_mode)) return add_link(place, path);
    if (S_ISDIR(status.st_mode)) {
      return std::ranges::count(open_folders_, place) != 0 ? "it leads back to a folder that holds it"
                                                           : add_folder(place, path);
    }
    if (!S_ISREG(status.st_mode)) return "it is a pipe, a socket or a device";
    if (access(place.c_str(), R_OK) != 0) return std::strerror(errno);
    const auto modified = static_cast<std::uint32_t>(std::clamp<std::time_t>(status.st_mtime, 0, std::time(nullptr)));
    site.entries.push_back(
        {path, std::make_shared<PinnedFile>(path, place.string(), status), modified, version_of(status)});
    return "";
  }

  std::string add_link(const fs::path& link, const std::string& path) {
    std::error_code error;
    const fs::path target = fs::canonical(link, error);
    if (error) return "it is a link that leads nowhere";
    if (!lies_in(target, root_)) return "it is a link that leads out of the root";
    const bool leads_to_hidden = target != root_ && is_hidden(target.lexically_relative(root_));
    return leads_to_hidden ? "it is a link to something hidden" : add(target, path);
  }

  fs::path root_;
  OutputFolder& outputs_;
  std::vector<fs::path> open_folders_;
};

}  // namespace

Site scan_site(const std::filesystem::path& root, OutputFolder& outputs) {
  std::error_code error;
  const fs::path real = fs::canonical(root, error);
  SiteScanner scanner(real, outputs);
  const std::string cause = error ? error.message() : scanner.add_folder(real, "");
  if (!cause.empty()) throw InputError(fmt::format("cannot read '{}': {}", root.string(), cause));
  return std::move(scanner.site);
}

}  // namespace weir
