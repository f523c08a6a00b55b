#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace weir {

// The folders of the host that a guest may use. Its functions throw std::system_error for a name outside them.
class Sandbox {
 public:
  using Refusal = std::function<void(const std::filesystem::path&)>;

  // The folders must exist. `on_refusal` can tell the user, since the guest sees only an error number.
  Sandbox(const std::vector<std::filesystem::path>& folders, Refusal on_refusal);

  // The folder entry itself, to remove or rename. Only its last part can be a symbolic link.
  std::filesystem::path entry(const std::string& name) const;

  // The file that the name leads to, which need not exist. No part of it is a symbolic link.
  std::filesystem::path target(const std::string& name) const;

 private:
  std::filesystem::path admit(std::filesystem::path resolved) const;

  std::vector<std::filesystem::path> folders_;
  Refusal on_refusal_;
};

}  // namespace weir
