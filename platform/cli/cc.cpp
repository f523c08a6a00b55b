#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include "base/text.hpp"
#include "cli/archives.hpp"
#include "cli/become.hpp"
#include "cli/clang.hpp"
#include "cli/commands.hpp"
#include "cli/compiler_flags.hpp"
#include "cli/sanitizer_flags.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

const std::vector<std::string> kTargets{"handler", "host", "firmware", "bare32", "bare64", "linux"};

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

// GCC finds libraries only for an ISA of plain letters, with no more floating point than the ABI has.
std::string library_isa(const std::string& isa, const std::string& abi) {
  std::string letters = isa.substr(4, isa.find_first_of("zsx") - 4);
  if (letters.starts_with('g')) letters += "imafd";
  std::string plain = isa.substr(0, 4);
  for (const char letter : std::string_view(abi.ends_with('d') ? "eimafdc" : abi.ends_with('f') ? "eimafc" : "eimac")) {
    if (letters.find(letter) != std::string::npos) plain += letter;
  }
  return plain;
}

// Only a spec can give the compiler another -march than the one that picks the libraries. GCC inherits its file.
std::string specs_that_compile_for(const std::string& isa) {
  const std::string specs = fmt::format("*cc1_options:\n+ -march={0}\n\n*cpp_options:\n+ -march={0}\n\n", isa);
  const int file = memfd_create("march.specs", 0);
  if (file < 0 || write(file, specs.data(), specs.size()) != std::ssize(specs))
    throw InputError(fmt::format("cannot pass -march={} on: {}", isa, std::strerror(errno)));
  return fmt::format("--specs=/proc/self/fd/{}", file);
}

// An ISA of the other width needs another ABI than the target's. Firmware leaves floating point to handlers.
std::string abi_for(const std::string& isa, const std::string& target, const std::string& usual) {
  const bool is_rv64 = isa.starts_with("rv64");
  if (isa.empty() || is_rv64 == usual.starts_with("lp64")) return usual;
  if (!is_rv64) return "ilp32";
  return target != "firmware" && library_isa(isa, "lp64d").find('d') != std::string::npos ? "lp64d" : "lp64";
}

// Where the build has no run-time for the ABI, the linker says that the usual one does not fit.
std::string link_flags_file(const std::string& target, const std::string& abi) {
  const std::string other = fmt::format("{}_{}.link", target, abi);
  return exists(shipped_folder() / "lib" / other) ? other : target + ".link";
}

// A bare program may have another ISA and ABI than its target's, and its own link script, start-up code or library.
void append_bare_link_flags(std::vector<std::string>& words, const std::string& target) {
  std::vector<std::string> usual, flags;
  append_flags(usual, target + ".compile");
  const auto is_usual = [&](const char* option) { return last_option(words, option) == last_option(usual, option); };
  const std::string other = fmt::format("bare_{}.link", last_option(words, "-mabi="));
  // GCC reports an ABI that does not exist.
  const bool needs_other = !(is_usual("-march=") && is_usual("-mabi=")) && exists(shipped_folder() / "lib" / other);
  const bool is_alone = has_any(words, {"-nostdlib", "-nodefaultlibs", "-nolibc"});
  append_flags(flags, is_alone ? "bare_alone.link" : needs_other ? other : target + ".link");
  if (has_any(words, {"-nostartfiles"}))
    std::erase_if(flags, [](const auto& flag) { return flag.ends_with("=_start") || flag.ends_with("_start.a"); });
  const auto is_script = [](const std::string& word) { return word.starts_with("-T") && word.find('=') == word.npos; };
  if (std::ranges::any_of(words, is_script))
    std::erase_if(flags, [](const auto& flag) { return flag.starts_with("-T"); });
  words.insert(words.end(), flags.begin(), flags.end());
}

// What follows `words` in a command that links. `isa` is the user's, if any.
std::vector<std::string> link_flags(const std::string& target, const std::string& isa, std::vector<std::string> words) {
  const std::ptrdiff_t given = std::ssize(words);
  if (!isa.empty()) {
    words.push_back("-march=" + library_isa(isa, last_option(words, "-mabi=")));
    words.push_back(specs_that_compile_for(isa));
  }
  words.emplace_back("-xnone");  // or a user's -x would apply to the libraries
  if (target == "handler") {
    // Nothing calls a handler, so the linker would leave it in its archive.
    for (const std::string& entry : archived_symbols(words, "weir_entry_")) words.push_back("-Wl,--undefined=" + entry);
  }
  if (target.starts_with("bare")) {
    append_bare_link_flags(words, target);
  } else {
    append_flags(words, link_flags_file(target, last_option(words, "-mabi=")));
  }
  return {words.begin() + given, words.end()};
}

std::vector<std::string> compiler_command(const std::string& target, const std::string& clang,
                                          std::vector<std::string> args) {
  const bool is_linking = links(args);
  std::vector<std::string> gcc{"riscv64-unknown-elf-gcc"};
  append_flags(gcc, target + ".compile");
  const std::string isa = follow_users_isa(gcc, args);
  gcc.push_back("-mabi=" + abi_for(isa, target, last_option(gcc, "-mabi=")));
  adapt_sanitizers(args, {.is_rv64 = last_option(gcc, "-mabi=").starts_with("lp64"), .is_clang = !clang.empty()});
  // The user's headers come first, so that a project may keep its own <netinet/ip.h>.
  const auto is_folder = [](const std::string& flag) { return flag.starts_with("-I"); };
  std::ranges::copy_if(gcc, std::back_inserter(args), is_folder);
  std::erase_if(gcc, is_folder);

  std::vector<std::string> words = gcc;
  words.insert(words.end(), args.begin(), args.end());
  const std::vector<std::string> link = is_linking ? link_flags(target, isa, words) : std::vector<std::string>{};
  if (!clang.empty()) return clang_command(clang, gcc, args, link);
  words.insert(words.end(), link.begin(), link.end());
  return words;
}

std::vector<std::string> linux_compiler_command(std::vector<std::string> args) {
  std::vector<std::string> words{"riscv64-linux-gnu-gcc"};
  append_flags(words, "linux.compile");
  follow_users_isa(words, args);
  words.insert(words.end(), args.begin(), args.end());
  if (!links(args)) return words;
  words.emplace_back("-xnone");
  append_flags(words, "linux.link");
  return words;
}

}  // namespace

int cc_command(std::vector<std::string> args) {
  const std::string usage = fmt::format("usage: weir cc --target {} [--clang[=PROGRAM]] [the compiler's arguments]...",
                                        fmt::join(kTargets, "|"));
  const std::string target = take_target(args);
  const std::string clang = take_clang(args);
  if (target.empty() && has_any(args, {"-h", "--help"})) {
    fmt::print("{}\n", usage);
    return 0;
  }
  if (target.empty() || args.empty()) throw InputError(usage);
  if (std::count(kTargets.begin(), kTargets.end(), target) == 0) {
    throw InputError(fmt::format("there is no target '{}'{}", target, suggest(target, kTargets)));
  }

  if (target == "linux" && !clang.empty()) throw InputError("--clang does not go with the target linux");
  if (target == "linux") become(linux_compiler_command(args), "install gcc-riscv64-linux-gnu");
  become(compiler_command(target, clang, args),
         clang.empty() ? kInstallGcc : "install clang-19, or name another with --clang=PROGRAM");
}

}  // namespace weir
