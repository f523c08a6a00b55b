#include "cli/new.hpp"

#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

#include "base/error.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

// Contents by name, relative to the project's folder.
using ProjectFiles = std::map<fs::path, std::string>;

// A project works without these, and a new repository often has its own.
const std::set<fs::path> kOptionalProjectFiles{"README.md", ".gitignore", ".github/workflows/weir.yml", ".weir-prefix"};

ProjectFiles read_template(const std::string& name) {
  const fs::path root = shipped_folder() / "templates" / name;
  ProjectFiles files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_directory()) files[entry.path().lexically_relative(root)] = read_whole_file(entry, 1 << 20, "");
  }
  // For CMake, since this program need not be on PATH.
  files[".weir-prefix"] = shipped_folder().parent_path().parent_path();
  return files;
}

// `option` chooses among the templates in `group`.
std::string find_template(const std::string& option, const std::string& group, const std::string& name) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(shipped_folder() / "templates" / group))
    names.insert(entry.path().filename());
  if (names.contains(name)) return group + "/" + name;
  throw InputError("--" + option,
                   fmt::format("there is no {} '{}'; the choices are {}", option, name, fmt::join(names, ", ")));
}

// Returns the names of the user's files that stay in place of ours.
std::vector<std::string> leave_out_existing(ProjectFiles& files, const fs::path& folder) {
  std::vector<std::string> kept;
  std::vector<std::string> in_the_way;
  for (const auto& [name, content] : files) {
    std::error_code not_there;
    if (!exists(symlink_status(folder / name, not_there))) continue;
    (kOptionalProjectFiles.contains(name) ? kept : in_the_way).push_back(name);
  }
  if (!in_the_way.empty()) {
    throw InputError(
        fmt::format("'{}' already has {}, so nothing was written", folder.string(), fmt::join(in_the_way, ", ")));
  }
  for (const std::string& name : kept) files.erase(name);
  return kept;
}

// All or none. A file that has appeared meanwhile is an error, too.
void write_project(const ProjectFiles& files, const fs::path& folder) {
  std::vector<fs::path> made;
  for (const auto& [name, content] : files) {
    const fs::path path = folder / name;
    std::error_code error;
    create_directories(path.parent_path(), error);
    if (std::FILE* file = error ? nullptr : std::fopen(path.c_str(), "wbx")) {
      made.push_back(path);
      const bool whole = std::fwrite(content.data(), 1, content.size(), file) == content.size();
      if (std::fclose(file) == 0 && whole) continue;
    }
    const std::string cause = error ? error.message() : std::strerror(errno);
    for (const fs::path& ours : made) fs::remove(ours, error);
    throw InputError(fmt::format("cannot write '{}': {}", path.string(), cause));
  }
}

}  // namespace

int new_command(const std::string& folder, const std::string& kind, const std::optional<std::string>& firmware,
                bool is_driver) {
  if (folder.empty()) throw InputError("weir new needs the name of a folder");
  ProjectFiles files = read_template(is_driver  ? "driver"
                                     : firmware ? find_template("firmware", "firmware", *firmware)
                                                : find_template("template", "kinds", kind));
  const std::vector<std::string> kept = leave_out_existing(files, folder);
  write_project(files, folder);
  if (!kept.empty()) fmt::print(stderr, "Kept your {}.\n", fmt::join(kept, ", "));
  if (std::count(kept.begin(), kept.end(), ".gitignore") != 0)
    fmt::print(stderr, "Git should ignore build/ and .weir-*.\n");
  fmt::print(stderr,
             "Wrote a project to {}. In that folder:\n\n  cmake -S . -B build && cmake --build build\n"
             "  weir test suite.yaml\n",
             folder);
  return 0;
}

}  // namespace weir
