#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "system/guest_files.hpp"

namespace weir {

// The folders of the host that a guest may use. Its functions throw std::system_error for a name outside them.
class Sandbox {
 public:
  using Refusal = std::function<void(const std::filesystem::path&)>;

  // The folders must exist. `on_refusal` can tell the user, since the guest sees only an error number.
  Sandbox(GuestFiles& files, const std::vector<std::filesystem::path>& folders, Refusal on_refusal);

  GuestFiles& files() const { return *files_; }

  // The folder entry itself, to remove or rename. Only its last part can be a symbolic link.
  GuestFiles::Name entry(const std::string& name) const { return find(name, false, Scope::inside); }

  // The file that the name leads to, which need not exist. No part of it is a symbolic link.
  GuestFiles::Name target(const std::string& name) const { return find(name, true, Scope::inside); }

  // To list or describe them, a guest may also name the folders themselves, or those that hold them.
  enum class Scope { inside, folders_too, ancestors_too };
  GuestFiles::Name find(const std::string& name, bool through_last_link, Scope scope) const;
  bool admits(const std::filesystem::path& path, Scope scope = Scope::inside) const;
  // Whether an absolute name, as it is spelled, is in the widest scope.
  bool has_below(const std::string& name) const;

 private:
  GuestFiles* files_;
  std::vector<std::filesystem::path> folders_;
  Refusal on_refusal_;
};

}  // namespace weir
