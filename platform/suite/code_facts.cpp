#include "suite/code_facts.hpp"

#include <gelf.h>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"

namespace weir {
namespace {

// "GCC: (12.2.0-14) 12.2.0", once for each compiler whose code was linked.
void add_compilers(const Elf_Data& comment, std::set<std::string>& compilers) {
  for (const std::string& text : split({static_cast<const char*>(comment.d_buf), comment.d_size}, '\0')) {
    if (!text.empty()) compilers.insert(text);
  }
}

// The compiler's copies of a function, such as f.constprop.0, count as that function.
void add_function_sizes(Elf* elf, const GElf_Shdr& header, Elf_Data* symbols, Amounts& sizes) {
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
    const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0)
      sizes[split(name, '.').front()] += symbol.st_size;
  }
}

void read_image_facts(const std::filesystem::path& path, CodeFacts& facts) {
  [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
  std::string file = read_whole_file(path, UINT32_MAX, "");
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  GElf_Ehdr image;
  if (!elf || gelf_getehdr(elf.get(), &image) == nullptr || image.e_machine != EM_RISCV) return;
  bool has_handlers = false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (gelf_getshdr(section, &header) == nullptr || data == nullptr || data->d_buf == nullptr) continue;
    const char* found = elf_strptr(elf.get(), image.e_shstrndx, header.sh_name);
    const std::string_view name = found != nullptr ? found : "";
    has_handlers |= name == ".weir_image";  // the handlers' link script puts it first
    if (name == ".comment") add_compilers(*data, facts.compilers);
    if (has_handlers && header.sh_type == SHT_SYMTAB) add_function_sizes(elf.get(), header, data, facts.function_bytes);
  }
}

}  // namespace

void CodeFacts::read_images(const std::filesystem::path& file_list, const std::set<std::string>& names) {
  std::set<std::filesystem::path> images;
  for (const std::filesystem::path path : split(read_whole_file(file_list, UINT32_MAX, ""), '\n')) {
    if (names.contains(path.filename().string()) && is_regular_file(path)) images.insert(canonical(path));
  }
  for (const std::filesystem::path& path : images) read_image_facts(path, *this);
}

// A line is "switch0.cpu0;handler;inner 123".
void CodeFacts::read_profile(const std::filesystem::path& folded, const std::set<std::string>& handlers) {
  for (const std::string& line : split(read_whole_file(folded, UINT32_MAX, ""), '\n')) {
    const std::size_t space = line.rfind(' ');
    const std::vector<std::string> frames = split(line.substr(0, space), ';');
    if (frames.size() > 1 && handlers.contains(frames[1]))
      function_cycles[frames.back()] += Quantity<std::uint64_t>::parse(line.substr(space + 1));
  }
}

}  // namespace weir
