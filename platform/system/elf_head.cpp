#include "system/elf_head.hpp"

#include <cstring>
#include <fcntl.h>
#include <gelf.h>

#include <weir/abi/job.h>

#include "config/descriptor.hpp"
#include "config/paths.hpp"

namespace weir {

ElfHead::ElfHead(Elf* elf) : xlen(gelf_getclass(elf) == ELFCLASS32 ? 32 : 64) {
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    lies_as_for_linux |= segment.p_type == PT_LOAD && segment.p_offset == 0 && segment.p_paddr == WEIR_LOWEST_ADDRESS;
    Elf_Data* notes = segment.p_type == PT_NOTE ? elf_getdata_rawchunk(elf, static_cast<std::int64_t>(segment.p_offset),
                                                                       segment.p_filesz, ELF_T_NHDR)
                                                : nullptr;
    GElf_Nhdr note;
    for (std::size_t at = 0, owner_at = 0, contents_at = 0;
         notes != nullptr && (at = gelf_getnote(notes, at, &note, &owner_at, &contents_at)) != 0;) {
      const char* bytes = static_cast<const char*>(notes->d_buf);
      const std::string_view owner(bytes + owner_at, strnlen(bytes + owner_at, note.n_namesz));
      names_linux |= owner == ELF_NOTE_GNU && note.n_type == NT_GNU_ABI_TAG;
      if (owner == WEIR_NOTE_OWNER && note.n_descsz == sizeof *stamp)
        std::memcpy(&stamp.emplace(), bytes + contents_at, sizeof *stamp);
    }
  }
}

ElfHead::ElfHead(const Value& path) {
  std::error_code ignored;
  if (path.text.empty() || !is_regular_file(resolve(path), ignored)) return;
  const Descriptor file(open(resolve(path).c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(*file, ELF_C_READ, nullptr), elf_end);
  if (elf) *this = ElfHead(elf.get());
}

}  // namespace weir
