#pragma once

#include <functional>
#include <memory>

#include "host_io/process_file.hpp"
#include "host_io/sandbox.hpp"

namespace weir {

// The names of files as one process sees them: the allowed folders, a few devices, and temporary files of the run's
// own. Failures throw std::system_error.
class ProcessNames {
 public:
  // Where Weir's working directory really is must not change a run, so that is its name.
  static constexpr std::string_view kWorkingDirectory = "/proc/self/cwd";

  struct Facts {
    std::filesystem::path program;
    unsigned cores;
  };

  ProcessNames(Sandbox sandbox, Facts facts) : sandbox_(std::move(sandbox)), facts_(std::move(facts)) {}

  // All other functions take what this gives. A relative name starts in `folder`, or else in the process's own.
  std::string whole_name(const std::string& name, const ProcessFile* folder) const;
  std::string current_folder() const;
  void change_folder(const std::string& name);
  std::uint32_t change_mask(std::uint32_t mask) { return std::exchange(mask_, mask & ACCESSPERMS); }

  // `flags` are Linux's on RISC-V.
  std::shared_ptr<ProcessFile> open(const std::string& name, std::uint32_t flags, std::uint32_t mode);
  struct stat status_of(const std::string& name, bool follows_link);
  std::string read_link(const std::string& name);
  void make_folder(const std::string& name, std::uint32_t mode);
  void change_mode(const std::string& name, std::uint32_t mode);
  void remove(const std::string& name, bool is_folder);
  void rename(const std::string& from, const std::string& to);

 private:
  std::optional<std::filesystem::path> outside_place_of(const std::string& name) const;
  std::filesystem::path path_to_open(const std::string& name, std::uint32_t flags);
  std::shared_ptr<ProcessFile> open_special(const std::string& name, std::uint32_t flags) const;

  Sandbox sandbox_;
  Facts facts_;
  std::filesystem::path folder_;
  std::uint32_t mask_ = S_IWGRP | S_IWOTH;
};

}  // namespace weir
