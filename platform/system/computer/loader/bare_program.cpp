#include "system/computer/loader/bare_program.hpp"

#include <array>
#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>

#include <weir/abi/boot.h>

#include "config/paths.hpp"

namespace weir {
namespace {

// The cores are built before the program is loaded, and loading reports whatever is wrong with the file.
bool looks_like_rv32(const PathParam& program) {
  std::error_code ignored;
  if (program.empty() || !std::filesystem::is_regular_file(resolve(*program), ignored)) return false;
  std::array<char, EI_NIDENT> identity{};
  std::ifstream(resolve(*program), std::ios::binary).read(identity.data(), identity.size());
  return identity[EI_CLASS] == ELFCLASS32;
}

// picolibc 1.8 makes up argv[0], as `weir cc` does. Debian 13's, whose link script has the second symbol, takes the
// command line's first word for it.
bool reads_its_name(const ElfImage& image) {
  return !image.is_stamped() && image.symbol("sys_semihost_get_cmdline") && image.symbol("__bothinit_array_start");
}

std::string as_one_word(const std::string& text) {
  std::string word = "\"";
  for (const char character : text) word.append(character == '"' ? 2 : 1, character);
  return word + '"';
}

}  // namespace

BareProgram::BareProgram(Device& node, const ListParam& args) : node_(node), args_(args) {
  node.timeline().keep_in_order();  // for semihosting and HTIF
}

const Presets& BareProgram::isa_for(const PathParam& program) {
  constexpr Origin kWhy = assumed("all that Weir has, at the program's width");
  static const Presets kRv32{{"isa", "rv32gc_zba_zbb_zawrs", kWhy}, {"supervisor", "true", kWhy}};
  static const Presets kRv64{{"isa", "rv64gc_zba_zbb_zawrs", kWhy}, {"supervisor", "true", kWhy}};
  return looks_like_rv32(program) ? kRv32 : kRv64;
}

void BareProgram::load(Environment& environment, const ElfImage& image, Processors& processors) {
  if (image.is_stamped()) image.check_stamp(WEIR_IMAGE_BARE);
  image.load(processors.ram(), processors.ram_base(), processors.ram().size());
  host_.emplace(node_, environment,
                HostLink::Program{image, processors.ram(), processors.ram_base(), command_line(image)},
                sandbox(environment));
  for (const Core& core : processors.cores()) {
    image.check_runs_on(*core.cpu);
    host_->connect(*core.cpu);
  }
}

// The start-up code of `weir cc` knows quotes, and picolibc's does not.
std::string BareProgram::command_line(const ElfImage& image) const {
  std::vector<std::string> words;
  if (reads_its_name(image)) words.emplace_back("program-name");
  for (const Value& arg : *args_) words.push_back(image.is_stamped() ? as_one_word(arg.text) : arg.text);
  return fmt::format("{}", fmt::join(words, " "));
}

Sandbox BareProgram::sandbox(Environment& environment) const {
  std::vector<std::filesystem::path> folders{"."};
  for (const Value& folder : *folders_) {
    std::error_code ignored;
    folders.push_back(resolve(folder));
    if (!is_directory(folders.back(), ignored)) folders_.reject(fmt::format("'{}' is not a folder", folder.text));
  }
  return {environment.guest_files(), folders, [this](const std::filesystem::path& refused) {
            fmt::print(stderr, "{}: the program may not use '{}'; --set {}.folders={} allows it\n", node_.path(),
                       refused.string(), node_.path(), refused.parent_path().string());
          }};
}

}  // namespace weir
