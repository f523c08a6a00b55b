#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <systemc>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/estimate.hpp"
#include "cli/files.hpp"
#include "cli/mpirun.hpp"
#include "cli/new.hpp"
#include "cli/test.hpp"
#include "plugins/plugins.hpp"

namespace weir {
namespace {

constexpr int kBadInput = 2;

void add_set(CLI::App& command, std::vector<std::string>& assignments) {
  command
      .add_option_function<std::string>(
          "--set", [&assignments](const std::string& text) { assignments.push_back(text); },
          "Set a param (mode=active) or a model parameter (switch0.cpu.clock=250MHz)")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
  command
      .add_option_function<std::string>(
          "--plugin", [](const std::string& file) { load_plugin({file, "--plugin"}); }, "Load a plugin's models")
      ->type_name("FILE.so")
      ->trigger_on_parse();
}

void add_run_options(CLI::App& command, RunOptions& options) {
  add_set(command, options.assignments);
  CLI::Option* out = command.add_option("--out", options.out, "Write result.json and the guests' output files here");
  command.add_flag("--private-files", options.private_files, "Also put there the files that programs make or change")
      ->needs(out->type_name("DIR"));
  DebugOptions& debug = options.debug;
  const auto add_globs = [&](const char* name, std::vector<std::string>& globs, const char* help) {
    return command.add_option(name, globs, help)->type_name("GLOB")->allow_extra_args(false);
  };
  command.add_flag("--check", debug.check, "Look for data races, heap errors and sends of unwritten bytes");
  command.add_flag("--trace", debug.trace, "Write trace.json, a timeline for Perfetto");
  add_globs("--trace-instructions", debug.traced_cores, "List the instructions of these cores");
  command.add_option("--trace-from", debug.trace_from, "Start both traces at this simulated time")->type_name("TIME");
  command.add_option("--trace-until", debug.trace_until, "End them at this one")->type_name("TIME");
  command.add_flag("--pcap", debug.pcap, "Write every packet to packets.pcap");
  command.add_flag("--profile", debug.profile, "Count cycles by function and line");
  command.add_flag("--coverage", debug.coverage, "Write coverage.info, for lcov");
  CLI::Option* gdb = command.add_option("--gdb", debug.gdb_port, "Wait for GDB on this port of loopback; 0 is any");
  add_globs("--gdb-core", debug.gdb_cores, "The cores that GDB sees")->needs(gdb->type_name("PORT"));
}

CLI::App& add_test(CLI::App& app, TestOptions& options) {
  CLI::App& test = *app.add_subcommand("test", "Run a suite of handler tests, with budgets and a baseline");
  test.add_option("SUITE", options.suite, "A suite's YAML file")->required();
  test.add_option("--filter", options.filters, "Run only the cases that match")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  test.add_option("-j,--jobs", options.jobs, "Cases at a time; by default one for each processor")
      ->check(CLI::Range(1, 1024));
  test.add_option("--out", options.out, "Keep each case's files here, with summary.md")->type_name("DIR");
  test.add_option("--junit", options.junit, "Write JUnit XML")->type_name("FILE");
  test.add_option("--markdown", options.markdown, "Write a summary in Markdown")->type_name("FILE");
  test.add_flag("--update-baseline", options.update_baseline, "Record the costs of the cases that pass");
  return test;
}

CLI::App& add_estimate(CLI::App& app, EstimateOptions& options) {
  CLI::App& estimate = *app.add_subcommand("estimate", "Give a server's throughput and bottleneck, without simulating");
  const auto add_each = [&](const char* name, std::vector<std::string>& values, const char* type, const char* help) {
    estimate.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };
  add_each("--set", options.assignments, "KEY=VALUE", "Set a parameter (disks=16)");
  add_each("--from", options.runs, "DIR", "Take the machine, its rates and its cycles a byte from a finished run");
  estimate.add_flag("--json", options.json, "Print JSON");
  estimate.add_flag("--parameters", options.parameters, "List the parameters instead")->excludes("--json");
  return estimate;
}

// Whatever follows a command's ELF file is the guest's, even if it looks like one of our options.
std::vector<std::string> split_off_guest_args(const CLI::App& exec, std::vector<std::string>& args) {
  if (args.empty() || args[0] != exec.get_name()) return {};
  std::size_t at = 1;
  for (; at < args.size() && args[at].starts_with('-'); ++at) {
    if (args[at] == "-np") args[at] = "-n";  // as every mpirun takes it
    const CLI::Option* option = exec.get_option_no_throw(args[at]);
    if (option != nullptr && option->get_items_expected_max() != 0) ++at;
  }
  const auto first = args.begin() + static_cast<std::ptrdiff_t>(std::min(at + 1, args.size()));
  std::vector<std::string> guest_args(first, args.end());
  args.erase(first, args.end());
  return guest_args;
}

int dispatch(std::vector<std::string> args) {
  if (!args.empty() && (args[0] == "reproduce" || args[0] == "sweep" || args[0] == "report"))
    return python_command(args);
  if (!args.empty() && args[0] == "cc") return cc_command({args.begin() + 1, args.end()});
  if (!args.empty() && (args[0] == "mpicc" || args[0] == "mpicxx" || args[0] == "mpifort"))
    return mpi_compiler_command(args[0], {args.begin() + 1, args.end()});
  CLI::App app{"Weir simulates computing inside the network.", "weir"};
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(0, 1);
  ExecOptions options;
  options.command = args;
  std::error_code is_gone;
  options.typed_in = std::filesystem::current_path(is_gone);
  constexpr const char* kConfig = "A system file, or a shipped system such as active_switch/grep";

  CLI::App& run = *app.add_subcommand("run", "Simulate a system");
  run.add_option("CONFIG", options.target, kConfig)->required();
  add_run_options(run, options);
  run.add_flag("--for-suite", options.for_suite)->group("");

  CLI::App& exec = *app.add_subcommand("exec", "Run one RISC-V program, for bare metal or for Linux");
  exec.add_option("--timing", options.timing, "The core's timing model")
      ->check(CLI::IsMember({"none", "embedded", "host", "cv32e40p", "rocket", "vexriscv"}))
      ->capture_default_str();
  add_run_options(exec, options);
  exec.add_option("ELF", options.target, "The program, followed by its arguments")->required();

  CLI::App& mpirun = *app.add_subcommand("mpirun", "Run an MPI or Portals program");
  MpiOptions mpi;
  mpirun.add_option("-n,--np", mpi.ranks, "Ranks")->type_name("N")->required();
  mpirun.add_option("--system", mpi.system, "The system to run it on")->type_name("CONFIG")->capture_default_str();
  for (CLI::App* command : {&exec, &mpirun}) {
    command->add_option("--env", options.environment, "Add to the program's environment")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
  }
  add_run_options(mpirun, options);
  mpirun.add_option("ELF", options.target, "The program, followed by its arguments")->required();
  options.args = split_off_guest_args(!args.empty() && args[0] == "mpirun" ? mpirun : exec, args);

  CLI::App& validate = *app.add_subcommand("validate", "Check a system and its images, and print it resolved");
  validate.add_option("CONFIG", options.target, kConfig)->required();
  add_set(validate, options.assignments);
  bool files = false;
  validate.add_flag("--files", files, "Print instead the files and folders that a run reads");

  CLI::App& models = *app.add_subcommand("models", "List the models, or describe one");
  models.add_option("NAME", options.target, "A model, a kind of model or a shipped system");
  add_set(models, options.assignments);
  bool markdown = false;
  models.add_flag("--markdown", markdown, "Describe them all, as a reference page")->excludes("NAME", "--set");

  CLI::App& create = *app.add_subcommand("new", "Write a handler project that builds and passes its tests");
  create.add_option("DIR", options.target, "Its folder")->required();
  std::optional<std::string> firmware;
  create.add_option("--firmware", firmware, "Write a copy of that firmware, nic or seastar, in its place");
  std::string kind = "stream";
  create
      .add_option("--template", kind,
                  "A stream handler (stream), one in C++ (cpp), a packet handler (packet), or one in Rust (rust)")
      ->excludes("--firmware");
  bool is_driver = false;
  create.add_flag("--driver", is_driver, "Write a copy of the Linux driver in its place")
      ->excludes("--firmware", "--template");

  CLI::App& setup = *app.add_subcommand("setup", "Get an optional part, into the user's cache");
  setup.add_option("PART", options.target, "linux: OpenSBI, a kernel, BusyBox and the driver")
      ->required()
      ->check(CLI::IsMember({"linux"}));
  bool renews = false;
  setup.add_flag("--update", renews, "Get the newest packages, even if the cache has some");

  app.add_subcommand("cc", "Cross-compile a handler, a host program, firmware or a bare-metal program");
  app.add_subcommand("mpicc", "Cross-compile an MPI or Portals program in C");
  app.add_subcommand("mpicxx", "The same in C++");
  app.add_subcommand("mpifort", "The same in Fortran");
  app.add_subcommand("sweep", "Simulate every combination of some settings, here or on a cluster");
  app.add_subcommand("report", "Compare runs and sweeps in one HTML file");
  app.add_subcommand("reproduce", "Measure the papers' claims, and write a report");

  EstimateOptions estimate_options;
  const CLI::App& estimate = add_estimate(app, estimate_options);
  TestOptions test_options;
  const CLI::App& test = add_test(app, test_options);
  std::optional<std::string> directory;
  for (CLI::App* command : {&run, &validate}) {
    command->add_option("--directory", directory, "Find CONFIG and the paths in --set from here")
        ->check(CLI::ExistingDirectory);
  }

  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands(nullptr)) commands.push_back(command->get_name());
  if (!args.empty() && !args[0].starts_with('-') && std::count(commands.begin(), commands.end(), args[0]) == 0) {
    throw InputError("weir has no command '" + args[0] + "'" + suggest(args[0], commands));
  }
  try {
    std::reverse(args.begin(), args.end());
    app.parse(args);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  if (estimate) return estimate_command(estimate_options);
  if (setup) return setup_linux_command(renews);
  if (create) return new_command(options.target, kind, firmware, is_driver);
  if (directory && options.out && !options.out->empty()) options.out = std::filesystem::absolute(*options.out).string();
  if (directory) std::filesystem::current_path(*directory);
  if (test) return test_command(test_options, WEIR_VERSION);
  if (run) return run_command(options);
  for (const std::string& entry : options.environment) {
    if (entry.find('=') == std::string::npos) throw InputError("--env " + entry, "write NAME=VALUE");
  }
  if (exec) return exec_command(options);
  if (mpirun) return mpirun_command(options, mpi);
  if (validate) return files ? files_command(options) : validate_command(options);
  if (models) return markdown ? model_reference_command() : models_command(options.target, options.assignments);
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace weir

int sc_main(int argc, char* argv[]) {
  constexpr const char* kNoStandardOutput = "cannot write to standard output";
  int code = weir::kBadInput;
  try {
    std::vector<std::string> args(argv + 1, argv + argc);
    // weir-mpicc is `weir mpicc`.
    const std::string name = std::filesystem::path(argv[0]).filename();
    if (name.starts_with("weir-mpi")) args.insert(args.begin(), name.substr(name.find('-') + 1));
    code = weir::dispatch(std::move(args));
  } catch (const weir::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::bad_alloc&) {
    std::fputs("weir: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir: %s\n", std::ferror(stdout) != 0 ? kNoStandardOutput : error.what());
  }
  if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && code == 0) {
    std::fprintf(stderr, "weir: %s\n", kNoStandardOutput);
    code = weir::kBadInput;
  }
  std::exit(code);
}

int main(int argc, char* argv[]) {
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file past `ulimit -f` is an error, as on a full disk
  return sc_core::sc_elab_and_sim(argc, argv);
}
