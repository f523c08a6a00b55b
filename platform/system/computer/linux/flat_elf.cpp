#include "system/computer/linux/flat_elf.hpp"

#include <algorithm>
#include <array>
#include <elf.h>

#include "base/rounding.hpp"
#include "system/computer/linux/raw_bytes.hpp"

namespace weir {
namespace {

enum FlatSection : std::uint8_t { kNoSection, kCode, kData, kSymbols, kNames, kFlatSections };

template <class T>
std::string_view bytes_in(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace

std::string elf_of_flat_image(std::string_view image, std::uint64_t address,
                              std::span<const ElfImage::Symbol> symbols) {
  std::string names(1, '\0');
  const auto add_name = [&](std::string_view name) {
    names.append(name).push_back('\0');
    return static_cast<Elf64_Word>(names.size() - name.size() - 1);
  };
  const std::uint64_t end = std::max(address + image.size(), symbols.empty() ? 0 : symbols.back().address);
  std::uint64_t code_bytes = symbols.empty() ? image.size() : 0;
  std::vector<Elf64_Sym> table(1);
  for (const ElfImage::Symbol& symbol : symbols) {
    if (symbol.address < address) continue;
    const auto next = std::ranges::upper_bound(symbols, symbol.address, {}, &ElfImage::Symbol::address);
    const std::uint64_t size = (next != symbols.end() ? next->address : end) - symbol.address;
    const bool is_code = symbol.is_code && has_bytes(image, symbol.address - address, size);
    if (is_code) code_bytes = symbol.address + size - address;
    const auto type = static_cast<std::uint8_t>(ELF64_ST_INFO(STB_GLOBAL, is_code ? STT_FUNC : STT_OBJECT));
    table.push_back({add_name(symbol.name), type, 0, kCode, symbol.address, size});
  }
  for (Elf64_Sym& symbol : std::span(table).subspan(1)) {
    if (symbol.st_value - address >= code_bytes) symbol.st_shndx = kData;
  }

  std::string file(sizeof(Elf64_Ehdr), '\0');
  const auto append = [&](std::string_view bytes) {
    file.resize(round_up(file.size(), 8));
    return file.append(bytes).size() - bytes.size();
  };
  std::array<Elf64_Shdr, kFlatSections> sections{};
  // A name, a type, flags, an address, an offset, a size, a link, the first global symbol, an alignment, an entry's
  // size.
  sections[kCode] = {add_name(".text"),
                     SHT_PROGBITS,
                     SHF_ALLOC | SHF_EXECINSTR,
                     address,
                     append(image.substr(0, code_bytes)),
                     code_bytes,
                     0,
                     0,
                     1,
                     0};
  sections[kData] = {add_name(".bss"),
                     SHT_NOBITS,
                     SHF_ALLOC | SHF_WRITE,
                     address + code_bytes,
                     0,
                     end - address - code_bytes,
                     0,
                     0,
                     1,
                     0};
  const std::string_view entries = bytes_in<Elf64_Sym>(table);
  sections[kSymbols] = {add_name(".symtab"), SHT_SYMTAB, 0, 0, append(entries),
                        entries.size(),      kNames,     1, 8, sizeof(Elf64_Sym)};
  const Elf64_Word last_name = add_name(".strtab");
  sections[kNames] = {last_name, SHT_STRTAB, 0, 0, append(names), names.size(), 0, 0, 1, 0};
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_EXEC,
                          .e_machine = EM_RISCV,
                          .e_version = EV_CURRENT,
                          .e_entry = address,
                          .e_phoff = 0,
                          .e_shoff = append(bytes_in<Elf64_Shdr>(sections)),
                          .e_flags = EF_RISCV_RVC,
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_phentsize = 0,
                          .e_phnum = 0,
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = kFlatSections,
                          .e_shstrndx = kNames};
  write_at(file, 0, header);
  return file;
}

}  // namespace weir
