#include <cstdlib>
#include <unistd.h>

#include "cli/become.hpp"
#include "cli/commands.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The environment beside the program has the package installed. Any other Python is given the shipped copy.
std::string choose_python() {
  const std::string chosen = environment_variable("WEIR_PYTHON");
  const std::filesystem::path beside = shipped_folder().parent_path().parent_path() / "venv/bin/python";
  if (chosen.empty() && access(beside.c_str(), X_OK) == 0) return beside;
  const std::string others = environment_variable("PYTHONPATH");
  setenv("PYTHONPATH", ((shipped_folder() / "python").string() + (others.empty() ? "" : ":" + others)).c_str(), 1);
  return chosen.empty() ? "python3" : chosen;
}

}  // namespace

int python_command(const std::vector<std::string>& args) {
  std::vector<std::string> words{choose_python(), "-m", "weir"};
  words.insert(words.end(), args.begin(), args.end());
  setenv("WEIR_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  // Files in the working directory must not stand in for modules.
  setenv("PYTHONSAFEPATH", "1", 1);
  become(std::move(words), "install Python 3.11 or later, or set WEIR_PYTHON");
}

}  // namespace weir
