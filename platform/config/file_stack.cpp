#include "config/file_stack.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostSystemFiles = 256;
constexpr std::size_t kLongestChain = 64;
constexpr std::size_t kMostParams = 1024;
constexpr std::size_t kMostBranches = 1024;

void collect_mentions(const Yaml& node, std::set<std::string>& params) {
  const std::string& text = node.value.text;
  if (text.starts_with('$')) params.insert(text.substr(1));
  for (std::size_t at = 0, end = 0; (at = text.find("${", at)) != std::string::npos; at = end) {
    end = text.find_first_of("}$", at + 2);
    params.insert(text.substr(at + 2, end - at - 2));
  }
  if (node.key.find('=') != std::string::npos)
    std::ranges::copy(Condition({node.key}).params, std::inserter(params, params.end()));
  for (const Yaml& item : node.items) collect_mentions(item, params);
}

}  // namespace

FileStack::FileStack(const Value& name) { load(name); }

void FileStack::load(const Value& name) {
  const fs::path path = find_system(name);
  std::error_code no_real_path;  // as for a pipe
  const fs::path real = fs::canonical(path, no_real_path);
  if (const auto again = std::find(chain_.begin(), chain_.end(), real); again != chain_.end()) {
    std::string cycle;
    for (auto file = again; file != chain_.end(); ++file) cycle += file->filename().string() + " -> ";
    throw InputError(name.where, "'extend' makes a cycle: " + cycle + real.filename().string());
  }
  if (chain_.size() >= kLongestChain)
    throw InputError(name.where, fmt::format("'extend' goes deeper than the limit of {} files", kLongestChain));
  if (!loaded_.insert(real).second) return;
  if (loaded_.size() > kMostSystemFiles)
    throw InputError(name.where, fmt::format("the system is past the limit of {} files", kMostSystemFiles));

  Yaml file = read_yaml(path, name.where);
  std::vector<std::string> keys{"description", "extend", "params", "when"};
  keys.insert(keys.end(), kSystemSections.begin(), kSystemSections.end());
  file.allow_only("a system file", keys);
  chain_.push_back(real);
  if (const Yaml* extend = file.find("extend"); extend != nullptr && extend->is(Yaml::Shape::list)) {
    for (const Yaml& item : extend->items) load(item.scalar("a file to extend"));
  } else if (extend != nullptr) {
    load(extend->scalar("'extend'"));
  }
  chain_.pop_back();
  files_.push_back(std::move(file));
}

// A new param that nothing refers to is most likely a misspelt override. A file that only serves as a base is exempt.
SystemParams FileStack::params() const {
  std::set<std::string> mentioned;
  for (const Yaml& file : files_) collect_mentions(file, mentioned);
  SystemParams params;
  for (const Yaml& file : files_) {
    const Yaml* section = file.find("params");
    if (section == nullptr) continue;
    std::vector<std::string> inherited;
    std::ranges::transform(params.all(), std::back_inserter(inherited), &SystemParam::name);
    const bool is_base = &file != &files_.back() && file.find("extend") == nullptr;
    for (const Yaml& entry : section->entries("'params'")) {
      params.declare(entry);
      if (params.all().size() > kMostParams)
        throw InputError(entry.key_where, fmt::format("the system is past the limit of {} params", kMostParams));
      if (is_base || mentioned.contains(entry.key) || std::ranges::count(inherited, entry.key) != 0) continue;
      throw InputError(entry.key_where,
                       fmt::format("nothing uses the param '{}'{}", entry.key, suggest(entry.key, inherited)));
    }
  }
  return params;
}

const std::vector<Yaml>& FileStack::branches_of(const Yaml& file) {
  static const std::vector<Yaml> kNoBranches;
  const Yaml* when = file.find("when");
  if (when == nullptr) return kNoBranches;
  if (when->entries("'when'").size() <= kMostBranches) return when->items;
  throw InputError(when->key_where, fmt::format("'when' is past the limit of {} branches", kMostBranches));
}

}  // namespace weir
