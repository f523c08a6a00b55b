#include "suite/code_facts.hpp"

#include <fmt/format.h>
#include <gelf.h>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"
#include "config/yaml.hpp"

namespace weir {
namespace {

// "GCC: (12.2.0-14) 12.2.0", once for each compiler whose code was linked.
void add_compilers(const Elf_Data& comment, std::set<std::string>& compilers) {
  for (const std::string& text : split({static_cast<const char*>(comment.d_buf), comment.d_size}, '\0')) {
    if (!text.empty()) compilers.insert(text);
  }
}

void add_function_sizes(Elf* elf, const GElf_Shdr& header, Elf_Data* symbols, Amounts& sizes) {
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
    const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0)
      sizes[name] += symbol.st_size;
  }
}

void read_image_facts(const std::filesystem::path& path, bool has_handlers, CodeFacts& facts) {
  [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
  std::string file = read_whole_file(path, UINT32_MAX, "");
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  std::size_t names = 0;
  if (!elf || elf_getshdrstrndx(elf.get(), &names) != 0)
    throw InputError(fmt::format("'{}' is damaged", path.string()));
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (gelf_getshdr(section, &header) == nullptr || data == nullptr || data->d_buf == nullptr) continue;
    const char* name = elf_strptr(elf.get(), names, header.sh_name);
    if (name != nullptr && name == std::string_view(".comment")) add_compilers(*data, facts.compilers);
    if (has_handlers && header.sh_type == SHT_SYMTAB) add_function_sizes(elf.get(), header, data, facts.function_bytes);
  }
}

// A system file doubles its dollar signs.
std::filesystem::path image_path(Value printed) {
  for (std::size_t at = 0; (at = printed.text.find("$$", at)) != std::string::npos;) printed.text.erase(++at, 1);
  return resolve(printed);
}

}  // namespace

void CodeFacts::read_images(const std::filesystem::path& resolved_system) {
  const Yaml system = read_yaml(resolved_system, "");
  const Yaml* nodes = system.find("nodes");
  if (nodes == nullptr) throw InputError(fmt::format("'{}' has no nodes", resolved_system.string()));
  std::map<std::filesystem::path, bool> images;
  for (const Yaml& node : nodes->items) {
    for (const Yaml& entry : node.items) {
      if (entry.key == "program" && !entry.value.text.empty()) images[image_path(entry.value)] = false;
      if (entry.key != "handlers" && !entry.key.ends_with(".handlers")) continue;
      for (const Yaml& item : entry.items) images[image_path(item.value)] = true;
    }
  }
  for (const auto& [path, has_handlers] : images) read_image_facts(path, has_handlers, *this);
}

// A line is "switch0.cpu0;outer;inner 123".
void CodeFacts::read_profile(const std::filesystem::path& folded, const std::set<std::string>& nodes) {
  for (const std::string& line : split(read_whole_file(folded, UINT32_MAX, ""), '\n')) {
    const std::size_t space = line.rfind(' ');
    const std::size_t leaf = line.rfind(';', space);
    const std::string node = line.substr(0, line.find('.'));
    if (space == std::string::npos || leaf == std::string::npos) continue;
    if (!nodes.contains(node) && !nodes.contains(std::string(without_index(node)) + "*")) continue;
    function_cycles[line.substr(leaf + 1, space - leaf - 1)] += Quantity<std::uint64_t>::parse(line.substr(space + 1));
  }
}

}  // namespace weir
