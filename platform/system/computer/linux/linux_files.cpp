#include "system/computer/linux/linux_files.hpp"

#include <regex>

#include "config/paths.hpp"
#include "config/text_file.hpp"
#include "workloads/folder_listing.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestBootFile = 1 << 30;

bool is_program(const fs::path& file) {
  return (status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

// Packs a folder of this machine. A link that leads out of it is followed, since its target would not be there.
class FolderPacker {
 public:
  FolderPacker(Cpio& archive, const Value& root, const Param<Bytes>& memory, OutputFolder& outputs)
      : archive_(archive), where_(root.where), root_(resolve(root)), memory_(memory), outputs_(outputs) {
    if (outputs.is_at(root_)) throw InputError(where_, "the folder of `files` cannot be that of --out too");
    add_folder(root_, "files");
  }

 private:
  void add_folder(const fs::path& folder, const std::string& name) {
    const FolderListing listing = list_folder(folder);
    if (!listing.failure.empty()) refuse(folder, listing.failure);
    if (!open_folders_.insert(canonical(folder)).second) refuse(folder, "it leads back to a folder that holds it");
    archive_.add_folder(name);
    for (const std::string& entry : listing.names) add(folder / entry, fs::path(name) / entry);
    open_folders_.erase(canonical(folder));
  }

  void add(const fs::path& path, const std::string& name) {
    std::error_code error;
    take_room(0);
    if (is_symlink(path) && (!exists(path, error) || stays_inside(name, read_symlink(path)))) {
      archive_.add_link(name, read_symlink(path).string());
    } else if (is_directory(path)) {
      // Or each run would differ from the one before.
      if (!outputs_.is_at(path)) add_folder(path, name);
    } else if (is_regular_file(path)) {
      take_room(file_size(path));
      outputs_.protect(path);
      note_read_in_folder(root_.filename() / name.substr(name.find('/') + 1), path);
      archive_.add_file(name, read_whole_file(path, kLargestBootFile, where_), is_program(path));
    }
  }

  static bool stays_inside(const fs::path& link, const fs::path& target) {
    return *(link.parent_path() / target).lexically_normal().begin() == "files";
  }

  // The archive and the files are in memory together, and a file system there may fill half of it.
  void take_room(std::uint64_t bytes) {
    needed_ += 3 * (round_up(bytes, iss::kPageBytes) + 1024);
    if (needed_ <= memory_->count) return;
    throw InputError(where_, fmt::format("'{}' is too large for a host with {}: it may take a third of what the kernel "
                                         "leaves. Give a smaller folder, or up to 2 GiB of memory",
                                         root_.string(), Quantity<Bytes>::format(*memory_)));
  }

  [[noreturn]] void refuse(const fs::path& path, const std::string& cause) const {
    throw InputError(where_, fmt::format("cannot read '{}': {}", path.string(), cause));
  }

  Cpio& archive_;
  std::string where_;
  fs::path root_;
  const Param<Bytes>& memory_;
  OutputFolder& outputs_;
  std::set<fs::path> open_folders_;
  std::uint64_t needed_ = 96 << 20;  // for the kernel
};

}  // namespace

fs::path linux_cache() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value != nullptr ? value : "");
  };
  const fs::path caches = folder_in("XDG_CACHE_HOME");
  return (caches.is_absolute() ? caches : folder_in("HOME") / ".cache") / "weir/linux";
}

Value LinuxFiles::cached(const std::string& name) {
  const fs::path path = linux_cache() / name;
  if (std::error_code not_there; !exists(path, not_there)) {
    throw InputError(fmt::format(
        "Linux is not set up for this version of Weir, as there is no '{}'. Run: weir setup linux", path.string()));
  }
  return {path};
}

// The cache is no file of the system: each machine of a sweep has its own.
const std::string& LinuxFiles::bytes_of(const Value& path) {
  const bool is_cached = path.where.empty() && path.text.starts_with(linux_cache().string());
  const fs::path file = is_cached ? fs::path(path.text) : resolve(path);
  if (is_cached) note_read_in_folder("linux/" + file.filename().string(), file);
  if (const auto known = files_.find(file); known != files_.end()) return known->second;
  return files_[file] = read_whole_file(file, kLargestBootFile, path.where);
}

std::string LinuxFiles::script(const Value& path) {
  static const std::regex kLineEnd("\r\n?");
  const std::string text = read_text_file(resolve(path), 16 << 20, path.where);
  if (text.find('\0') != std::string::npos) {
    throw InputError(path.where,
                     fmt::format("'{}' is not a shell script. Put a program among the `files`, and start it "
                                 "from a script",
                                 path.text));
  }
  // A script whose first line ends well may have a carriage return on purpose.
  return text.find('\r') < text.find('\n') ? std::regex_replace(text, kLineEnd, "\n") : text;
}

const std::string& LinuxFiles::tools() {
  if (!tools_.bytes().empty()) return tools_.bytes();
  const auto shipped = [this](const std::string& name) { return bytes_of({"weir:" + name}); };
  for (const char* name : {"weir", "weir/bin", "weir/images", "weir/modules"}) tools_.add_folder(name);
  tools_.add_file("weir/busybox", bytes_of(cached("busybox")), true);
  tools_.add_file("weir/weir.ko", bytes_of(cached("driver-" + shipped("linux/driver.version") + "/weir.ko")));
  tools_.add_file("weir/start", shipped("linux/start"));
  tools_.add_file("weir/bin/weir", shipped("images/linux_agent.elf"), true);
  tools_.add_file("weir/bin/nic-md5sum", shipped("images/md5_linux.elf"), true);
  tools_.add_file("weir/images/md5_handler.elf", shipped("images/md5_handler.elf"));
  tools_.add_link("init", "weir/bin/weir");
  return tools_.bytes();
}

const std::string& LinuxFiles::folder(const Value& path, const Param<Bytes>& memory, OutputFolder& outputs) {
  const auto [archive, is_new] = folders_.try_emplace(resolve(path));
  if (is_new) FolderPacker(archive->second, path, memory, outputs);
  return archive->second.bytes();
}

}  // namespace weir
