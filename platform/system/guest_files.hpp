#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <sys/stat.h>

#include "config/file_set.hpp"
#include "results/run_record.hpp"
#include "system/allowance.hpp"

namespace weir {

// The files of this machine, as all the guests of a run see them. If they are private, a guest that changes one gets a
// copy, which ends up in the output folder, and the original stays as it is. Failures throw std::system_error.
class GuestFiles {
 public:
  // What a guest called a file, and where that led: an absolute path with no symbolic link before its last part.
  struct Name {
    std::string given;
    std::filesystem::path path;
  };
  enum class Contents { keep, drop };

  struct Entry {
    std::string name;
    struct stat status;
  };

  GuestFiles(Simulation& simulation, OutputFolder& outputs, bool are_private);

  // Where the file at `path` is really kept, if it exists.
  std::filesystem::path place_of(const std::filesystem::path& path) const;

  // Each returns the path to open.
  std::filesystem::path to_read(const Name& name);
  std::filesystem::path to_write(const Name& name, Contents contents);
  std::filesystem::path to_change_mode(const Name& name);

  // In order of name, after "." and "..". The second is for a folder that is not the user's.
  std::vector<Entry> list(const Name& folder);
  static std::vector<Entry> entries_of(const std::filesystem::path& folder);
  // Stands for its inode, which would differ from run to run.
  std::uint64_t number_of(const struct stat& status) {
    return numbers_.try_emplace({status.st_dev, status.st_ino}, numbers_.size() + 1).first->second;
  }

  // What guests make right in /tmp under a new name is kept apart, and goes when the run ends. Nothing for other names.
  std::optional<std::filesystem::path> new_temporary_place(const std::string& name);
  std::optional<std::filesystem::path> temporary_place_of(const std::string& name) const;

  void remove(const Name& name);
  void rename(const Name& from, const Name& to);
  void make_folder(const Name& name);

  // Notes that the guest's behaviour may depend on what this name leads to.
  void record(const Name& name);
  const OpenedFiles& opened() const { return opened_; }

  // Counts what is about to be written. Past the limit, it ends the run and returns false.
  bool admit(std::uint64_t bytes) { return allowance_.take(bytes); }
  // The same for a file that is about to have this size at least. A hole takes no disk, but it does in every copy.
  bool admit_hole(int descriptor, std::int64_t end);

  // Gives the private files to the output folder, and removes the temporary ones.
  void hand_over();

 private:
  bool is_guests_own(const std::filesystem::path& path) const;
  std::filesystem::path private_place_of(const std::filesystem::path& path) const;
  std::filesystem::path take_over(const Name& name, Contents contents);
  void copy_original(const std::filesystem::path& path, Contents contents);

  OutputFolder& outputs_;
  bool are_private_;
  Allowance allowance_;
  std::optional<FileSet> systems_files_;
  std::set<std::filesystem::path> changed_;  // and with a folder, all that is in it
  OpenedFiles opened_;
  std::map<std::pair<dev_t, ino_t>, std::uint64_t> numbers_;
  std::filesystem::path temporary_folder_;
  std::set<std::filesystem::path> temporary_names_;
};

}  // namespace weir
