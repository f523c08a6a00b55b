#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/become.hpp"
#include "cli/commands.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

const std::vector<std::string> kTargets{"handler", "host", "firmware", "bare32", "bare64"};

// The build leaves the flags that it uses itself beside the run-time libraries, one a line.
void append_flags(std::vector<std::string>& words, const std::string& file) {
  constexpr std::string_view kShipped = "weir:";
  for (std::string& flag : split(trim(read_whole_file(shipped_folder() / "lib" / file, 1 << 20, "")), '\n')) {
    const std::size_t at = flag.find(kShipped);
    words.push_back(at == std::string::npos ? flag
                                            : flag.replace(at, kShipped.size(), (shipped_folder() / "").string()));
  }
}

std::string take_target(std::vector<std::string>& args) {
  constexpr std::string_view kJoined = "--target=";
  for (auto arg = args.begin(); arg != args.end(); ++arg) {
    const bool joined = arg->starts_with(kJoined);
    if (!joined && (*arg != "--target" || arg + 1 == args.end())) continue;
    std::string target = joined ? arg->substr(kJoined.size()) : arg[1];
    args.erase(arg, arg + (joined ? 1 : 2));
    return target;
  }
  return "";
}

}  // namespace

int cc_command(std::vector<std::string> args) {
  const auto has_any = [&](std::initializer_list<std::string_view> flags) {
    return std::find_first_of(args.begin(), args.end(), flags.begin(), flags.end()) != args.end();
  };
  const std::string usage = fmt::format("usage: weir cc --target {} [GCC's arguments]...", fmt::join(kTargets, "|"));
  const std::string target = take_target(args);
  if (target.empty() && has_any({"-h", "--help"})) {
    fmt::print("{}\n", usage);
    return 0;
  }
  if (target.empty() || args.empty()) throw InputError(usage);
  if (std::count(kTargets.begin(), kTargets.end(), target) == 0) {
    throw InputError(fmt::format("there is no target '{}'{}", target, suggest(target, kTargets)));
  }

  std::vector<std::string> words{"riscv64-unknown-elf-gcc"};
  append_flags(words, target + ".compile");
  // The assembler must follow the user's ISA too.
  for (const std::string& arg : args) {
    if (arg.starts_with("-march=")) words.push_back("-Wa," + arg);
  }
  words.insert(words.end(), args.begin(), args.end());
  if (!has_any({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"})) {
    words.emplace_back("-xnone");  // or a user's -x would apply to the libraries
    append_flags(words, target + ".link");
  }
  become(std::move(words), "install gcc-riscv64-unknown-elf and picolibc-riscv64-unknown-elf");
}

}  // namespace weir
