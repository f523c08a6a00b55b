#include "cli/compiler_flags.hpp"

#include <span>

#include "base/text.hpp"
#include "config/paths.hpp"

namespace weir {

void append_flags(std::vector<std::string>& words, const std::string& file) {
  constexpr std::string_view kShipped = "weir:";
  for (std::string& flag : split(trim(read_whole_file(shipped_folder() / "lib" / file, 1 << 20, "")), '\n')) {
    const std::size_t at = flag.find(kShipped);
    words.push_back(at == std::string::npos ? flag
                                            : flag.replace(at, kShipped.size(), (shipped_folder() / "").string()));
  }
}

std::string last_option(const std::vector<std::string>& words, std::string_view prefix) {
  const auto word =
      std::find_if(words.rbegin(), words.rend(), [&](const auto& one) { return one.starts_with(prefix); });
  return word == words.rend() ? "" : word->substr(prefix.size());
}

std::string follow_users_isa(std::vector<std::string>& words, const std::vector<std::string>& args) {
  std::string isa = last_option(args, "-march=");
  if (!glob_matches("rv[36][24]?*", isa) || glob_matches("*[!a-z0-9_]*", isa)) return "";
  const std::vector<std::string> extensions = split(last_option(words, "-Wa,-march="), '_');
  words.push_back("-Wa,-march=" + isa);
  for (const std::string& extension : std::span(extensions).subspan(1)) {
    if (isa.find(extension) == std::string::npos) words.back() += "_" + extension;
  }
  return isa;
}

}  // namespace weir
