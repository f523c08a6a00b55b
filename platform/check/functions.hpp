#pragma once

#include <map>

#include "system/elf_image.hpp"

namespace weir::check {

// What a function of a library does, where the checkers follow its calls and not its instructions.
enum class Function {
  malloc,
  calloc,
  realloc,
  memalign,
  free,
  usable_size,
  other_of_allocator,
  sbrk,
  copy,
  fill,
  portals_put,
  main,
};

// By their linked addresses. An allocator that the program brings along is left out, since its layout is not known.
std::map<std::uint64_t, Function> known_functions(const ElfImage& image);

// Whether it is a function on strings or bytes, of the kind that may read a whole word for the sake of its first byte.
bool is_string_function(std::string_view name);
// Whether it is an atomic operation on one or two bytes, which works on their whole word.
bool is_small_atomic(std::string_view name);

}  // namespace weir::check
