#include "host_io/process_names.hpp"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <weir/abi/linux.h>

#include "system/refusal.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOwnProgram = "/proc/self/exe";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// Libraries look in these unasked, and do without.
bool is_systems_own(const std::string& name) {
  constexpr std::array kFolders{"/dev/",
                                "/etc/",
                                "/proc/",
                                "/sys/",
                                "/usr/lib/debug/",
                                "/usr/lib/locale",
                                "/usr/share/locale/",
                                "/usr/share/zoneinfo/",
                                "/usr/lib/riscv64-linux-gnu/",
                                "/var/run/"};
  return std::ranges::any_of(kFolders, [&](const char* folder) { return name.starts_with(folder); });
}

// Thousands of ranks may each have a file open.
bool allow_more_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return false;
  limit.rlim_cur = limit.rlim_max;
  return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

std::shared_ptr<ProcessFile> open_with(const std::function<int()>& open) {
  int number = open();
  if (number < 0 && errno == EMFILE && allow_more_descriptors()) number = open();
  return std::make_shared<ProcessFile>(ProcessFile{.host = Descriptor(static_cast<int>(checked(number)))});
}

std::shared_ptr<ProcessFile> nameless_file(const std::string& contents) {
  auto file = open_with([] { return memfd_create("guest", MFD_CLOEXEC); });
  checked(pwrite(*file->host, contents.data(), contents.size(), 0));
  return file;
}

// What glibc and OpenMP read about the cores, which are on one chip and have one thread each.
std::optional<std::string> cores_listed_in(const std::string& name, unsigned cores) {
  if (!name.starts_with("/sys/devices/system/")) return {};
  const std::string_view rest = std::string_view(name).substr(std::strlen("/sys/devices/system/"));
  std::string all = fmt::format("0-{}", cores - 1);
  if (is_one_of(rest, {"cpu/online", "cpu/possible", "node/node0/cpulist"})) return all;
  if (rest == "node/online") return "0";
  for (unsigned core = 0; core < cores; ++core) {
    if (rest == fmt::format("cpu/cpu{}/topology/core_siblings_list", core)) return all;
    if (rest == fmt::format("cpu/cpu{}/topology/thread_siblings_list", core)) return std::to_string(core);
  }
  return {};
}

bool writes(std::uint32_t flags) { return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0; }

}  // namespace

std::string ProcessNames::whole_name(const std::string& name, const ProcessFile* folder) const {
  if (name.empty()) refuse_with(ENOENT);
  if ((name + '/').starts_with(std::string(kWorkingDirectory) + '/'))
    return "." + name.substr(kWorkingDirectory.size());
  if (name.starts_with('/')) return name;
  if (folder != nullptr && !folder->is_folder()) refuse_with(ENOTDIR);
  return (folder != nullptr ? fs::path(folder->name) : folder_) / name;
}

std::string ProcessNames::current_folder() const {
  return folder_.empty() ? fs::path(kWorkingDirectory) : kWorkingDirectory / folder_;
}

void ProcessNames::change_folder(const std::string& name) {
  if (!S_ISDIR(status_of(name, true).st_mode)) refuse_with(ENOTDIR);
  folder_ = (fs::path(name) / "").lexically_normal().parent_path();
  if (folder_ == ".") folder_.clear();
}

// For a name that needs no leave from the user.
std::optional<fs::path> ProcessNames::outside_place_of(const std::string& name) const {
  if (is_one_of(name, {"/dev/null", "/dev/zero", "/dev/full"})) return name;
  if (is_systems_own(name) && !sandbox_.has_below(name)) refuse_with(ENOENT);
  return sandbox_.files().temporary_place_of(name);
}

std::shared_ptr<ProcessFile> ProcessNames::open_special(const std::string& name, std::uint32_t flags) const {
  const auto of_kind = [](ProcessFile::Kind kind) { return std::make_shared<ProcessFile>(ProcessFile{kind}); };
  if (name == "/dev/stdin") return of_kind(ProcessFile::Kind::input);
  if (name == "/dev/stdout") return of_kind(ProcessFile::Kind::output);
  if (name == "/dev/stderr") return of_kind(ProcessFile::Kind::error_output);
  if (is_one_of(name, {"/dev/random", "/dev/urandom"})) return of_kind(ProcessFile::Kind::random);
  if ((flags & LINUX_O_TMPFILE) != 0) return nameless_file("");
  if (writes(flags)) return nullptr;
  if (const auto cores = cores_listed_in(name, facts_.cores)) return nameless_file(*cores + '\n');
  return name == kOwnProgram ? open_with([&] { return ::open(facts_.program.c_str(), O_RDONLY | O_CLOEXEC); })
                             : nullptr;
}

fs::path ProcessNames::path_to_open(const std::string& name, std::uint32_t flags) {
  GuestFiles& files = sandbox_.files();
  const GuestFiles::Name file = sandbox_.find(name, (flags & LINUX_O_NOFOLLOW) == 0, Sandbox::Scope::folders_too);
  if (!writes(flags)) return files.to_read(file);
  const bool starts_afresh = (flags & (O_TRUNC | O_EXCL)) == O_TRUNC;
  return files.to_write(file, starts_afresh ? GuestFiles::Contents::drop : GuestFiles::Contents::keep);
}

std::shared_ptr<ProcessFile> ProcessNames::open(const std::string& name, std::uint32_t flags, std::uint32_t mode) {
  if (auto special = open_special(name, flags)) return special;
  GuestFiles& files = sandbox_.files();
  std::optional<fs::path> outside = outside_place_of(name);
  if (!outside && (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0 && !sandbox_.has_below(name))
    outside = files.new_temporary_place(name);
  const fs::path path = outside ? *outside : path_to_open(name, flags);
  // A pipe must not make the simulator wait.
  const int host_flags = static_cast<int>(flags & (O_ACCMODE | O_APPEND | O_CREAT | O_TRUNC | O_EXCL)) |
                         ((flags & LINUX_O_DIRECTORY) != 0 || name.ends_with('/') ? O_DIRECTORY : 0) | O_NOFOLLOW |
                         O_NONBLOCK | O_CLOEXEC;
  auto file = open_with([&] { return ::open(path.c_str(), host_flags, mode & ACCESSPERMS & ~mask_); });
  if (!fs::is_directory(path)) return file;
  file->name = name;
  file->entries =
      outside ? GuestFiles::entries_of(path) : files.list(sandbox_.find(name, true, Sandbox::Scope::folders_too));
  return file;
}

struct stat ProcessNames::status_of(const std::string& name, bool follows_link) {
  struct stat status{};
  status.st_mode = S_IFCHR | DEFFILEMODE;
  if (const auto special = open_special(name, 0)) {
    if (special->host) checked(fstat(*special->host, &status));
    return status;
  }
  // A program that resolves a path, or makes all its folders, asks about each part of it.
  std::optional<fs::path> path = is_one_of(name, {"/proc", "/proc/self", "/tmp"}) ? "/" : outside_place_of(name);
  if (!path) {
    const GuestFiles::Name file = sandbox_.find(name, follows_link, Sandbox::Scope::ancestors_too);
    path = sandbox_.admits(file.path) ? sandbox_.files().to_read(file) : file.path;
  }
  checked(lstat(path->c_str(), &status));
  if (name.ends_with('/') && !S_ISDIR(status.st_mode)) refuse_with(ENOTDIR);
  return status;
}

std::string ProcessNames::read_link(const std::string& name) {
  if (name == kOwnProgram) return kWorkingDirectory / facts_.program.filename();
  if (!S_ISLNK(status_of(name, false).st_mode)) refuse_with(EINVAL);
  return fs::read_symlink(sandbox_.entry(name).path);
}

void ProcessNames::make_folder(const std::string& name, std::uint32_t mode) {
  GuestFiles& files = sandbox_.files();
  std::optional<fs::path> outside = outside_place_of(name);
  // mkdtemp() asks for that mode.
  if (!outside && mode == S_IRWXU && !sandbox_.has_below(name)) outside = files.new_temporary_place(name);
  if (outside) return void(checked(mkdir(outside->c_str(), S_IRWXU)));
  const std::string entry = name.substr(0, std::max<std::size_t>(name.find_last_not_of('/') + 1, 1));
  const GuestFiles::Name folder = sandbox_.find(entry, false, Sandbox::Scope::ancestors_too);
  sandbox_.admits(folder.path) ? files.make_folder(folder) : refuse_with(EEXIST);
}

void ProcessNames::change_mode(const std::string& name, std::uint32_t mode) {
  GuestFiles& files = sandbox_.files();
  std::optional<fs::path> path = files.temporary_place_of(name);
  if (!path) path = files.to_change_mode(sandbox_.target(name));
  checked(chmod(path->c_str(), mode & ACCESSPERMS));
}

void ProcessNames::remove(const std::string& name, bool is_folder) {
  if (S_ISDIR(status_of(name, false).st_mode) != is_folder) refuse_with(is_folder ? ENOTDIR : EISDIR);
  const std::optional<fs::path> temporary = sandbox_.files().temporary_place_of(name);
  temporary ? void(checked(std::remove(temporary->c_str()))) : sandbox_.files().remove(sandbox_.entry(name));
}

void ProcessNames::rename(const std::string& from, const std::string& to) {
  GuestFiles& files = sandbox_.files();
  const std::optional<fs::path> source = files.temporary_place_of(from);
  const std::optional<fs::path> target = files.temporary_place_of(to);
  if (source.has_value() != target.has_value()) refuse_with(EXDEV);
  source ? void(checked(std::rename(source->c_str(), target->c_str())))
         : files.rename(sandbox_.entry(from), sandbox_.entry(to));
}

}  // namespace weir
