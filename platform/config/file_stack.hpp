#pragma once

#include "config/system_params.hpp"

namespace weir {

// The sections that a branch of `when` may have too.
inline const std::vector<std::string> kSystemSections{"plugins", "nodes",     "links", "unlink", "topology",
                                                      "groups",  "workloads", "sim",   "set"};

// A system file and all that it extends, each once, the most basic first.
class FileStack {
 public:
  explicit FileStack(const Value& name);

  const std::vector<Yaml>& files() const { return files_; }
  // With their defaults.
  SystemParams params() const;
  // The entries of the file's `when`.
  static const std::vector<Yaml>& branches_of(const Yaml& file);

 private:
  void load(const Value& name);

  std::vector<std::filesystem::path> chain_;
  std::set<std::filesystem::path> loaded_;
  std::vector<Yaml> files_;
};

}  // namespace weir
