#include <CLI/CLI.hpp>
#include <cstdio>
#include <systemc>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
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
          "--plugin",
          [](const std::string& file) {
            load_plugin({file, "--plugin"});
          },
          "Load a plugin's models")
      ->type_name("FILE.so")
      ->trigger_on_parse();
}

void add_run_options(CLI::App& command, RunOptions& options) {
  add_set(command, options.assignments);
  command.add_option("--out", options.out, "Write result.json and the guests' output files here")->type_name("DIR");
}

// Whatever follows exec's ELF file is the guest's, even if it looks like one of our options.
std::vector<std::string> split_off_guest_args(std::vector<std::string>& args) {
  if (args.empty() || args[0] != "exec") return {};
  std::size_t at = 1;
  for (; at < args.size() && args[at].starts_with('-'); ++at) {
    if (args[at].starts_with("--") && args[at].size() > 2 && args[at].find('=') == std::string::npos) ++at;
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
  CLI::App app{"Weir simulates computing inside the network.", "weir"};
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(0, 1);
  ExecOptions options;
  options.args = split_off_guest_args(args);
  constexpr const char* kConfig = "A system file, or a shipped system such as active_switch/grep";

  CLI::App& run = *app.add_subcommand("run", "Simulate a system");
  run.add_option("CONFIG", options.target, kConfig)->required();
  add_run_options(run, options);

  CLI::App& exec = *app.add_subcommand("exec", "Run one bare-metal RISC-V program");
  exec.add_option("--timing", options.timing, "The core's timing model")
      ->check(CLI::IsMember({"none", "embedded", "host"}))
      ->capture_default_str();
  add_run_options(exec, options);
  exec.add_option("ELF", options.target, "The program, followed by its arguments")->required();

  CLI::App& validate = *app.add_subcommand("validate", "Check a system and its images, and print it resolved");
  validate.add_option("CONFIG", options.target, kConfig)->required();
  add_set(validate, options.assignments);
  bool files = false;
  validate.add_flag("--files", files, "Print instead the files and folders that a run reads");

  CLI::App& models = *app.add_subcommand("models", "List the models, or describe one");
  models.add_option("NAME", options.target, "A model, a kind of model or a shipped system");
  add_set(models, options.assignments);

  app.add_subcommand("cc", "Cross-compile a handler, a host program, firmware or a bare-metal program");
  app.add_subcommand("sweep", "Simulate every combination of some settings, here or on a cluster");
  app.add_subcommand("report", "Compare runs and sweeps in one HTML file");
  app.add_subcommand("reproduce", "Measure the papers' claims, and write a report");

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
  if (run) return run_command(options);
  if (exec) return exec_command(options);
  if (validate) return files ? files_command(options) : validate_command(options);
  if (models) return models_command(options.target, options.assignments);
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace weir

int sc_main(int argc, char* argv[]) {
  int code = weir::kBadInput;
  try {
    code = weir::dispatch({argv + 1, argv + argc});
  } catch (const weir::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::bad_alloc&) {
    std::fputs("weir: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir: %s\n", error.what());
  }
  if (std::fflush(stdout) != 0 && code == 0) {
    std::perror("weir: cannot write to standard output");
    code = weir::kBadInput;
  }
  // SystemC's teardown is quadratic in the number of modules, and everything is written by now.
  _exit(code);
}

int main(int argc, char* argv[]) {
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}
