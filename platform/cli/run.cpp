#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/checker.hpp"
#include "cli/commands.hpp"
#include "cli/repeat_script.hpp"
#include "cli/supervisor.hpp"
#include "cli/undestroyed.hpp"
#include "debug/instrument.hpp"
#include "plugins/plugins.hpp"

namespace weir {
namespace {

// Taking a large system apart takes long, and only users' models can have anything left to do by then.
struct TearDown {
  void operator()(System* system) const {
    system->simulation().wind_up();
    system->environment().outputs().discard();
    if (!loaded_plugins().empty()) delete system;
  }
};

struct Finished {
  std::unique_ptr<System, TearDown> system;
  RunRecord record;
  std::vector<std::string> files;
  std::set<std::string> left_over;  // of earlier runs
  std::string instruments_summary;
};

Finished simulate(SystemSpec spec, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  if (options.out && options.out->empty()) throw InputError("--out needs the name of a folder");
  std::unique_ptr<System, TearDown> system(
      new System(std::move(spec), {.output_folder = options.out, .private_files = options.private_files}));
  OutputFolder& outputs = system->environment().outputs();
  auto& instruments = undestroyed<Instruments>(attach_instruments(*system, options.debug));
  instruments.push_back(make_checker(*system, options.debug.check));
  outputs.create();
  if (options.for_suite) outputs.spare_others_files();
  RunRecord record = [&] {
    const Supervisor supervisor(system->environment(), instruments);
    for (const auto& instrument : instruments) instrument->start();
    return system->run();
  }();
  std::string summary;
  for (const auto& instrument : instruments) {
    instrument->finish(record);
    summary += instrument->summary();
  }
  if (record.outcome.status == Status::fault)
    write_repeat_script(options, *system->simulation().options().seed, outputs);
  write_result(record, outputs);
  write_speed(record, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), outputs);
  std::vector<std::string> files = outputs.names();
  std::set<std::string> left_over = outputs.commit();
  std::fflush(stdout);
  return {std::move(system), std::move(record), std::move(files), std::move(left_over), summary};
}

// Traces and profiles are always named, since one that is left over could pass for this run's.
template <class Names>
std::string named_or_counted(const Names& files) {
  constexpr std::size_t kMostNamed = 6;
  std::vector<std::string> named(files.begin(), files.end());
  if (named.size() - std::ranges::count_if(named, OutputFolder::is_instruments) > kMostNamed) {
    const std::size_t others = std::erase_if(named, std::not_fn(OutputFolder::is_instruments));
    named.push_back(fmt::format("{} {}files", others, named.empty() ? "" : "more "));
  }
  return fmt::to_string(fmt::join(named, ", "));
}

void tell_of_left_over(const std::set<std::string>& names) {
  if (!names.empty()) fmt::print(stderr, "Still there from an earlier run: {}\n", named_or_counted(names));
}

// Without symbols, there is no telling.
bool may_communicate(const std::string& program) {
  const ElfImage image(Value{program});
  return !image.symbol("weir_process") || image.symbol("PtlNIInit");
}

}  // namespace

int run_command(const RunOptions& options) {
  return run_system(read_system(options.target, options.assignments), options, true);
}

int run_system(SystemSpec spec, const RunOptions& options, bool summarizes) {
  const auto [system, record, files, left_over, instruments_summary] = simulate(std::move(spec), options);
  if (record.outcome.status != Status::ok) fmt::print(stderr, "{}", describe_outcome(record));
  if (record.outcome.status == Status::ok && summarizes) fmt::print(stderr, "{}", summarize(record));
  fmt::print(stderr, "{}", instruments_summary);
  if (options.out && !options.for_suite) {
    fmt::print(stderr, "\nWrote {} to {}\n", named_or_counted(files), *options.out);
    tell_of_left_over(left_over);
  }
  return exit_code(record.outcome.status);
}

int exec_command(const ExecOptions& options) {
  SystemSpec spec;
  spec.nodes.push_back({"host0"});
  // An MPI program needs an adapter, even to talk to itself.
  const ElfHead head(Value{options.target});
  const bool needs_adapter = head.stamp && head.stamp->kind == WEIR_IMAGE_PROCESS && may_communicate(options.target);
  spec.settings.add("host0.model", {needs_adapter ? "host" : "machine"});
  if (needs_adapter) {
    spec.settings.add("host0.stack", {"8 MiB"});
    spec.nodes.push_back({"switch"});
    spec.settings.add("switch.model", {"switch"});
    spec.settings.add("topology.model", {"single"});
    spec.topology_where = "";
  }
  if (!options.environment.empty() && !head.is_linux()) throw InputError("--env is only for Linux programs");
  spec.settings.add("host0.program", {options.target});
  spec.settings.add("host0.timing", {options.timing});
  const auto add_list = [&](const char* name, const std::vector<std::string>& texts) {
    Setting list{.key = {"host0", name}, .values = {}, .is_list = true};
    for (const std::string& text : texts) list.values.push_back({text});
    if (!texts.empty()) spec.settings.add(std::move(list));
  };
  add_list("args", options.args);
  add_list("env", options.environment);
  // There is one node, so keys need not name it.
  std::vector<std::string> assignments = options.assignments;
  for (std::string& assignment : assignments) {
    if (!assignment.starts_with("sim.") && !assignment.starts_with("host") && !assignment.starts_with('*'))
      assignment.insert(0, "host0.");
  }
  apply_assignments(spec, assignments);

  const auto [system, record, files, left_over, instruments_summary] = simulate(std::move(spec), options);
  const Status status = record.outcome.status;
  const bool crashed = !record.report.empty() && record.report.front().backtrace.is_crash;
  if (status != Status::ok && (status != Status::failed || crashed || !system->environment().suspects().empty()))
    fmt::print(stderr, "{}", describe_outcome(record));
  fmt::print(stderr, "{}", instruments_summary);
  tell_of_left_over(left_over);
  if (status != Status::failed) return exit_code(status);
  // A shell sees only the low byte, which must not turn a failure into success.
  const int code = system->environment().exit_code() & 0xff;
  return code != 0 ? code : exit_code(status);
}

}  // namespace weir
