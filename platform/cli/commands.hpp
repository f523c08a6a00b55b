#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debug/options.hpp"

namespace weir {

// Each command returns the program's exit code, or throws an InputError.

struct RunOptions {
  std::string target;  // a system, or for exec an ELF file
  std::vector<std::string> assignments;
  std::optional<std::string> out;
  bool private_files = false;
  bool for_suite = false;  // whose folder may be gone by the time that anyone reads its name
  DebugOptions debug;
  std::vector<std::string> command;  // as typed
  std::string typed_in;              // the working directory then
};

struct ExecOptions : RunOptions {
  std::string timing = "none";
  std::vector<std::string> args;
  std::vector<std::string> environment;  // NAME=VALUE
};

// `args` are those after "cc".
int cc_command(std::vector<std::string> args);
int mpi_compiler_command(const std::string& name, std::vector<std::string> args);
int run_command(const RunOptions& options);
struct SystemSpec;
int run_system(SystemSpec spec, const RunOptions& options, bool summarizes);
int exec_command(const ExecOptions& options);
int validate_command(const RunOptions& options);
int models_command(const std::string& name, const std::vector<std::string>& assignments);
int model_reference_command();
int setup_linux_command(bool renews);

// Becomes the Python package's command of this name, which is `args[0]`.
int python_command(const std::vector<std::string>& args);

}  // namespace weir
