#include <algorithm>
#include <fmt/format.h>

#include "base/text.hpp"
#include "config/paths.hpp"
#include "suite/matrix.hpp"
#include "suite/reading.hpp"
#include "suite/suite.hpp"

namespace weir {
namespace {

constexpr std::size_t kMostCases = 100'000;
const std::vector<std::string> kCaseKeys{"description", "system", "image",   "handler",   "feed",    "set",  "matrix",
                                         "timeout",     "expect", "budgets", "tolerance", "plugins", "check"};

// Maps are merged at every depth, and otherwise `over` wins.
Yaml laid_over(const Yaml& under, Yaml over) {
  if (!under.is(Yaml::Shape::map) || over.is(Yaml::Shape::list) || !over.value.text.empty()) return over;
  std::vector<Yaml> items = under.items;
  for (const Yaml& item : over.items) {
    const auto same = std::ranges::find(items, item.key, &Yaml::key);
    Yaml merged = same == items.end() ? item : laid_over(*same, item);
    if (same != items.end()) items.erase(same);
    items.push_back(std::move(merged));
  }
  over.shape = Yaml::Shape::map;
  over.items = std::move(items);
  return over;
}

// A case with a system takes no default that only a hostless case can use, and the other way round.
Yaml with_defaults(const Yaml& body, Yaml defaults) {
  const bool hostless =
      body.find("feed") != nullptr || (body.find("system") == nullptr && defaults.find("feed") != nullptr);
  std::erase_if(defaults.items, [&](const Yaml& entry) {
    return hostless ? entry.key == "system" : entry.key == "image" || entry.key == "handler" || entry.key == "feed";
  });
  return laid_over(defaults, body);
}

// The last key changes fastest.
void expand_matrix(const Yaml& body, const Tolerances& tolerances, std::vector<Case>& cases) {
  std::vector<std::pair<std::string, std::vector<Value>>> axes;
  std::size_t combinations = 1;
  if (const Yaml* matrix = body.find("matrix")) {
    for (const Yaml& axis : matrix->entries("'matrix'"))
      combinations =
          std::min(kMostCases + 1, combinations * axes.emplace_back(axis.key, one_or_more(axis)).second.size());
  }
  if (cases.size() + combinations > kMostCases)
    throw InputError(body.key_where, fmt::format("the suite is past the limit of {} cases", kMostCases));
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    MatrixChoice choice;
    std::size_t stride = combinations;
    for (const auto& [key, values] : axes)
      choice.add(key, values[combination / (stride /= values.size()) % values.size()]);
    Case& added = cases.emplace_back();
    added.family = body.key;
    added.name = axes.empty() ? body.key : body.key + "/" + choice.name();
    added.tolerances = tolerances;
    const Yaml one = choice.put_into(body);
    read_case(one, added);
    std::ranges::copy(choice.assignments(one), std::back_inserter(added.assignments));
  }
}

void name_case_folders(Suite& suite) {
  constexpr std::size_t kLongestFolder = 100;
  std::set<std::string> names;
  std::set<std::string> folders;
  for (Case& one : suite.cases) {
    if (!names.insert(one.name).second)
      throw InputError(suite.path.string(), fmt::format("two cases are called '{}'", one.name));
    std::string safe = one.name.substr(0, kLongestFolder);
    std::ranges::replace_if(
        safe, [](unsigned char c) { return std::isalnum(c) == 0 && c != '=' && c != ',' && c != '-'; }, '_');
    one.folder = safe;
    for (int copy = 2; !folders.insert(lower_case(one.folder)).second; ++copy)
      one.folder = fmt::format("{}-{}", safe, copy);
  }
}

}  // namespace

Suite read_suite(const std::filesystem::path& path) {
  const Yaml file = read_yaml(path, "");
  file.allow_only("a suite", {"description", "baseline", "tolerance", "defaults", "cases"});
  Suite suite{path, std::filesystem::path(path).replace_extension(".baseline.json"), false, {}};
  if (const Yaml* baseline = file.find("baseline")) {
    suite.baseline = resolve(filled(*baseline));
    suite.names_baseline = true;
  }
  Tolerances tolerances;
  if (const Yaml* tolerance = file.find("tolerance")) tolerances.read(*tolerance);
  const Yaml defaults = file.find("defaults") != nullptr ? *file.find("defaults") : Yaml();
  defaults.allow_only("'defaults'", kCaseKeys);

  const Yaml* cases = file.find("cases");
  if (cases == nullptr || cases->items.empty()) return suite;
  for (const Yaml& body : cases->entries("'cases'")) {
    if (body.key.empty()) throw InputError(body.key_where, "a case needs a name");
    body.allow_only(fmt::format("the case '{}'", body.key), kCaseKeys);
    expand_matrix(with_defaults(body, defaults), tolerances, suite.cases);
  }
  name_case_folders(suite);
  return suite;
}

}  // namespace weir
