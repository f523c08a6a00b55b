#include "cli/sanitizer_flags.hpp"

#include <fmt/format.h>

#include <weir/abi/sanitizers.h>

#include "base/text.hpp"
#include "cli/compiler_flags.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

// The simulator sees every access, so the compiler need not check any.
void append_red_zone_flags(std::vector<std::string>& words, SanitizedBy compiler) {
  const std::string base = fmt::format("{:#x}", compiler.is_rv64 ? WEIR_SHADOW_BASE_64 : WEIR_SHADOW_BASE_32);
  words.insert(words.end(), {"-fsanitize=kernel-address", "-fsanitize-address-use-after-scope"});
  std::vector<std::string> options{"stack=1", "globals=1", "instrument-reads=0", "instrument-writes=0"};
  if (compiler.is_clang) {
    options.insert(options.end(), {"mapping-offset=" + base, "instrument-atomics=0", "instrument-byval=0",
                                   "max-inline-poisoning-size=1000000000"});
    for (const std::string& option : options) words.insert(words.end(), {"-mllvm", "-asan-" + option});
    return;
  }
  words.insert(words.end(), {"-fasan-shadow-offset=" + base, "--param=asan-instrument-allocas=1"});
  for (const std::string& option : options) words.push_back("--param=asan-" + option);
}

}  // namespace

void adapt_sanitizers(std::vector<std::string>& words, SanitizedBy compiler) {
  bool has_any_sanitizer = false;
  bool has_address = false;
  bool has_leak = false;
  std::vector<std::string> adapted;
  for (const std::string& word : words) {
    const bool turns_on = word.starts_with("-fsanitize=");
    if (!turns_on && !word.starts_with("-fno-sanitize=")) {
      if (word != "-static-libasan") adapted.push_back(word);
      continue;
    }
    has_any_sanitizer = true;
    const std::size_t names = word.find('=') + 1;
    for (const std::string& name : split(word.substr(names), ',')) {
      if (name == "thread" && turns_on) throw InputError(word, "races need no special build: run with --check instead");
      if (name == "address" || name == "all") has_address = turns_on;
      if (name == "leak" || name == "all") has_leak = turns_on;
      if (name != "address" && name != "leak") adapted.push_back(word.substr(0, names) + name);
    }
  }
  if (!has_any_sanitizer) return;
  words = std::move(adapted);
  words.emplace_back("-fno-sanitize=vptr");  // It needs the compiler's own run-time.
  if (has_address) append_red_zone_flags(words, compiler);
  if (!links(words)) return;
  words.push_back("-L" + (shipped_folder() / "lib" / "sanitizers").string());
  if (has_address || has_leak) words.emplace_back("-Wl,--undefined=weir_asan");
}

}  // namespace weir
