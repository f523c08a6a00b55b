#include "suite/case_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <utility>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"
#include "config/system_spec.hpp"
#include "results/output_folder.hpp"
#include "suite/bench_messages.hpp"
#include "suite/highest_rate.hpp"
#include "suite/process.hpp"
#include "suite/wording.hpp"
#include "system/computer/handlers/handler_image.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

std::string end_of_file(const fs::path& path, std::streamoff most_bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff skipped = std::max<std::streamoff>(0, static_cast<std::streamoff>(file.tellg()) - most_bytes);
  file.seekg(skipped);
  return (skipped == 0 ? "" : "...") + std::string(std::istreambuf_iterator<char>(file), {});
}

std::string quoted_below(const std::string& console) {
  std::string text = "\n" + indented(console, "  ");
  text.erase(text.find_last_not_of('\n') + 1);
  return text;
}

std::string only_handler_of(const Value& image) {
  const ElfImage elf(image);
  const std::vector<std::string> names = HandlerImage(elf).handlers;
  if (names.size() == 1) return names.front();
  throw elf.error(fmt::format("has several handlers; name one with 'handler': {}", fmt::join(names, ", ")));
}

bool sets_rules(const std::string& assignment) {
  return assignment.substr(0, assignment.find('=')).ends_with(std::string(".") + kRulesKey);
}

bool has_run_a_handler(const RunResult& result) {
  return std::ranges::any_of(names_of_handlers_that_ran(result),
                             [](const std::string& name) { return !name.starts_with("weir_startup"); });
}

class CaseRun {
 public:
  CaseRun(const Case& wanted, const Proctor& proctor) : case_(wanted), proctor_(proctor) {}

  Verdict run() {
    const auto start = std::chrono::steady_clock::now();
    try {
      simulate();
      RunResult result = RunResult::read(folder_ / "result.json");
      if (highest_rate_) highest_rate_->report(result, verdict_);
      images_ = result.images;
      for (const std::string& name : result.opened) verdict_.opened.push_back(proctor_.suite_folder / name);
      judge(result);
      verdict_.kind = verdict_.problems.empty() ? Verdict::Kind::passed : Verdict::Kind::failed;
    } catch (const std::exception& error) {
      verdict_.kind = was_interrupted() ? Verdict::Kind::not_run : Verdict::Kind::broken;
      if (!was_interrupted()) verdict_.problems.emplace_back(error.what());
    }
    if (verdict_.went_wrong()) compare_versions();
    verdict_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return std::move(verdict_);
  }

 private:
  static constexpr std::streamoff kMostShownBytes = 8 << 10;

  fs::path beside(const std::string& extension) const { return proctor_.out / (case_.folder + "." + extension); }

  void simulate() {
    Case complete = case_;
    if (case_.unnamed_handler && std::ranges::none_of(case_.assignments, sets_rules))
      complete.assignments.insert(complete.assignments.begin() + 1,
                                  "handler=" + only_handler_of(*case_.unnamed_handler));
    if (case_.seeks_highest_rate) {
      highest_rate_ = find_highest_rate(complete, [this](const Case& trial) { return run_trial(trial); });
      complete = highest_rate_->apply_to(complete);
    }
    arguments_ = arguments_of(complete, proctor_.suite_folder);
    verdict_.command = "weir run " + shell_command(arguments_) + (case_.checks ? " --check" : "");
    std::vector<std::string> options{"--for-suite", "--private-files", "--out", folder_.string()};
    if (case_.checks) options.emplace_back("--check");
    call("run", options, "");
  }

  RunResult run_trial(const Case& trial) {
    arguments_ = arguments_of(trial, proctor_.suite_folder);
    verdict_.command = "weir run " + shell_command(arguments_);
    call("run", {"--for-suite", "--private-files", "--out", folder_.string()}, "");
    RunResult result = RunResult::read(folder_ / "result.json");
    if (result.status == "ok") return result;
    throw InputError(fmt::format("a run of the search for the highest rate has the status {}{}", result.status,
                                 quoted_below(verdict_.stderr_end)));
  }

  // Throws unless the command ends as a simulation can. Its console goes to files whose extensions start with `step`.
  void call(const std::string& command, const std::vector<std::string>& options, const std::string& step) {
    std::vector<std::string> args{command};
    args.insert(args.end(), arguments_.begin(), arguments_.end());
    args.insert(args.end(), options.begin(), options.end());
    const Ending ending = run_weir(args, beside(step + "stdout"), beside(step + "stderr"), case_.timeout);
    const std::string report = end_of_file(beside(step + "stderr"), kMostShownBytes);
    if (step.empty()) {
      verdict_.stdout_end = end_of_file(beside("stdout"), kMostShownBytes);
      verdict_.stderr_end = report;
    }
    const std::string told = quoted_below(report);
    switch (ending.kind) {
      case Ending::Kind::interrupted:
        throw InputError("interrupted");
      case Ending::Kind::timed_out:
        throw InputError(fmt::format("timed out after {}{}", rounded(case_.timeout), told));
      case Ending::Kind::killed:
        throw InputError(fmt::format("weir {} ended on signal {}{}", command, ending.code, told));
      case Ending::Kind::exited:
        if (ending.code == 2 || ending.code > 5) throw InputError(fmt::format("could not run{}", told));
    }
  }

  void add_problems(const std::string& subject, const std::vector<std::string>& problems) {
    for (const std::string& problem : problems) verdict_.problems.push_back(subject + problem);
  }

  void judge(const RunResult& result) {
    if (result.status != case_.status) {
      // All else follows from this, and would only bury it.
      verdict_.problems.push_back(fmt::format("the status is {}, expected {}{}", result.status, case_.status,
                                              result.status == "ok" ? "" : quoted_below(verdict_.stderr_end)));
      return;
    }
    if (case_.hostless && result.status == "ok" && !has_run_a_handler(result)) {
      verdict_.problems.emplace_back(
          "the handler never ran, so the case tests nothing; is its feed empty, or does no rule match?");
      return;
    }
    for (const auto& [name, content] : case_.consoles) add_problems(name + ": ", content.check_file(beside(name)));
    for (const auto& [name, content] : case_.files) {
      // A case that expects a fault checks what had been written by then.
      const bool is_unfinished = result.outputs.contains(name + OutputFolder::kUnfinished);
      const std::string file = is_unfinished ? name + OutputFolder::kUnfinished : name;
      if (is_written(file, result)) add_problems(name + ": ", content.check_file(folder_ / file));
    }
    for (const auto& [name, content] : case_.traffic) {
      std::set<std::string> nodes{"sink0", "source0"};
      if (name != "sends") nodes.erase(name == "forwards" ? "source0" : "sink0");
      add_problems(name + ": ", content.check_messages(bench_messages(folder_, result, nodes)));
    }
    check_numbers(case_.metrics, result.metrics);
    check_numbers(case_.counters, result.counters);
    judge_costs(result);
  }

  bool is_written(const std::string& name, const RunResult& result) {
    if (result.outputs.contains(name)) return true;
    verdict_.problems.push_back(fmt::format("the run wrote no file '{}'{}", name,
                                            suggest(name, {result.outputs.begin(), result.outputs.end()})));
    return false;
  }

  void check_numbers(const std::vector<NumberCheck>& checks, const Amounts& amounts) {
    for (const NumberCheck& check : checks) {
      if (std::optional<std::string> problem = check.check(amounts)) verdict_.problems.push_back(std::move(*problem));
    }
  }

  const BaselineEntry* baseline_entry() const {
    const bool has_one =
        proctor_.baseline != nullptr && proctor_.baseline->contains(case_.name) && case_.status == "ok";
    return has_one ? &proctor_.baseline->at(case_.name) : nullptr;
  }

  Tolerances tolerances_against(const BaselineEntry& old) {
    const std::optional<Tolerances> wider = case_.tolerances.for_other_compiler();
    if (!wider) return case_.tolerances;
    read_images();
    return verdict_.measured.code.compilers == old.code.compilers ? case_.tolerances : *wider;
  }

  void judge_costs(const RunResult& result) {
    BaselineEntry& measured = verdict_.measured;
    measured.costs = costs_of(result);
    std::vector<std::string> excesses;
    for (const Budget& budget : case_.budgets) {
      for (std::string& problem : budget.check(measured.costs)) {
        if (std::ranges::count(excesses, problem) == 0) excesses.push_back(std::move(problem));
      }
    }
    // With the queues all but full, times jump with the least change.
    if (highest_rate_)
      std::erase_if(measured.costs, [](const auto& cost) { return find_cost(cost.first)->unit == Cost::Unit::time; });
    const BaselineEntry* old = baseline_entry();
    if (old != nullptr) {
      verdict_.baseline_costs = old->costs;
      const Drift drift(old->costs, measured.costs, tolerances_against(*old));
      std::ranges::copy(drift.worse, std::back_inserter(proctor_.updates_baseline ? verdict_.notes : excesses));
      for (const std::string& line : drift.better) verdict_.notes.push_back("better: " + line);
    } else if (proctor_.baseline != nullptr && !proctor_.updates_baseline && case_.status == "ok") {
      verdict_.problems.emplace_back("the baseline lacks this case; add it with --update-baseline");
    }
    add_problems("", excesses);
    if (proctor_.updates_baseline) read_code_facts(result);
    if (!excesses.empty()) explain(old, result);
  }

  void explain(const BaselineEntry* old, const RunResult& result) {
    try {
      if (!proctor_.updates_baseline) read_code_facts(result);
      std::ranges::copy(explain_growth(old, verdict_.measured), std::back_inserter(verdict_.notes));
    } catch (const InputError& error) {
      verdict_.notes.push_back(fmt::format("there is no profile: {}", error.what()));
    }
  }

  // Profiling is slow and adds to the console, so it has a run of its own, and only when it is needed.
  void read_code_facts(const RunResult& result) {
    call("run", {"--for-suite", "--private-files", "--out", folder_.string(), "--profile"}, "profile.");
    read_images();
    verdict_.measured.code.read_profile(folder_ / "profile.work.folded", names_of_handlers_that_ran(result));
  }

  void read_images() {
    if (images_.empty()) return;
    call("validate", {"--files"}, "files.");
    verdict_.measured.code.read_images(beside("files.stdout"), std::exchange(images_, {}));
  }

  void compare_versions() {
    const BaselineEntry* old = baseline_entry();
    if (old == nullptr) return;
    try {
      read_images();
    } catch (const InputError& error) {
      verdict_.notes.push_back(fmt::format("the compilers are not known: {}", error.what()));
    }
    std::ranges::copy(explain_versions(*old, verdict_.measured), std::back_inserter(verdict_.notes));
  }

  const Case& case_;
  const Proctor& proctor_;
  fs::path folder_ = proctor_.out / case_.folder;
  std::vector<std::string> arguments_;  // that `weir run` and `weir validate` share
  std::set<std::string> images_;        // of the run, until they have been read
  std::optional<HighestRate> highest_rate_;
  Verdict verdict_{.name = case_.name, .measured = {proctor_.weir_version, {}, {}}};
};

}  // namespace

std::vector<std::string> arguments_of(const Case& one, const fs::path& suite_folder) {
  std::vector<std::string> args{one.system.starts_with('-') ? "./" + one.system : one.system};
  for (const std::string& assignment : one.assignments) args.insert(args.end(), {"--set", assignment});
  for (const fs::path& plugin : one.plugins) args.insert(args.end(), {"--plugin", plugin.string()});
  if (!suite_folder.empty()) args.insert(args.end(), {"--directory", suite_folder.string()});
  return args;
}

std::vector<fs::path> console_files_of(const Case& one, const fs::path& out) {
  std::vector<fs::path> files;
  for (const char* step : {"", "profile.", "files."}) {
    for (const char* stream : {"stdout", "stderr"})
      files.push_back(out / fmt::format("{}.{}{}", one.folder, step, stream));
  }
  return files;
}

Verdict run_case(const Case& wanted, const Proctor& proctor) { return CaseRun(wanted, proctor).run(); }

}  // namespace weir
