#pragma once

#include <fmt/format.h>

#include "config/paths.hpp"
#include "host_io/sandbox.hpp"
#include "system/environment.hpp"

namespace weir {

// The folders of this machine that a node's program may use. The parameter belongs to the node.
class GuestFolders {
 public:
  explicit GuestFolders(Component& node) : node_(node) {}

  std::vector<std::filesystem::path> paths() const {
    std::vector<std::filesystem::path> paths{"."};
    for (const Value& folder : *folders_) {
      std::error_code ignored;
      paths.push_back(resolve(folder));
      if (!is_directory(paths.back(), ignored)) folders_.reject(fmt::format("'{}' is not a folder", folder.text));
    }
    return paths;
  }

  Sandbox sandbox(Environment& environment) const {
    return {environment.guest_files(), paths(), [this](const std::filesystem::path& refused) {
              fmt::print(stderr, "{}: the program may not use '{}'; --set {}.folders={} allows it\n", node_.path(),
                         refused.string(), node_.path(), refused.parent_path().string());
            }};
  }

 private:
  Component& node_;
  ListParam folders_{node_, "folders", ListParam::Of::paths,
                     "Where its program may use files, besides the working directory"};
};

}  // namespace weir
