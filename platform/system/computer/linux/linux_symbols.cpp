#include "system/computer/linux/linux_symbols.hpp"

#include "system/computer/linux/flat_elf.hpp"
#include "system/computer/linux/kallsyms.hpp"

namespace weir {

const ElfImage& LinuxSymbols::kernel(std::string_view file) {
  if (const auto known = flat_files_.find(file.data()); known != flat_files_.end()) return known->second;
  constexpr std::uint64_t kUsualAddress = 0xffff'ffff'8000'0000;
  const std::vector<ElfImage::Symbol> symbols = read_kallsyms(file);
  const auto start = std::ranges::find(symbols, "_start", &ElfImage::Symbol::name);
  const std::uint64_t address = start != symbols.end() ? start->address : kUsualAddress;
  return flat_files_.try_emplace(file.data(), "vmlinux", elf_of_flat_image(file, address, symbols)).first->second;
}

const ElfImage& LinuxSymbols::firmware(std::string_view file, std::uint64_t address) {
  if (const auto known = flat_files_.find(file.data()); known != flat_files_.end()) return known->second;
  return flat_files_.try_emplace(file.data(), "OpenSBI", elf_of_flat_image(file, address, {})).first->second;
}

const ProgramPages& LinuxSymbols::programs(const std::vector<std::string_view>& archives, std::string_view vdso) {
  std::vector<const char*> key{vdso.data()};
  for (const std::string_view archive : archives) key.push_back(archive.data());
  const auto [entry, is_new] = programs_.try_emplace(key);
  if (is_new) {
    entry->second.add_file("vdso", vdso);
    for (const std::string_view archive : archives) entry->second.add_archive(archive);
  }
  return entry->second;
}

const ElfImage* LinuxSymbols::module(const std::string& name, std::string linked) {
  for (const auto& known : modules_) {
    if (known->file() == linked) return known.get();
  }
  try {
    return modules_.emplace_back(std::make_unique<ElfImage>(name + ".ko", std::move(linked))).get();
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace weir
