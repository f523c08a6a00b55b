#include "results/output_folder.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "base/error.hpp"
#include "config/paths.hpp"
#include "config/sha256.hpp"

namespace weir {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kStagingPrefix = ".unfinished-";
constexpr const char* kResultFile = "result.json";
// Lists the outputs of earlier runs that result.json does not, while there are any.
constexpr const char* kLedgerFile = ".earlier-outputs.json";

const std::set<std::string> kInstrumentsFiles{
    "coverage.info", "instructions.txt",    "packets.lua", "packets.pcap", "profile.folded",
    "profile.txt",   "profile.work.folded", "trace.json",  "finding.pcap", "finding.sh"};

// The hash is empty if the list has none.
OutputFolder::Hashes outputs_listed_in(const fs::path& file) {
  std::error_code not_there;
  if (!fs::is_regular_file(file, not_there)) return {};
  const auto json = nlohmann::json::parse(std::ifstream(file), nullptr, false);
  if (!json.contains("format") || !json.contains("outputs")) return {};
  const auto written = json.value("written", nlohmann::json());
  OutputFolder::Hashes listed{{file.filename(), ""}};
  for (const auto& entry : json["outputs"]) {
    const std::string name = entry.is_string() ? entry.get<std::string>() : "";
    const fs::path path = name;
    if (name.empty() || path.is_absolute() || std::ranges::find(path, "..") != path.end()) continue;
    listed[name] = written.contains(name) && written[name].is_string() ? written[name].get<std::string>() : "";
  }
  return listed;
}

// A run that was killed could not clear up after itself.
void remove_abandoned_staging(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.filename();
    if (name.starts_with(kStagingPrefix) && name.size() == kStagingPrefix.size() + std::strlen("XXXXXX") &&
        FolderLock(entry, FolderLock::IfTaken::give_up).is_held())
      fs::remove_all(entry, ignored);
  }
}

bool is_reserved(const std::string& name) {
  return OutputFolder::is_simulators_own(name) || OutputFolder::is_instruments(name) ||
         name.ends_with(OutputFolder::kUnfinished);
}

bool is_in_series(std::string_view name, std::string_view pattern) {
  const std::string_view before = pattern.substr(0, pattern.find('#'));
  const std::string_view after = pattern.substr(before.size() + 1);
  if (name.size() < pattern.size() || !name.starts_with(before) || !name.ends_with(after)) return false;
  return name.substr(before.size(), name.size() - pattern.size() + 1).find_first_not_of("0123456789") == name.npos;
}

}  // namespace

void OutputFolder::discard() {
  outputs_.clear();
  std::error_code ignored;
  if (!staging_.empty()) fs::remove_all(std::exchange(staging_, {}), ignored);
  staging_lock_.reset();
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

bool OutputFolder::is_simulators_own(const std::string& name) {
  return name == kResultFile || name == "speed.json" || name == kLedgerFile;
}

bool OutputFolder::is_instruments(const std::string& name) { return kInstrumentsFiles.contains(name); }

std::optional<std::string> OutputFolder::problem_with(const std::string& name) {
  constexpr std::size_t kLongestName = 200;
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') || name.find('/') != std::string::npos) {
    return fmt::format("'{}' cannot name an output file: use up to {} bytes, no '/' and no leading '.'", name,
                       kLongestName);
  }
  if (is_reserved(name)) return fmt::format("the simulator writes '{}' itself", name);
  return std::nullopt;
}

// ---- While the run goes on

const fs::path& OutputFolder::staging_folder() {
  if (!staging_.empty()) return staging_;
  const FolderLock lock(*folder_);
  remove_abandoned_staging(*folder_);
  std::string name = *folder_ / fmt::format("{}XXXXXX", kStagingPrefix);
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(fmt::format("cannot write to the folder '{}': {}", folder_->string(), std::strerror(errno)));
  staging_lock_.emplace(name);
  return staging_ = name;
}

OutputFolder::Output& OutputFolder::output(const std::string& name) {
  constexpr std::size_t kMostFiles = 65'536;
  if (const auto known = outputs_.find(name); known != outputs_.end()) return known->second;
  if (outputs_.size() >= kMostFiles)
    fail(name, fmt::format("the run is past the limit of {} output files", kMostFiles));
  if (!first_inputs_) first_inputs_ = inputs();
  check_place_for(name, *first_inputs_);
  Output output{.staged = staging_folder() / name, .describes_run = is_simulators_own(name) || is_instruments(name)};
  return outputs_[name] = std::move(output);
}

void OutputFolder::append(const std::string& name, std::string_view bytes) {
  constexpr std::size_t kMostOpen = 256;
  if (!folder_) return;
  Output& file = output(name);
  if (!file.stream) {
    if (++open_count_ > kMostOpen) close_all();
    file.stream.reset(std::fopen(file.staged.c_str(), "ab"));
  }
  if (!file.stream || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.stream.get()) != 1))
    fail(name, std::strerror(errno));
}

fs::path OutputFolder::stage(const std::string& name) {
  append(name, "");
  close_all();
  output(name).describes_run = true;
  return output(name).staged;
}

void OutputFolder::adopt(std::string name, const fs::path& file) {
  while (is_reserved(name) || outputs_.contains(name)) name += ".guest";
  output(name).staged = file;
}

void OutputFolder::close_all() {
  open_count_ = 0;
  for (auto& [name, file] : outputs_) {
    if (file.stream && std::fclose(file.stream.release()) != 0) fail(name, std::strerror(errno));
  }
}

// ---- At its end

std::string OutputFolder::final_name(const std::string& name, const Output& output) const {
  return is_unfinished_ && !output.describes_run ? name + kUnfinished : name;
}

std::vector<std::string> OutputFolder::names() const {
  std::vector<std::string> names;
  names.reserve(outputs_.size());
  for (const auto& [name, output] : outputs_) names.push_back(final_name(name, output));
  return names;
}

OutputFolder::Hashes OutputFolder::hashes() {
  close_all();
  Hashes hashes;
  for (const auto& [name, output] : outputs_) {
    if (!output.describes_run) hashes[final_name(name, output)] = sha256_of_file(output.staged).value_or("unreadable");
  }
  return hashes;
}

OutputFolder::Hashes OutputFolder::earlier_files() const {
  if (!folder_) return {};
  Hashes files = outputs_listed_in(*folder_ / kResultFile);
  if (!files.empty()) {
    files.try_emplace("speed.json");
    for (const std::string& name : kInstrumentsFiles) files.try_emplace(name);
  }
  files.merge(outputs_listed_in(*folder_ / kLedgerFile));
  std::error_code not_there;
  std::erase_if(files, [&](const auto& file) { return !is_regular_file(*folder_ / file.first, not_there); });
  return files;
}

void OutputFolder::spare_others_files() {
  const Hashes earlier = earlier_files();
  std::error_code not_there;
  for (const fs::path& file : fs::recursive_directory_iterator(folder_.value_or(""), not_there)) {
    const std::string name = file.lexically_relative(*folder_);
    if (!earlier.contains(name) && !is_reserved(name)) others_files_.add({file});
  }
}

FileSet OutputFolder::inputs() const {
  FileSet files(resolved_paths());
  files.add(protected_);
  return files;
}

void OutputFolder::check_place_for(const std::string& name, const FileSet& inputs) const {
  if (std::error_code not_there; is_directory(symlink_status(*folder_ / name, not_there)))
    fail(name, "a folder has that name");
  if (inputs.contains(*folder_ / name)) fail(name, "it is an input of this run; choose another --out");
  if (others_files_.contains(*folder_ / name))
    fail(name, "no run wrote the file that is there, and another case may read it; choose another --out");
}

bool OutputFolder::supersedes(const std::string& earlier) const {
  if (is_unfinished_) return false;
  const std::string name =
      earlier.ends_with(kUnfinished) ? earlier.substr(0, earlier.size() - std::strlen(kUnfinished)) : earlier;
  return outputs_.contains(name) ||
         std::ranges::any_of(series_, [&](const std::string& pattern) { return is_in_series(name, pattern); });
}

std::set<std::string> OutputFolder::commit() {
  if (!folder_) return {};
  close_all();
  staging_folder();
  const FolderLock lock(*folder_);
  const FileSet all_inputs = inputs();
  Hashes remaining = earlier_files();
  const bool had_ledger = remaining.erase(kLedgerFile) != 0;
  for (const std::string& name : names()) {
    check_place_for(name, all_inputs);
    remaining.erase(name);
  }

  std::vector<std::string> stale;
  nlohmann::json ledger{{"format", 1}};
  for (const auto& [name, hash] : remaining) {
    const fs::path file = *folder_ / name;
    if (supersedes(name) && !all_inputs.contains(file) && (hash.empty() || sha256_of_file(file) == hash)) {
      stale.push_back(name);
    } else if (!is_instruments(name) && !is_simulators_own(name)) {
      ledger["outputs"].push_back(name);
      ledger["written"][name] = hash;
    }
  }
  if (ledger.contains("outputs")) {
    append(kLedgerFile, ledger.dump() + "\n");
    close_all();
  } else if (had_ledger) {
    stale.emplace_back(kLedgerFile);
  }

  const auto move_into_place = [&](const std::string& name, const Output& output) {
    const fs::path place = *folder_ / final_name(name, output);
    std::error_code error;
    if (name.find('/') != std::string::npos) fs::create_directories(place.parent_path(), error);
    if (!error) fs::rename(output.staged, place, error);
    if (error) fail(name, error.message());
  };
  // Whoever finds the new result.json also finds the files that it names, and no stale ones.
  const auto result = outputs_.extract(kResultFile);
  for (const auto& [name, output] : outputs_) move_into_place(name, output);
  for (const std::string& name : stale) {
    if (std::error_code kept; fs::remove(*folder_ / name, kept)) remaining.erase(name);
  }
  if (result) move_into_place(result.key(), result.mapped());
  discard();
  std::set<std::string> left_over;
  for (const auto& [name, hash] : remaining) left_over.insert(name);
  return left_over;
}

void OutputFolder::fail(const std::string& name, const std::string& cause) const {
  throw InputError(fmt::format("cannot write '{}': {}", (*folder_ / name).string(), cause));
}

}  // namespace weir
