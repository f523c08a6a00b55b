#include "system/computer/loader/bare_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/abi/boot.h>

namespace weir {
namespace {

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

void BareProgram::load(Environment& environment, const ElfImage& image, Processors& processors) {
  if (image.is_stamped()) image.check_stamp(WEIR_IMAGE_BARE);
  image.load(processors.ram(), processors.ram_base(), processors.ram().size());
  host_.emplace(node_, environment,
                HostLink::Program{image, processors.ram(), processors.ram_base(), command_line(image)},
                folders_.sandbox(environment));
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

}  // namespace weir
