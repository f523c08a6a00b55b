#include "check/functions.hpp"

#include <algorithm>
#include <array>

namespace weir::check {
namespace {

const std::map<std::string_view, Function> kFunctions{
    {"malloc", Function::malloc},
    {"valloc", Function::malloc},
    {"calloc", Function::calloc},
    {"realloc", Function::realloc},
    {"memalign", Function::memalign},
    {"aligned_alloc", Function::memalign},
    {"_mid_memalign", Function::memalign},  // glibc's posix_memalign() calls it
    {"free", Function::free},
    {"malloc_usable_size", Function::usable_size},
    {"mallinfo", Function::other_of_allocator},
    {"mallinfo2", Function::other_of_allocator},
    {"mallopt", Function::other_of_allocator},
    {"malloc_info", Function::other_of_allocator},
    {"malloc_stats", Function::other_of_allocator},
    {"malloc_trim", Function::other_of_allocator},
    {"__malloc_arena_thread_freeres", Function::other_of_allocator},
    {"sbrk", Function::sbrk},
    {"__sbrk", Function::sbrk},
    {"weir_posix_sbrk", Function::sbrk},
    {"memcpy", Function::copy},
    {"__memcpy_generic", Function::copy},
    {"__memcpy_noalignment", Function::copy},
    {"memmove", Function::copy},
    {"memset", Function::fill},
    {"PtlPutRegion", Function::portals_put},
    {"main", Function::main},
};

// Weir's, glibc's and picolibc's each have a second name.
bool has_known_allocator(const ElfImage& image) {
  const auto is_librarys = [&](const std::string& name) {
    const std::optional<std::uint64_t> address = image.symbol(name);
    return !address || std::ranges::any_of(std::array{"weir_libc_", "__libc_", "__malloc_"},
                                           [&](const char* prefix) { return image.symbol(prefix + name) == address; });
  };
  return is_librarys("malloc") && is_librarys("free");
}

}  // namespace

std::map<std::uint64_t, Function> known_functions(const ElfImage& image) {
  const bool follows_heap = has_known_allocator(image);
  std::map<std::uint64_t, Function> found;
  for (const ElfImage::Symbol& symbol : image.symbols()) {
    if (!symbol.is_code) continue;
    // The compiler names its copies of a local function so: _mid_memalign.constprop.0
    const std::string_view name = symbol.name;
    const auto known = kFunctions.find(name.starts_with("_mid_") ? name.substr(0, name.find('.')) : name);
    if (known == kFunctions.end() || (known->second <= Function::sbrk && !follows_heap)) continue;
    // A program may use the name for something else.
    if (name == "sbrk" && (image.symbol("__sbrk") || image.symbol("weir_posix_sbrk"))) continue;
    found[symbol.address] = known->second;
  }
  return found;
}

bool is_small_atomic(std::string_view name) {
  return name.starts_with("swap_part") ||
         (name.starts_with("__atomic_") && (name.ends_with("_1") || name.ends_with("_2")));
}

bool is_string_function(std::string_view name) {
  static const std::array<std::string_view, 34> kNames{
      "bcmp",    "index",   "memccpy", "memchr",  "memcmp",     "memmem",      "mempcpy", "memrchr", "rawmemchr",
      "rindex",  "stpcpy",  "stpncpy", "strcat",  "strchr",     "strchrnul",   "strcmp",  "strcpy",  "strcspn",
      "strlcat", "strlcpy", "strlen",  "strncat", "strncmp",    "strncpy",     "strnlen", "strpbrk", "strrchr",
      "strspn",  "strstr",  "wcslen",  "wmemchr", "strcasecmp", "strncasecmp", "memcpy"};
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.starts_with("wordcopy_") || std::ranges::count(kNames, name.substr(0, name.find_first_of("_."))) != 0;
}

}  // namespace weir::check
