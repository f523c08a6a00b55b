#include "system/elf_image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fmt/format.h>
#include <gelf.h>

#include <weir/abi/boot.h>

#include "config/paths.hpp"
#include "config/sha256.hpp"
#include "cpu/cpu.hpp"
#include "memory/ram.hpp"

namespace weir {
namespace {

const char* image_kind_name(std::uint32_t kind) {
  if (kind == WEIR_IMAGE_HOST) return "a host program";
  if (kind == WEIR_IMAGE_HANDLER) return "a handler image";
  if (kind == WEIR_IMAGE_NIC_FIRMWARE) return "firmware for a NIC's protocol CPU";
  if (kind == WEIR_IMAGE_SEASTAR_FIRMWARE) return "SeaStar firmware";
  if (kind == WEIR_IMAGE_LIGHTWEIGHT_KERNEL) return "a kernel for a SeaStar node's host";
  if (kind == WEIR_IMAGE_ADAPTER_KERNEL) return "a kernel for a host with a channel adapter";
  if (kind == WEIR_IMAGE_PROCESS) return "a static Linux program, such as one from `weir mpicc`";
  if (kind == WEIR_IMAGE_BARE) return "a bare program for `weir exec`";
  return kind == WEIR_IMAGE_FIRMWARE ? "a kernel for the cores that run handlers" : "an image of an unknown kind";
}

}  // namespace

class ElfImage::Reader {
 public:
  explicit Reader(ElfImage& image) : image_(image) {}

  void read() {
    std::string& file = image_.file_;
    if (!file.starts_with(ELFMAG)) throw image_.error(file.empty() ? "is empty" : "is not an ELF file");
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(file.data(), file.size()));
    GElf_Ehdr header;
    if (!elf_ || gelf_getehdr(elf_.get(), &header) == nullptr)
      throw image_.error("is truncated or damaged: it has no whole ELF header");
    if (header.e_machine != EM_RISCV || header.e_ident[EI_DATA] != ELFDATA2LSB) {
      throw image_.error(fmt::format("is for another processor ({}), not RISC-V", machine_name(header.e_machine)));
    }
    if (header.e_type != ET_EXEC && image_.is_on_disk_)
      throw image_.error("is not a statically linked executable; link it with -static");
    image_.entry_ = header.e_entry;
    need(header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize);
    need(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
    image_.head_ = ElfHead(elf_.get());
    image_.program_headers_.count = header.e_phnum;
    for (int i = 0; i < header.e_phnum; ++i) read_segment(i, header.e_phoff);
    if (image_.segments_.empty() && image_.is_on_disk_) throw image_.error("has nothing to load");
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) read_section(section);
  }

 private:
  static std::string machine_name(unsigned machine) {
    if (machine == EM_X86_64) return "x86-64";
    if (machine == EM_AARCH64 || machine == EM_ARM) return "Arm";
    return fmt::format("ELF machine {}", machine);
  }

  void need(std::uint64_t offset, std::uint64_t bytes) const {
    const std::uint64_t size = image_.file_.size();
    if (bytes != 0 && (offset > size || bytes > size - offset)) {
      throw image_.error(
          fmt::format("is truncated: it has {} bytes, but refers to {} at offset {}", size, bytes, offset));
    }
  }

  void read_segment(int index, std::uint64_t headers_offset) {
    GElf_Phdr segment;
    if (gelf_getphdr(elf_.get(), index, &segment) == nullptr) throw image_.error("has a damaged program header");
    if (segment.p_type == PT_INTERP && image_.is_on_disk_)
      throw image_.error("is dynamically linked; link it with -static");
    if (segment.p_type == PT_GNU_STACK) image_.runs_code_on_stack_ = (segment.p_flags & PF_X) != 0;
    if ((segment.p_type != PT_LOAD && segment.p_type != PT_TLS) || segment.p_memsz == 0) return;
    need(segment.p_offset, segment.p_filesz);
    if (segment.p_filesz > segment.p_memsz) throw image_.error("has a segment with more bytes than room");
    const auto* file = reinterpret_cast<const std::uint8_t*>(image_.file_.data());
    const std::span bytes(file + (segment.p_filesz == 0 ? 0 : segment.p_offset), segment.p_filesz);
    if (segment.p_type == PT_LOAD) {
      image_.segments_.push_back({segment.p_paddr, segment.p_memsz, bytes, segment.p_vaddr, segment.p_flags});
      if (headers_offset - segment.p_offset < segment.p_filesz)
        image_.program_headers_.address = segment.p_vaddr + headers_offset - segment.p_offset;
      return;
    }
    if (std::max(segment.p_memsz, segment.p_align) > INT32_MAX) throw image_.error("has too much thread-local data");
    image_.thread_locals_ = {segment.p_memsz, std::bit_ceil(segment.p_align), bytes};
  }

  void read_section(Elf_Scn* section) {
    const GElf_Shdr header = header_of(section);
    if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR) != 0 && header.sh_size != 0) {
      need(header.sh_offset, header.sh_size);
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(image_.file_.data());
      image_.code_.push_back({header.sh_addr, header.sh_size, {bytes + header.sh_offset, header.sh_size}});
    }
    if (header.sh_type == SHT_SYMTAB) read_symbols(elf_getdata(section, nullptr), header);
    if (header.sh_type == SHT_RELA && (header_of(elf_getscn(elf_.get(), header.sh_info)).sh_flags & SHF_ALLOC) != 0) {
      read_relocations(elf_getdata(section, nullptr), elf_getdata(elf_getscn(elf_.get(), header.sh_link), nullptr));
    }
  }

  static GElf_Shdr header_of(Elf_Scn* section) {
    GElf_Shdr header{};
    return gelf_getshdr(section, &header) != nullptr ? header : GElf_Shdr{};
  }

  void read_symbols(Elf_Data* data, const GElf_Shdr& table) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf_.get(), table.sh_link, symbol.st_name);
      // Names that start with $ or .L are the assembler's.
      if (name == nullptr || *name == '\0' || *name == '$' || *name == '.' || symbol.st_shndx == SHN_UNDEF) continue;
      const int type = GELF_ST_TYPE(symbol.st_info);
      const bool in_code = (header_of(elf_getscn(elf_.get(), symbol.st_shndx)).sh_flags & SHF_EXECINSTR) != 0;
      image_.symbols_.push_back(
          {name, symbol.st_value, symbol.st_size, type == STT_FUNC || (type == STT_NOTYPE && in_code)});
    }
  }

  void read_relocations(Elf_Data* data, Elf_Data* symbols) {
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(data, i, &relocation) != nullptr; ++i) {
      if (gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) == nullptr) continue;
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS) continue;
      image_.relocations_.push_back({relocation.r_offset, static_cast<std::uint32_t>(GELF_R_TYPE(relocation.r_info))});
    }
  }

  ElfImage& image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

ElfImage::ElfImage(const Value& path)
    : path_(resolve(path)), where_(path.where), file_(read_whole_file(path_, 512 << 20, where_)) {
  Reader(*this).read();
}

ElfImage::ElfImage(std::string name, std::string file)
    : path_(std::move(name)), file_(std::move(file)), is_on_disk_(false) {
  Reader(*this).read();
}

std::string ElfImage::sha256() const { return sha256_of(file_); }

std::optional<std::uint64_t> ElfImage::symbol(std::string_view name) const {
  const auto found = std::find_if(symbols_.rbegin(), symbols_.rend(), [&](const Symbol& s) { return s.name == name; });
  return found == symbols_.rend() ? std::nullopt : std::optional(found->address);
}

std::optional<std::uint64_t> ElfImage::load_address_of(std::uint64_t linked) const {
  for (const Segment& segment : segments_) {
    if (linked - segment.linked_at < segment.size) return linked - segment.linked_at + segment.address;
  }
  return {};
}

std::optional<std::uint64_t> ElfImage::link_address_of(std::uint64_t loaded) const {
  for (const Segment& segment : segments_) {
    if (loaded - segment.address < segment.size) return loaded - segment.address + segment.linked_at;
  }
  return {};
}

// A function with a size wins. Assembly labels have none, and reach up to the next symbol in their section.
const ElfImage::Symbol* ElfImage::function_at(std::uint64_t address) const {
  if (functions_.empty()) {
    for (const Symbol& symbol : symbols_) {
      if (symbol.is_code) functions_.push_back(&symbol);
    }
    // Of several names for one function, the one that programs call is the shortest, and comes last.
    std::ranges::stable_sort(
        functions_, {}, [](const Symbol* symbol) { return std::pair(symbol->address, -std::ssize(symbol->name)); });
  }
  const auto before = std::make_reverse_iterator(std::ranges::upper_bound(functions_, address, {}, &Symbol::address));
  const auto sized = std::find_if(before, functions_.rend(), [](const Symbol* symbol) { return symbol->size != 0; });
  if (sized != functions_.rend() && address - (*sized)->address < (*sized)->size) return *sized;
  const Symbol* nearest = before != functions_.rend() ? *before : nullptr;
  const bool reaches =
      nearest != nullptr && nearest->size == 0 && address - nearest->address < code_from(nearest->address).size();
  return reaches ? nearest : nullptr;
}

std::span<const std::uint8_t> ElfImage::code_from(std::uint64_t address) const {
  for (const Segment& section : code_) {
    if (address - section.address < section.size) return section.bytes.subspan(address - section.address);
  }
  return {};
}

const SourceMap& ElfImage::source() const {
  if (!source_) source_ = std::make_unique<SourceMap>(*this);
  return *source_;
}

std::span<const std::uint8_t> ElfImage::bytes_at(std::uint64_t address, std::uint64_t count) const {
  for (const Segment& segment : segments_) {
    const std::uint64_t offset = address - segment.address;
    if (offset <= segment.bytes.size() && count <= segment.bytes.size() - offset)
      return segment.bytes.subspan(offset, count);
  }
  return {};
}

std::optional<weir_image_stamp> ElfImage::stamp() const {
  if (head_.stamp) return head_.stamp;
  weir_image_stamp stamp{};
  const std::span<const std::uint8_t> bytes = bytes_at(symbol("weir_image_stamp").value_or(UINT64_MAX), sizeof stamp);
  if (bytes.empty()) return {};
  std::memcpy(&stamp, bytes.data(), sizeof stamp);
  return stamp;
}

void ElfImage::check_stamp(std::uint32_t kind) const {
  const std::optional<weir_image_stamp> found = stamp();
  if (!found && head_.names_linux) throw error(fmt::format("is a Linux program, not {}", image_kind_name(kind)));
  if (!found) {
    throw error(fmt::format("is not {}: it was not linked with Weir's run-time, or its symbols were stripped",
                            image_kind_name(kind)));
  }
  const weir_image_stamp stamp = *found;
  if (stamp.abi_version != WEIR_ABI_VERSION) {
    throw error(fmt::format("was built for ABI version {}, but this Weir has version {}; rebuild it from its sources",
                            stamp.abi_version, WEIR_ABI_VERSION));
  }
  if (stamp.kind != kind) throw error(fmt::format("is {}, not {}", image_kind_name(stamp.kind), image_kind_name(kind)));
}

void ElfImage::check_runs_on(const Cpu& cpu) const {
  if (cpu.isa().xlen() == xlen()) return;
  const Setting* isa = cpu.config().find("isa").user;
  std::string cause = fmt::format("is RV{} code, but {} is RV{}", xlen(), cpu.path(), cpu.isa().xlen());
  if (const std::uint32_t kind = stamp().value_or(weir_image_stamp{}).kind;
      kind == WEIR_IMAGE_HANDLER || kind == WEIR_IMAGE_FIRMWARE) {
    cause += fmt::format("; rebuild it with `weir cc --target {} -march=rv{}imac`",
                         kind == WEIR_IMAGE_HANDLER ? "handler" : "firmware", cpu.isa().xlen());
  }
  throw error(cause, isa != nullptr ? isa->where : "");
}

void ElfImage::load(Ram& ram, std::uint64_t ram_base, std::uint64_t usable_bytes, bool shares_code) const {
  for (Segment segment : segments_) {
    // Without a link script, the linker puts the ELF headers in a page of their own just below the code.
    const std::uint64_t below = segment.address < ram_base ? ram_base - segment.address : 0;
    if (below <= segment.bytes.size() && static_cast<const void*>(segment.bytes.data()) == file_.data() &&
        entry_ >= ram_base) {
      segment = {segment.address + below, segment.size - below, segment.bytes.subspan(below)};
    }
    const std::uint64_t offset = segment.address - ram_base;
    if (segment.address < ram_base || offset > usable_bytes || segment.size > usable_bytes - offset) {
      throw error(fmt::format("does not fit: it needs {} bytes at {:#x}, but {} has {} bytes for it at {:#x}",
                              segment.size, segment.address, ram.path(), usable_bytes, ram_base),
                  ram.size_param().where());
    }
    const std::size_t code = shares_code ? std::min(code_from(segment.linked_at).size(), segment.bytes.size()) : 0;
    const std::size_t shared = code - code % iss::kPageBytes;
    ram.load_shared(offset, segment.bytes.first(shared));
    ram.load(offset + shared, segment.bytes.subspan(shared));
  }
}

InputError ElfImage::error(const std::string& cause, const std::string& culprit) const {
  return {culprit.empty() ? where_ : culprit, fmt::format("'{}' {}", path_.string(), cause)};
}

}  // namespace weir
