#include "system/computer/linux/loaded_module.hpp"

#include <algorithm>
#include <utility>

#include "base/rounding.hpp"
#include "iss/types.hpp"
#include "system/computer/linux/raw_bytes.hpp"

namespace weir {
namespace {

// Older C libraries lack their names.
constexpr unsigned kSetUleb128 = 60;
constexpr unsigned kSubtractUleb128 = 61;

bool takes_memory(const Elf64_Shdr& section) { return (section.sh_flags & SHF_ALLOC) != 0; }

// In as many bytes as the number there has.
void replace_uleb128(std::string& file, std::uint64_t at, std::uint64_t value) {
  for (bool goes_on = true; goes_on && at < file.size(); ++at, value >>= 7) {
    goes_on = (file[at] & 0x80) != 0;
    file[at] = static_cast<char>((file[at] & 0x80) | (value & 0x7f));
  }
}

}  // namespace

std::optional<LoadedModule> LoadedModule::read(const Reader& memory, std::uint64_t file_address) {
  LoadedModule module;
  const Elf64_Ehdr& header = module.header_ = read_at<Elf64_Ehdr>(memory(file_address, sizeof(Elf64_Ehdr)), 0);
  const std::string headers = memory(file_address + header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  std::uint64_t bytes = header.e_shoff + headers.size();
  for (std::size_t at = 0; at < headers.size(); at += sizeof(Elf64_Shdr)) {
    const Elf64_Shdr& section = module.sections_.emplace_back(read_at<Elf64_Shdr>(headers, at));
    if (section.sh_type != SHT_NOBITS) bytes = std::max(bytes, section.sh_offset + section.sh_size);
  }
  module.file_ = memory(file_address, bytes);
  if (!module.file_.starts_with(ELFMAG) || header.e_shstrndx >= module.sections_.size()) return {};

  for (const Elf64_Shdr& section : module.sections_) {
    // The kernel has added the sections' addresses to the symbols, in a copy of their table.
    const std::string table = section.sh_type == SHT_SYMTAB ? memory(section.sh_addr, section.sh_size) : "";
    for (std::size_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
      Elf64_Sym& symbol = module.symbols_.emplace_back(read_at<Elf64_Sym>(table, at));
      if (symbol.st_shndx < module.sections_.size()) symbol.st_value -= module.sections_[symbol.st_shndx].sh_addr;
    }
    if (module.name_of(section) != ".modinfo") continue;
    const std::string facts = '\0' + module.file_.substr(std::min(section.sh_offset, bytes), section.sh_size);
    constexpr std::string_view kName("\0name=", 6);
    if (const std::size_t at = facts.find(kName); at != std::string::npos)
      module.name_ = text_at(facts, at + kName.size());
  }
  // The kernel keeps notes of its own in the headers.
  for (Elf64_Shdr& section : module.sections_) {
    const bool is_table = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB;
    section.sh_flags &= is_table ? 0 : SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_COMPRESSED;
    section.sh_entsize = section.sh_type == SHT_SYMTAB ? sizeof(Elf64_Sym) : 0;
    if (!takes_memory(section)) section.sh_addr = 0;
  }
  return module;
}

std::string_view LoadedModule::name_of(const Elf64_Shdr& section) const {
  return text_at(file_, sections_[header_.e_shstrndx].sh_offset + section.sh_name);
}

bool LoadedModule::give_way_to(const LoadedModule& later) {
  const auto range_of = [](const Elf64_Shdr& section) {
    return takes_memory(section) ? iss::AddressRange::of(section.sh_addr, section.sh_size) : iss::AddressRange();
  };
  bool has_changed = is_gone_ = name_ == later.name_;
  for (Elf64_Shdr& section : sections_) {
    const auto covers = [&](const Elf64_Shdr& other) { return range_of(other).overlaps(range_of(section)); };
    if (std::ranges::none_of(later.sections_, covers)) continue;
    has_changed = true;
    is_gone_ |= !name_of(section).starts_with(".init");
    section.sh_addr ^= std::uint64_t{1} << 62;  // No page table can map that.
  }
  return has_changed;
}

std::string LoadedModule::link() const {
  std::string file = file_;
  std::vector<Elf64_Sym> symbols = symbols_;
  for (Elf64_Sym& symbol : symbols) {
    if (symbol.st_shndx < sections_.size()) symbol.st_value += sections_[symbol.st_shndx].sh_addr;
  }
  const Starts starts = starts_of_functions();
  for (std::size_t index = 0; index < sections_.size(); ++index) {
    Elf64_Shdr section = sections_[index];
    for (std::size_t at = 0; section.sh_type == SHT_SYMTAB && at < symbols.size(); ++at)
      write_at(file, section.sh_offset + at * sizeof(Elf64_Sym), symbols[at]);
    if (section.sh_type == SHT_RELA) relocate(file, std::exchange(section, {}), symbols, starts);
    write_at(file, header_.e_shoff + index * sizeof section, section);
  }
  make_executable(file);
  return file;
}

// Each section becomes a segment.
void LoadedModule::make_executable(std::string& file) const {
  std::vector<Elf64_Phdr> segments;
  for (const Elf64_Shdr& section : sections_) {
    if (!takes_memory(section) || section.sh_size == 0) continue;
    const std::uint64_t stored = section.sh_type == SHT_NOBITS ? 0 : section.sh_size;
    segments.push_back(
        {PT_LOAD, PF_R, section.sh_offset, section.sh_addr, section.sh_addr, stored, section.sh_size, 1});
  }
  std::ranges::sort(segments, {}, &Elf64_Phdr::p_vaddr);
  file.resize(round_up(file.size(), alignof(Elf64_Phdr)));
  Elf64_Ehdr header = header_;
  header.e_type = ET_EXEC;
  header.e_phoff = file.size();
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_phnum = segments.size();
  write_at(file, 0, header);
  file.append(reinterpret_cast<const char*>(segments.data()), segments.size() * sizeof(Elf64_Phdr));
}

// Each function starts with room for ftrace, which GCC leaves out of its debug information. GDB would then stop there
// twice, and step over calls.
LoadedModule::Starts LoadedModule::starts_of_functions() const {
  constexpr std::uint16_t kShortNop = 0x01;
  constexpr std::uint32_t kNop = 0x13;
  Starts starts;
  for (const Elf64_Sym& symbol : symbols_) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= sections_.size()) continue;
    const Elf64_Shdr& section = sections_[symbol.st_shndx];
    std::uint64_t body = symbol.st_value;
    while (read_at<std::uint16_t>(file_, section.sh_offset + body) == kShortNop) body += sizeof kShortNop;
    while (read_at<std::uint32_t>(file_, section.sh_offset + body) == kNop) body += sizeof kNop;
    starts[section.sh_addr + body] = section.sh_addr + symbol.st_value;
  }
  return starts;
}

// Only the kinds of relocation that debug information has.
void LoadedModule::relocate(std::string& file, const Elf64_Shdr& relocations, const std::vector<Elf64_Sym>& symbols,
                            const Starts& starts) const {
  if (relocations.sh_info >= sections_.size() || takes_memory(sections_[relocations.sh_info])) return;
  // Not all of its distances have relocations, so its functions must start where they did.
  const bool describes_frames = name_of(sections_[relocations.sh_info]) == ".debug_frame";
  std::uint64_t previous = 0;
  for (std::uint64_t at = 0; at < std::min(relocations.sh_size, file.size()); at += sizeof(Elf64_Rela)) {
    const auto relocation = read_at<Elf64_Rela>(file_, relocations.sh_offset + at);
    if (ELF64_R_SYM(relocation.r_info) >= symbols.size()) continue;
    std::uint64_t value = symbols[ELF64_R_SYM(relocation.r_info)].st_value + relocation.r_addend;
    if (const auto start = starts.find(value); start != starts.end() && !describes_frames) value = start->second;
    const std::uint64_t place = sections_[relocations.sh_info].sh_offset + relocation.r_offset;
    const auto old = read_at<std::uint64_t>(file, place);
    const auto store = [&](unsigned bits, std::uint64_t result) {
      const std::uint64_t mask = UINT64_MAX >> (64 - bits);
      write_at(file, place, (old & ~mask) | (result & mask));
    };
    const unsigned type = ELF64_R_TYPE(relocation.r_info);
    if (type == R_RISCV_32 || type == R_RISCV_64) store(32 << (type - R_RISCV_32), value);
    if (type >= R_RISCV_ADD8 && type <= R_RISCV_ADD64) store(8 << (type - R_RISCV_ADD8), old + value);
    if (type >= R_RISCV_SUB8 && type <= R_RISCV_SUB64) store(8 << (type - R_RISCV_SUB8), old - value);
    if (type >= R_RISCV_SET8 && type <= R_RISCV_SET32) store(8 << (type - R_RISCV_SET8), value);
    if (type == R_RISCV_SET6 || type == R_RISCV_SUB6) store(6, type == R_RISCV_SET6 ? value : old - value);
    // It comes just after the one that sets.
    if (type == kSubtractUleb128) replace_uleb128(file, place, previous - value);
    if (type == kSetUleb128) previous = value;
  }
}

}  // namespace weir
