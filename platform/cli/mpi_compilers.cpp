// `weir mpicc`, `mpicxx` and `mpifort`.
#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/become.hpp"
#include "cli/commands.hpp"
#include "cli/compiler_flags.hpp"
#include "cli/sanitizer_flags.hpp"

namespace weir {
namespace {

// Makefiles are written for the machine that runs them, and for other MPI libraries.
constexpr std::array kMeaningless{"-march=native", "-march=x86-64*", "-march=*well",    "-march=*lake*",
                                  "-march=znver?", "-mtune=native",  "-mtune=generic",  "-mcpu=native",
                                  "-m64",          "-mavx*",         "-mfma",           "-msse*",
                                  "-mssse3",       "-mfpmath=*",     "-mcmodel=medium", "-mcmodel=large",
                                  "-lmpi",         "-lmpich",        "-lmpicxx",        "-lmpifort",
                                  "-lportals",     "-Wl,-Bdynamic"};

// Build systems name some libraries by the paths of their shared forms.
void prefer_archive(std::string& arg) {
  std::error_code ignored;
  const std::filesystem::path archive = std::filesystem::path(arg).replace_extension(".a");
  if (arg.starts_with('/') && arg.ends_with(".so") && exists(archive, ignored)) arg = archive;
}

}  // namespace

int mpi_compiler_command(const std::string& name, std::vector<std::string> args) {
  if (args.empty() || args == std::vector<std::string>{"--help"} || args == std::vector<std::string>{"-h"}) {
    const std::string usage = fmt::format("usage: weir {} [-show] [GCC's arguments]...", name);
    if (args.empty()) throw InputError(usage);
    fmt::print("{}\n", usage);
    return 0;
  }
  const bool only_shows = std::erase(args, "-show") != 0;
  for (const char* flag : kMeaningless)
    std::erase_if(args, [flag](const std::string& arg) { return glob_matches(flag, arg); });
  std::ranges::for_each(args, prefer_archive);

  const std::string driver = name == "mpicxx" ? "g++" : name == "mpifort" ? "gfortran" : "gcc";
  std::vector<std::string> words{"riscv64-linux-gnu-" + driver};
  append_flags(words, "process.compile");
  if (name == "mpifort") {
    std::erase(words, "-fsigned-char");
    words.emplace_back("-fallow-argument-mismatch");  // One call takes buffers of any type.
  }
  follow_users_isa(words, args);
  words.insert(words.end(), args.begin(), args.end());
  adapt_sanitizers(words, {.is_rv64 = true, .is_clang = false});
  if (links(args) && !has_any(args, {"-shared", "-r"})) {
    // A user's -x must not apply to the libraries.
    if (!last_option(args, "-x").empty() || has_any(args, {"-x"})) words.emplace_back("-xnone");
    if (name == "mpifort" || has_any(args, {"-lgfortran"})) words.emplace_back("-Wl,--undefined=weir_for_fortran");
    append_flags(words, "process.link");
  }
  if (!only_shows) become(words, fmt::format("install {}-riscv64-linux-gnu", driver));
  fmt::print("{}\n", fmt::join(words, " "));
  return 0;
}

}  // namespace weir
