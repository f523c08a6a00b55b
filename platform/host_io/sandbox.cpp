#include "host_io/sandbox.hpp"

#include <algorithm>

#include "host_io/refusal.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

// Not weakly_canonical, which leaves the link in "missing/../link/file" unresolved.
fs::path resolve_folder_of(const std::string& name) {
  const fs::path path = fs::absolute(name.substr(0, name.find('\0')));
  return (fs::canonical(path.parent_path()) / path.filename()).lexically_normal();
}

bool lies_below(const fs::path& path, const fs::path& folder) {
  const auto [rest_of_folder, rest] = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end());
  return rest_of_folder == folder.end() && rest != path.end() && !rest->empty();
}

}  // namespace

Sandbox::Sandbox(const std::vector<fs::path>& folders, Refusal on_refusal) : on_refusal_(std::move(on_refusal)) {
  for (const fs::path& folder : folders) folders_.push_back(fs::canonical(folder));
}

fs::path Sandbox::entry(const std::string& name) const { return admit(resolve_folder_of(name)); }

fs::path Sandbox::target(const std::string& name) const {
  const fs::path path = resolve_folder_of(name);
  return admit(fs::is_symlink(path) ? fs::canonical(path) : path);
}

fs::path Sandbox::admit(fs::path resolved) const {
  if (std::ranges::any_of(folders_, [&](const fs::path& folder) { return lies_below(resolved, folder); })) {
    return resolved;
  }
  on_refusal_(resolved);
  refuse_with(EACCES);
}

}  // namespace weir
