#pragma once

#include <chrono>

#include "suite/content_check.hpp"
#include "suite/costs.hpp"
#include "suite/number_check.hpp"

namespace weir {

// One run and what must hold of it. A matrix has been expanded by now.
struct Case {
  struct NamedCheck {
    std::string name;
    ContentCheck content;
  };

  std::string name;    // such as "md5/cpus=4,mode=active"
  std::string family;  // as written, without the matrix's values
  std::string folder;  // for its files: a safe name that no other case has

  bool hostless = false;  // it has a feed
  bool seeks_highest_rate = false;
  std::string system;
  std::vector<std::string> assignments;  // for --set, with paths relative to the suite
  std::vector<std::filesystem::path> plugins;
  std::optional<Value> unnamed_handler;  // the image whose only handler a hostless case feeds
  bool checks = true;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);

  std::string status = "ok";
  std::vector<NamedCheck> consoles;  // stdout and stderr
  std::vector<NamedCheck> files;
  std::vector<NamedCheck> traffic;  // sends, forwards and replies
  std::vector<NumberCheck> metrics;
  std::vector<NumberCheck> counters;
  std::vector<Budget> budgets;
  Tolerances tolerances;
};

struct Suite {
  std::filesystem::path path;
  std::filesystem::path baseline;
  bool names_baseline = false;  // so that it must exist
  std::vector<Case> cases;
};

// Throws an InputError.
Suite read_suite(const std::filesystem::path& path);

// Reads a case into which the defaults and one value of each key of the matrix have been put.
void read_case(const Yaml& body, Case& into);

}  // namespace weir
