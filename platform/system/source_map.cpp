#include "system/source_map.hpp"

#include <cstring>
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <utility>

#include "system/elf_image.hpp"

namespace weir {
namespace {

template <class T>
const T& value_at(const std::map<std::uint64_t, T>& steps, std::uint64_t address) {
  return std::prev(steps.upper_bound(address))->second;
}

template <class T>
void paint_range(std::map<std::uint64_t, T>& steps, std::uint64_t first, std::uint64_t end, const T& value) {
  if (first >= end) return;
  steps.try_emplace(end, value_at(steps, end));
  steps.erase(steps.lower_bound(first), steps.find(end));
  steps[first] = value;
}

// The run-time is built with paths relative to Weir's tree, and the toolchain's libraries in folders named after it.
bool is_library_source(const std::filesystem::path& folder, const std::string& path) {
  for (const char* own : {"firmware/runtime/", "firmware/kernels/handler/"}) {
    // The assembler keeps whole paths.
    if (path.starts_with(own) || (path.ends_with(".S") && path.find(own) != std::string::npos)) return true;
  }
  const std::string whole = folder / path;
  constexpr std::array kLibraries{"/riscv64-unknown-elf", "/riscv64-linux-gnu/", "/rustlib/src/", "/rustc/",
                                  "/.weir-crate/"};
  return path.find("include/weir/") != std::string::npos || path.find("/linux-headers-") != std::string::npos ||
         std::ranges::any_of(kLibraries, [&](const char* part) { return whole.find(part) != std::string::npos; });
}

// Rust mangles as C++ does, but ends a name with "::h" and 16 digits in place of its parameters.
std::string without_hash(const std::string& name) {
  constexpr std::size_t kHashLength = 19;
  const std::size_t at = name.rfind("::h");
  return at != std::string::npos && at + kHashLength == name.size() ? name.substr(0, at) : name;
}

}  // namespace

std::string plain_name(const std::string& symbol) {
  constexpr std::string_view kInModule = "_MOD_";
  if (const std::size_t at = symbol.find(kInModule); symbol.starts_with("__") && at != std::string::npos)
    return symbol.substr(2, at - 2) + "::" + symbol.substr(at + kInModule.size());
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  if (!demangled) return symbol;
  std::string name = demangled.get();
  // From the end: the parameters, and then the name, up to the space after a template's result.
  std::size_t end = name.rfind(')');
  if (end == std::string::npos) return without_hash(name);
  for (int depth = 1; depth != 0 && end != 0;) depth += name[--end] == ')' ? 1 : name[end] == '(' ? -1 : 0;
  std::size_t start = end;
  for (int depth = 0; start != 0 && (depth != 0 || name[start - 1] != ' '); --start)
    depth += std::strchr(">)}", name[start - 1]) != nullptr   ? 1
             : std::strchr("<({", name[start - 1]) != nullptr ? -1
                                                              : 0;
  return name.find("operator") < end ? name.substr(0, end) : name.substr(start, end - start);
}

// Reads one compilation unit.
class SourceMap::Reader {
 public:
  Reader(SourceMap& map, Dwarf_Die& unit) : map_(map), unit_(unit), folder_(text_of(unit, DW_AT_comp_dir)) {}

  void read() {
    read_lines();
    read_children(unit_, nullptr, 0);
  }

 private:
  static constexpr unsigned kDeepestNesting = 1000;

  static std::string text_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
    return text != nullptr ? text : "";
  }

  const SourceFile* file(const char* path) {
    if (path == nullptr) return nullptr;
    const SourceFile*& known = files_[path];
    if (known != nullptr) return known;
    // With -ffile-prefix-map, a relative path need not be relative to the compiler's folder.
    std::error_code ignored;
    const bool is_there = folder_.is_absolute() && exists(folder_ / path, ignored);
    const std::filesystem::path whole = (is_there ? folder_ / path : path).lexically_normal();
    const SourceFile source{whole.filename(), whole, is_library_source(folder_, path)};
    return known = &map_.files_.try_emplace(whole, source).first->second;
  }

  // The file's number belongs to the unit that has the attribute, which is another after link-time optimisation.
  SourceLine line_of(Dwarf_Die& die, unsigned file_name, unsigned line_name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Word number = 0;
    Dwarf_Die owner;
    Dwarf_Files* files = nullptr;
    if (dwarf_formudata(dwarf_attr_integrate(&die, line_name, &attribute), &number) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(&die, file_name, &attribute), &index) != 0 ||
        dwarf_cu_die(attribute.cu, &owner, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
        dwarf_getsrcfiles(&owner, &files, nullptr) != 0) {
      return {};
    }
    return {file(dwarf_filesrc(files, index, nullptr, nullptr)), static_cast<unsigned>(number)};
  }

  void read_lines() {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&unit_, &rows, &count) != 0) return;
    for (std::size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      Dwarf_Addr address = 0;
      Dwarf_Addr end = 0;
      int number = 0;
      bool ends_sequence = false;
      bool is_statement = false;
      dwarf_lineaddr(row, &address);
      dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
      dwarf_lineno(row, &number);
      dwarf_lineendsequence(row, &ends_sequence);
      dwarf_linebeginstatement(row, &is_statement);
      const SourceLine line{file(dwarf_linesrc(row, nullptr, nullptr)), static_cast<unsigned>(number)};
      if (ends_sequence || number <= 0 || line.file == nullptr) continue;
      // A row at the very end of its sequence is sorted after that end, and describes no code of this unit.
      const bool is_linked = map_.image_.is_code(address);
      if (is_linked && dwarf_haspc(&unit_, address) == 0) continue;
      if (is_statement) map_.statements_.push_back({address, line});
      if (is_linked) paint_range(map_.lines_, address, end, line);
    }
  }

  void read_children(Dwarf_Die& parent, const Instance* outer, unsigned depth) {
    Dwarf_Die die;
    if (depth == kDeepestNesting || dwarf_child(&parent, &die) != 0) return;
    do {
      const int tag = dwarf_tag(&die);
      constexpr std::array kScopes{DW_TAG_lexical_block, DW_TAG_namespace, DW_TAG_module, DW_TAG_structure_type,
                                   DW_TAG_class_type};
      if (std::ranges::count(kScopes, tag) != 0) read_children(die, outer, depth + 1);
      if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
      // One that has no code of its own may hold a lambda, or a contained procedure, that has.
      const bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) != 0 || dwarf_hasattr(&die, DW_AT_ranges) != 0;
      read_children(die, has_code ? &read_instance(die, tag == DW_TAG_subprogram ? nullptr : outer) : nullptr,
                    depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
  }

  static std::string name_of(Dwarf_Die& die) {
    const std::string symbol = text_of(die, DW_AT_linkage_name);
    const std::string plain = plain_name(symbol);
    return plain != symbol ? plain : text_of(die, DW_AT_name);
  }

  const Instance& read_instance(Dwarf_Die& die, const Instance* outer) {
    Instance& instance =
        map_.instances_.emplace_back(Instance{name_of(die), line_of(die, DW_AT_decl_file, DW_AT_decl_line),
                                              std::nullopt, outer, line_of(die, DW_AT_call_file, DW_AT_call_line)});
    Dwarf_Addr base = 0;
    Dwarf_Addr first = 0;
    Dwarf_Addr end = 0;
    if (dwarf_entrypc(&die, &first) == 0 && map_.image_.is_code(first)) instance.entry = first;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &first, &end)) > 0;) {
      if (!map_.image_.is_code(first)) continue;
      if (!instance.entry) instance.entry = first;
      paint_range<const Instance*>(map_.innermost_, first, end, &instance);
    }
    return instance;
  }

  SourceMap& map_;
  Dwarf_Die& unit_;
  std::filesystem::path folder_;
  std::map<const char*, const SourceFile*> files_;  // by libdw's own copy of the path
};

SourceMap::SourceMap(const ElfImage& image)
    : image_(image),
      bytes_(image.file()),
      elf_(elf_memory(bytes_.data(), bytes_.size()), elf_end),
      dwarf_(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end) {
  Dwarf_Die unit;
  std::uint8_t type = 0;
  for (Dwarf_CU* at = nullptr; dwarf_get_units(dwarf(), at, &at, nullptr, &type, &unit, nullptr) == 0;) {
    if (type == DW_UT_compile) Reader(*this, unit).read();
  }
}

SourceLine SourceMap::line_at(std::uint64_t address) const { return value_at(lines_, address); }

const SourceMap::Instance* SourceMap::instance_at(std::uint64_t address) const { return value_at(innermost_, address); }

std::vector<SourceFrame> SourceMap::frames_at(std::uint64_t address) const {
  std::vector<SourceFrame> frames;
  SourceLine line = line_at(address);
  for (const Instance* instance = instance_at(address); instance != nullptr; instance = instance->inlined_in) {
    frames.push_back({instance->function, std::exchange(line, instance->called_at)});
  }
  if (!frames.empty() && !frames.back().function.empty()) return frames;
  const ElfImage::Symbol* symbol = image_.function_at(address);
  return symbol == nullptr ? std::vector<SourceFrame>()
                           : std::vector<SourceFrame>{{plain_name(symbol->name), line_at(address)}};
}

}  // namespace weir
