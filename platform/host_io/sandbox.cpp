#include "host_io/sandbox.hpp"

#include <algorithm>
#include <deque>

#include "config/paths.hpp"
#include "system/refusal.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinksFollowed = 40;

bool lies_in(const fs::path& path, const fs::path& folder, Sandbox::Scope scope) {
  const auto [rest_of_folder, rest] = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end());
  if (rest != path.end() && !rest->empty()) return rest_of_folder == folder.end();
  return scope >= (rest_of_folder == folder.end() ? Sandbox::Scope::folders_too : Sandbox::Scope::ancestors_too);
}

}  // namespace

Sandbox::Sandbox(GuestFiles& files, const std::vector<fs::path>& folders, Refusal on_refusal)
    : files_(&files), on_refusal_(std::move(on_refusal)) {
  for (const fs::path& folder : folders) folders_.push_back(fs::canonical(folder));
}

bool Sandbox::admits(const fs::path& path, Scope scope) const {
  return std::ranges::any_of(folders_, [&](const fs::path& folder) { return lies_in(path, folder, scope); });
}

bool Sandbox::has_below(const std::string& name) const {
  return admits(rooted(name).lexically_normal(), Scope::ancestors_too);
}

// Not fs::canonical, which knows nothing of the guests' private files.
GuestFiles::Name Sandbox::find(const std::string& name, bool through_last_link, Scope scope) const {
  const fs::path given = name.substr(0, name.find('\0'));
  if (given.empty()) refuse_with(ENOENT);
  const fs::path start = rooted(given);
  std::deque<fs::path> parts(start.begin(), start.end());
  fs::path path = fs::current_path();
  bool must_exist = false;  // nothing is made through a link that leads nowhere
  for (int links = 0; !parts.empty();) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    path = part == ".." ? path.parent_path() : path / part;
    const fs::file_status status = fs::symlink_status(files_->place_of(path));
    if (is_symlink(status) && (through_last_link || !parts.empty())) {
      if (++links > kMostLinksFollowed) refuse_with(ELOOP);
      must_exist = must_exist || parts.empty();
      const fs::path onward = fs::read_symlink(path);
      parts.insert(parts.begin(), onward.begin(), onward.end());
      path = path.parent_path();
    } else if (parts.empty() ? must_exist && !exists(status) : !is_directory(status)) {
      if (admits(path) && !exists(status)) files_->record({must_exist ? given : given.parent_path(), path});
      refuse_with(exists(status) ? ENOTDIR : ENOENT);
    }
  }
  if (admits(path, scope)) return {given, path};
  on_refusal_(path);
  refuse_with(EACCES);
}

}  // namespace weir
