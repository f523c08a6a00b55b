#pragma once

#include "cli/commands.hpp"

namespace weir {

struct MpiOptions {
  std::string ranks;
  std::string system = "seastar/mpi";
};

// `run.target` is the program.
int mpirun_command(const ExecOptions& run, const MpiOptions& mpi);

}  // namespace weir
