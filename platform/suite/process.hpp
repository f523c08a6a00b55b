#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace weir {

// How a child ended.
struct Ending {
  enum class Kind { exited, killed, timed_out, interrupted };

  Kind kind;
  int code;  // its exit code, or the signal
};

// Runs this program again with `args`, and waits. At the time limit or on Ctrl-C it is interrupted, so that it says
// where it was, and killed if it goes on. Any thread may call this. Throws an InputError if it cannot start.
Ending run_weir(const std::vector<std::string>& args, const std::filesystem::path& stdout_file,
                const std::filesystem::path& stderr_file, std::chrono::milliseconds time_limit);

// From now on Ctrl-C does not end this process, but is passed on to the children.
void catch_interruptions();
bool was_interrupted();

}  // namespace weir
