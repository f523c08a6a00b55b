#include "system/guest_files.hpp"

#include <fmt/ranges.h>
#include <fstream>

#include "config/paths.hpp"
#include "config/sha256.hpp"
#include "system/refusal.hpp"

namespace weir {

namespace fs = std::filesystem;

namespace {

// So that the limit on bytes also bounds the number of files.
constexpr std::uint64_t kBytesForEachName = 16 << 10;
// No output can have this name.
constexpr const char* kPrivateFolder = ".files";

// The part of a name that follows /tmp/, or nothing.
fs::path below_tmp(const std::string& name) {
  const fs::path rest = fs::path(name).lexically_normal().lexically_relative("/tmp");
  return rest.empty() || rest == "." || *rest.begin() == ".." ? fs::path() : rest;
}

void add_names_in(std::set<std::string>& names, const fs::path& folder) {
  std::error_code not_there;
  for (const fs::path& entry : fs::directory_iterator(folder, not_there)) names.insert(entry.filename());
}

std::vector<GuestFiles::Entry> entries_among(const std::set<std::string>& names, const auto& place_of) {
  std::vector<GuestFiles::Entry> entries;
  const auto add = [&](const std::string& name) {
    struct stat status{};
    if (lstat(place_of(name).c_str(), &status) == 0) entries.push_back({name, status});
  };
  add(".");
  add("..");
  std::ranges::for_each(names, add);
  return entries;
}

}  // namespace

GuestFiles::GuestFiles(Simulation& simulation, OutputFolder& outputs, bool are_private)
    : outputs_(outputs),
      are_private_(are_private),
      allowance_(simulation, simulation.options().output_limit, "written", "output_limit") {}

bool GuestFiles::admit_hole(int descriptor, std::int64_t end) {
  struct stat status{};
  return fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || end <= status.st_size ||
         admit(end - status.st_size);
}

bool GuestFiles::is_guests_own(const fs::path& path) const {
  if (changed_.empty()) return false;
  for (fs::path part = path; part.has_relative_path(); part = part.parent_path()) {
    if (changed_.contains(part)) return true;
  }
  return false;
}

// It keeps its path from the working directory, with "_up" for each step out of that.
fs::path GuestFiles::private_place_of(const fs::path& path) const {
  fs::path place = outputs_.staging_folder() / kPrivateFolder;
  for (const fs::path& part : path.lexically_relative(fs::current_path())) place /= part == ".." ? "_up" : part;
  return place;
}

fs::path GuestFiles::place_of(const fs::path& path) const {
  return are_private_ && is_guests_own(path) ? private_place_of(path) : path;
}

void GuestFiles::record(const Name& name) {
  // A step back may be out of a folder that only the guests have.
  const fs::path given = name.given;
  const bool steps_back = std::ranges::find(given, "..") != given.end();
  const std::string key = steps_back ? name.path.lexically_relative(fs::current_path()) : given.lexically_normal();
  if (!outputs_.enabled() || key.empty() || key == "." || opened_.contains(key) || is_guests_own(name.path)) return;
  std::error_code not_there;
  const fs::file_status status = fs::status(name.path, not_there);
  // Where guests change the originals, a run's leavings would make the next one's result differ.
  if (!is_regular_file(status) && !are_private_) return;
  if (!admit(kBytesForEachName)) refuse_with(EDQUOT);
  outputs_.protect(name.path);
  opened_[key] = is_regular_file(status) ? sha256_of_file(name.path).value_or("unreadable")
                 : is_directory(status)  ? "folder"
                 : exists(status)        ? "special"
                                         : "missing";
}

fs::path GuestFiles::to_read(const Name& name) {
  record(name);
  return place_of(name.path);
}

fs::path GuestFiles::to_write(const Name& name, Contents contents) {
  std::error_code not_there;
  const fs::file_status status = fs::status(place_of(name.path), not_there);
  if (is_directory(status)) refuse_with(EISDIR);
  return is_other(status) ? name.path : take_over(name, contents);
}

fs::path GuestFiles::take_over(const Name& name, Contents contents) {
  if (contents == Contents::keep) record(name);
  if (!are_private_) {
    if (!systems_files_) systems_files_.emplace(resolved_paths());
    if (!fs::is_directory(name.path) && systems_files_->contains(name.path)) {
      fmt::print(stderr, "The program may not change '{}', which is an input of this run\n", name.given);
      refuse_with(EACCES);
    }
  }
  if (!changed_.contains(name.path) && !admit(kBytesForEachName)) refuse_with(EDQUOT);
  if (are_private_ && !is_guests_own(name.path)) {
    record({fs::path(name.given).parent_path(), name.path.parent_path()});
    copy_original(name.path, contents);
  }
  if (changed_.insert(name.path).second && !are_private_) outputs_.protect(name.path);
  return place_of(name.path);
}

void GuestFiles::copy_original(const fs::path& path, Contents contents) {
  const fs::path copy = private_place_of(path);
  fs::create_directories(copy.parent_path());
  const fs::file_status original = fs::symlink_status(path);
  if (is_directory(original)) {
    // A copy of the folder would hide what is in it.
    for (const fs::path& inner : fs::directory_iterator(path)) {
      if (exists(fs::symlink_status(place_of(inner)))) refuse_with(ENOTEMPTY);
    }
    fs::create_directory(copy);
  } else if (exists(original) && contents == Contents::drop) {
    if (!std::ofstream(copy)) refuse_with(errno);
  } else if (exists(original)) {
    if (!is_regular_file(original)) refuse_with(EXDEV);
    fs::copy_file(path, copy);
  }
}

void GuestFiles::remove(const Name& name) {
  if (are_private_) record(name);
  checked(std::remove(take_over(name, Contents::drop).c_str()));
}

void GuestFiles::rename(const Name& from, const Name& to) {
  const fs::path source = take_over(from, Contents::keep);
  if (!exists(fs::symlink_status(source))) refuse_with(ENOENT);
  checked(std::rename(source.c_str(), take_over(to, Contents::drop).c_str()));
}

void GuestFiles::make_folder(const Name& name) {
  record(name);
  if (exists(fs::symlink_status(place_of(name.path)))) refuse_with(EEXIST);
  checked(mkdir(take_over(name, Contents::drop).c_str(), ACCESSPERMS));
}

fs::path GuestFiles::to_change_mode(const Name& name) {
  const bool is_users_folder = are_private_ && !is_guests_own(name.path) && fs::is_directory(name.path);
  if (is_users_folder) refuse_with(EPERM);
  return take_over(name, Contents::keep);
}

std::vector<GuestFiles::Entry> GuestFiles::entries_of(const fs::path& folder) {
  std::set<std::string> names;
  add_names_in(names, folder);
  return entries_among(names, [&](const std::string& name) { return folder / name; });
}

// A sweep repeats a point if a folder that it listed has other names, so their hash is recorded, under FOLDER/.
std::vector<GuestFiles::Entry> GuestFiles::list(const Name& folder) {
  std::set<std::string> names;
  add_names_in(names, folder.path);
  if (outputs_.enabled() && are_private_ && !is_guests_own(folder.path))
    opened_.try_emplace((fs::path(folder.given) / "").lexically_normal().concat("."),
                        sha256_of(fmt::format("{}", fmt::join(names, "/"))));
  if (are_private_ && !changed_.empty()) add_names_in(names, private_place_of(folder.path));
  return entries_among(names, [&](const std::string& name) {
    return place_of(name == "." ? folder.path : name == ".." ? folder.path.parent_path() : folder.path / name);
  });
}

std::optional<fs::path> GuestFiles::new_temporary_place(const std::string& name) {
  const fs::path rest = below_tmp(name);
  if (rest.empty() || rest.has_parent_path()) return {};
  if (temporary_folder_.empty()) {
    std::string pattern = fs::temp_directory_path() / "weir-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) refuse_with(errno);
    temporary_folder_ = pattern;
  }
  if (!admit(kBytesForEachName)) refuse_with(EDQUOT);
  temporary_names_.insert(rest);
  return temporary_folder_ / rest;
}

std::optional<fs::path> GuestFiles::temporary_place_of(const std::string& name) const {
  const fs::path rest = temporary_names_.empty() ? fs::path() : below_tmp(name);
  if (rest.empty() || !temporary_names_.contains(*rest.begin())) return {};
  return temporary_folder_ / rest;
}

void GuestFiles::hand_over() {
  std::error_code ignored;
  if (!temporary_folder_.empty()) fs::remove_all(temporary_folder_, ignored);
  if (!are_private_ || changed_.empty()) return;
  const fs::path root = outputs_.staging_folder() / kPrivateFolder;
  for (const fs::path& file : fs::recursive_directory_iterator(root)) {
    if (is_regular_file(file)) outputs_.adopt(file.lexically_relative(root), file);
  }
}

}  // namespace weir
