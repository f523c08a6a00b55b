#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

// The folder of --out. Files grow under a temporary name and take their own at commit(), so none is ever half written.
// Without a folder, everything is discarded. Errors are InputErrors that name the file.
class OutputFolder {
 public:
  explicit OutputFolder(std::optional<std::filesystem::path> folder) : folder_(std::move(folder)) {}
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder() { discard(); }

  // Makes the folder and checks that it can be written.
  void create() const;
  bool enabled() const { return folder_.has_value(); }
  bool is_at(const std::filesystem::path& folder) const;

  // What the run that last used the folder wrote there, going by its result.json.
  std::set<std::string> earlier_files() const;

  // No output will replace this file.
  void protect(const std::filesystem::path& input) { inputs_.push_back(input); }

  static bool is_simulators_own(const std::string& name) { return name == "result.json" || name == "speed.json"; }

  // What --trace and the like write. These are no part of the result, which is the same without them.
  static bool is_instruments(const std::string& name);

  // Why a guest may not use this name, or nothing.
  static std::optional<std::string> problem_with(const std::string& name);

  void append(const std::string& name, std::string_view bytes);
  // For a library that writes a file by itself: the path to give it. The file must be complete before commit().
  std::filesystem::path stage(const std::string& name);
  std::vector<std::string> names() const;
  // Also removes what an earlier run left of a numbered series, such as part-8.dat, that this run has written anew.
  void commit();
  void discard();

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

  std::filesystem::path temporary(const std::string& name) const;
  bool is_input(const std::string& name) const;
  void remove_stale_parts() const;
  void close_all();
  [[noreturn]] void fail(const std::string& name, const std::string& cause) const;

  std::optional<std::filesystem::path> folder_;
  std::vector<std::filesystem::path> inputs_;
  std::map<std::string, OpenFile> files_;
  std::size_t open_count_ = 0;
};

}  // namespace weir
