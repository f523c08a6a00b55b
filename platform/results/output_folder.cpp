#include "results/output_folder.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "base/error.hpp"
#include "config/paths.hpp"

namespace weir {

namespace fs = std::filesystem;

void OutputFolder::discard() {
  std::error_code ignored;
  for (const auto& file : files_) fs::remove(temporary(file.first), ignored);
  files_.clear();
}

void OutputFolder::create() const {
  if (!folder_) return;
  std::error_code error;
  fs::create_directories(*folder_, error);
  if (!error && access(folder_->c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw InputError(fmt::format("cannot write to the folder '{}': {}", folder_->string(), error.message()));
}

bool OutputFolder::is_at(const fs::path& folder) const {
  std::error_code not_there;
  return folder_ && fs::equivalent(*folder_, folder, not_there);
}

bool OutputFolder::is_instruments(const std::string& name) {
  static const std::set<std::string> kNames{"coverage.info",  "instructions.txt", "packets.lua",         "packets.pcap",
                                            "profile.folded", "profile.txt",      "profile.work.folded", "trace.json"};
  return kNames.contains(name);
}

std::optional<std::string> OutputFolder::problem_with(const std::string& name) {
  constexpr std::size_t kLongestName = 200;
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') || name.find('/') != std::string::npos) {
    return fmt::format("'{}' cannot name an output file: use up to {} bytes, no '/' and no leading '.'", name,
                       kLongestName);
  }
  if (is_simulators_own(name) || is_instruments(name)) return fmt::format("the simulator writes '{}' itself", name);
  return std::nullopt;
}

void OutputFolder::append(const std::string& name, std::string_view bytes) {
  constexpr std::size_t kMostOpen = 256;
  constexpr std::size_t kMostFiles = 65'536;
  if (!folder_) return;
  if (files_.size() >= kMostFiles && !files_.contains(name))
    fail(name, fmt::format("the run is past the limit of {} output files", kMostFiles));
  const auto [entry, is_new] = files_.try_emplace(name);
  if (is_new && is_input(name)) fail(name, "it is an input of this run; choose another --out");
  if (std::error_code not_there; is_new && is_directory(symlink_status(*folder_ / name, not_there)))
    fail(name, "a folder has that name");
  OpenFile& file = entry->second;
  if (!file) {
    if (++open_count_ > kMostOpen) close_all();
    file.reset(std::fopen(temporary(name).c_str(), is_new ? "wb" : "ab"));
  }
  if (!file || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1)) {
    fail(name, std::strerror(errno));
  }
}

fs::path OutputFolder::stage(const std::string& name) {
  append(name, "");
  close_all();
  return temporary(name);
}

std::vector<std::string> OutputFolder::names() const {
  std::vector<std::string> names;
  for (const auto& file : files_) names.push_back(file.first);
  return names;
}

std::set<std::string> OutputFolder::earlier_files() const {
  std::error_code not_there;
  if (!folder_ || !fs::is_regular_file(*folder_ / "result.json", not_there)) return {};
  const auto result = nlohmann::json::parse(std::ifstream(*folder_ / "result.json"), nullptr, false);
  if (!result.contains("format") || !result.contains("outputs")) return {};
  std::set<std::string> names{"result.json", "speed.json"};
  for (const auto& name : result["outputs"]) {
    if (name.is_string() && !problem_with(name.get<std::string>())) names.insert(name.get<std::string>());
  }
  return names;
}

bool OutputFolder::is_input(const std::string& name) const {
  std::error_code not_there;
  const auto is_it = [&](const fs::path& input) { return fs::equivalent(input, *folder_ / name, not_there); };
  return exists(*folder_ / name, not_there) &&
         (std::ranges::any_of(inputs_, is_it) || std::ranges::any_of(resolved_paths(), is_it));
}

void OutputFolder::remove_stale_parts() const {
  const auto series_of = [](std::string name) {
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    return name;
  };
  std::set<std::string> series;
  for (const auto& file : files_) {
    if (series_of(file.first) != file.first) series.insert(series_of(file.first));
  }
  if (series.empty()) return;
  for (const std::string& name : earlier_files()) {
    std::error_code ignored;
    if (!files_.contains(name) && series.contains(series_of(name)) && !is_input(name))
      fs::remove(*folder_ / name, ignored);
  }
}

void OutputFolder::commit() {
  close_all();
  remove_stale_parts();
  // Whoever finds the new result.json also finds the files that it names.
  std::vector<std::string> in_order = names();
  std::stable_partition(in_order.begin(), in_order.end(),
                        [](const std::string& name) { return name != "result.json"; });
  for (const std::string& name : in_order) {
    std::error_code error;
    fs::rename(temporary(name), *folder_ / name, error);
    if (error) fail(name, error.message());
  }
  files_.clear();
}

fs::path OutputFolder::temporary(const std::string& name) const {
  return *folder_ / fmt::format(".{}.{}", name, getpid());
}

void OutputFolder::close_all() {
  open_count_ = 0;
  for (auto& [name, file] : files_) {
    if (file && std::fclose(file.release()) != 0) fail(name, std::strerror(errno));
  }
}

void OutputFolder::fail(const std::string& name, const std::string& cause) const {
  throw InputError(fmt::format("cannot write '{}': {}", (*folder_ / name).string(), cause));
}

}  // namespace weir
