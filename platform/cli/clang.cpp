#include "cli/clang.hpp"

#include <fmt/format.h>
#include <iomanip>
#include <ranges>
#include <sstream>

#include "base/text.hpp"
#include "cli/become.hpp"
#include "cli/child_output.hpp"
#include "cli/compiler_flags.hpp"

namespace weir {
namespace {

using Words = std::vector<std::string>;

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](const std::string& folder) {
    return access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
  });
}

// Debian's plain `clang` may be older than a numbered one beside it.
std::string newest_clang() {
  constexpr int kNewest = 40, kOldest = 14;
  for (int version = kNewest; version >= kOldest; --version) {
    if (std::string name = fmt::format("clang-{}", version); is_on_path(name)) return name;
  }
  return "clang";
}

// The arguments that GCC would give the last program that it runs.
Words last_step_of(Words gcc, const Words& more) {
  gcc.emplace_back("-###");
  gcc.insert(gcc.end(), more.begin(), more.end());
  const auto [steps, succeeded] = output_of_child([&](int descriptor) {
    dup2(descriptor, STDERR_FILENO);
    become(gcc, kInstallGcc);
  });
  if (!succeeded) throw InputError(steps.substr(0, steps.find("\nTarget:")));
  const std::size_t start = steps.rfind("\n ") + 1;
  std::istringstream line(steps.substr(start, steps.find('\n', start) - start));
  Words words;
  for (std::string word; line >> std::quoted(word);) words.push_back(word);
  return {words.begin() + (words.empty() ? 0 : 1), words.end()};
}

// picolibc's folder is the last. It comes after Clang's own, whose headers include the C library's.
void append_system_folders(Words& words, const Words& gcc) {
  const Words step = last_step_of(gcc, {"-xc++", "-E", "/dev/null"});
  Words folders;
  for (std::size_t at = 1; at < step.size(); ++at) {
    if (step[at - 1] == "-isystem" && std::ranges::count(folders, step[at]) == 0) folders.push_back(step[at]);
  }
  for (const std::string& folder : folders)
    words.insert(words.end(), {&folder == &folders.back() ? "-idirafter" : "-stdlib++-isystem", folder});
}

void append_linker_arguments(Words& words, const Words& gcc, const Words& link) {
  words.insert(words.end(), {"-nostdlib", "--ld-path=riscv64-unknown-elf-ld"});
  const Words step = last_step_of(gcc, link);
  for (auto word = step.begin(); word != step.end(); ++word) {
    if (*word == "-plugin")
      ++word;
    else if (!word->starts_with("-plugin-opt"))
      words.insert(words.end(), {"-Xlinker", *word});
  }
}

}  // namespace

std::string take_clang(std::vector<std::string>& args) {
  const std::string named = last_option(args, "--clang=");
  if (std::erase_if(args, [](const auto& arg) { return arg == "--clang" || arg.starts_with("--clang="); }) == 0)
    return "";
  return named.empty() ? newest_clang() : named;
}

std::vector<std::string> clang_command(const std::string& clang, const std::vector<std::string>& gcc,
                                       const std::vector<std::string>& args, const std::vector<std::string>& link) {
  // The -march that counts sets the width. GNU ld before 2.41 lacks relocations that Clang's DWARF 5 needs.
  Words words{clang,          "--target=riscv32-unknown-elf", "-Qunused-arguments",
              "-nostdlibinc", "-ftls-model=local-exec",       "-fno-exceptions",
              "-fno-rtti",    "-fdebug-default-version=4"};
  std::ranges::copy_if(gcc | std::views::drop(1), std::back_inserter(words), [](const std::string& flag) {
    return !flag.starts_with("--") && !flag.starts_with("-Wa,") && flag != "-mno-riscv-attribute";
  });
  words.push_back("-march=" + last_option(gcc, "-Wa,-march="));
  append_system_folders(words, gcc);
  words.insert(words.end(), args.begin(), args.end());
  if (link.empty()) return words;

  // These choose among the libraries.
  Words linking = gcc;
  std::ranges::copy_if(args, std::back_inserter(linking), [](const std::string& arg) {
    return arg.starts_with("-mabi=") || arg.starts_with("-DPICOLIBC_") || glob_matches("-no[sdl]*", arg);
  });
  append_linker_arguments(words, linking, link);
  return words;
}

}  // namespace weir
