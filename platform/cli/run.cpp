#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/supervisor.hpp"
#include "cli/undestroyed.hpp"
#include "debug/instrument.hpp"

namespace weir {
namespace {

struct Finished {
  System& system;
  RunRecord record;
  std::vector<std::string> files;
  std::set<std::string> left_over;  // of the run that last used the folder
  std::string instruments_summary;
};

Finished simulate(SystemSpec spec, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  if (options.out && options.out->empty()) throw InputError("--out needs the name of a folder");
  auto& system = undestroyed<System>(std::move(spec), System::Options{.output_folder = options.out});
  OutputFolder& outputs = system.environment().outputs();
  try {
    auto& instruments = undestroyed<Instruments>(attach_instruments(system, options.debug));
    outputs.create();
    RunRecord record = [&] {
      const Supervisor supervisor(system.simulation(), instruments);
      for (const auto& instrument : instruments) instrument->start();
      return system.run();
    }();
    std::string summary;
    for (const auto& instrument : instruments) {
      instrument->finish(record);
      summary += instrument->summary();
    }
    write_result(record, outputs);
    write_speed(record, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), outputs);
    std::vector<std::string> files = outputs.names();
    std::set<std::string> left_over = outputs.earlier_files();
    outputs.commit();
    for (const std::string& name : files) left_over.erase(name);
    std::erase_if(left_over,
                  [&](const std::string& name) { return !std::filesystem::exists(*options.out + "/" + name); });
    std::fflush(stdout);
    return {system, std::move(record), std::move(files), std::move(left_over), summary};
  } catch (...) {
    outputs.discard();
    throw;
  }
}

template <class Names>
std::string named_or_counted(const Names& files) {
  constexpr std::size_t kMostNamed = 6;
  return files.size() > kMostNamed ? fmt::format("{} files", files.size()) : fmt::to_string(fmt::join(files, ", "));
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
    if (!left_over.empty()) fmt::print(stderr, "Still there from an earlier run: {}\n", named_or_counted(left_over));
  }
  return exit_code(record.outcome.status);
}

int exec_command(const ExecOptions& options) {
  SystemSpec spec;
  spec.nodes.push_back({"host0"});
  spec.settings.add("host0.model", {"machine"});
  spec.settings.add("host0.program", {options.target});
  spec.settings.add("host0.timing", {options.timing});
  Setting args{.key = {"host0", "args"}, .values = {}, .is_list = true};
  for (const std::string& arg : options.args) args.values.push_back({arg});
  spec.settings.add(std::move(args));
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
  if (status != Status::ok && (status != Status::failed || crashed)) fmt::print(stderr, "{}", describe_outcome(record));
  fmt::print(stderr, "{}", instruments_summary);
  if (status != Status::failed) return exit_code(status);
  // A shell sees only the low byte, which must not turn a failure into success.
  const int code = system.environment().exit_code() & 0xff;
  return code != 0 ? code : exit_code(status);
}

}  // namespace weir
