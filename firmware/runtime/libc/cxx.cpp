// What C++ needs at run time when it has neither exceptions nor RTTI. Whatever would throw aborts.
#include <bits/functexcept.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <malloc.h>
#include <new>

#include "glue.h"

namespace {

[[noreturn]] void give_up(const char* cause, const char* place = "") {
  for (const char* text : {cause, *place != '\0' ? " in " : "", place, "\n"}) std::fputs(text, stderr);
  std::abort();
}

void* or_give_up(void* memory) {
  if (memory == nullptr) std::__throw_bad_alloc();
  return memory;
}

// The guard of a function's static variable. Compiled code tests its first byte before it calls.
enum Guard : uint32_t { kUntouched = 0, kConstructed = 1, kUnderConstruction = 1 << 8 };

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the ABI and libstdc++ chose these names.
extern "C" {

// A constructor that loses its CPU gets it back, since those that spin use up their slices.
REPLACEABLE int __cxa_guard_acquire(uint32_t* guard) {
#ifdef __riscv_atomic
  for (;;) {
    uint32_t seen = kUntouched;
    if (__atomic_compare_exchange_n(guard, &seen, kUnderConstruction, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
      return 1;
    if (seen == kConstructed) return 0;
    while (__atomic_load_n(guard, __ATOMIC_RELAXED) == kUnderConstruction) continue;
  }
#else
  return *guard != kConstructed;
#endif
}

REPLACEABLE void __cxa_guard_release(uint32_t* guard) { __atomic_store_n(guard, kConstructed, __ATOMIC_RELEASE); }

REPLACEABLE void __cxa_pure_virtual() { give_up("a pure virtual function was called"); }
REPLACEABLE void __cxa_deleted_virtual() { give_up("a deleted virtual function was called"); }
REPLACEABLE void __cxa_throw_bad_array_new_length() { std::__throw_bad_array_new_length(); }
}

namespace std {

REPLACEABLE extern const nothrow_t nothrow{};

// make_shared() compares addresses first, and without RTTI nothing else can match.
class type_info;
struct _Sp_make_shared_tag {
  static bool _S_eq(const type_info& type) noexcept;
};
REPLACEABLE bool _Sp_make_shared_tag::_S_eq(const type_info& /*type*/) noexcept { return false; }

REPLACEABLE void terminate() noexcept { give_up("std::terminate was called"); }
REPLACEABLE void __throw_bad_alloc() { give_up("std::bad_alloc: the heap is full"); }
REPLACEABLE void __throw_bad_array_new_length() { give_up("std::bad_array_new_length"); }
REPLACEABLE void __throw_bad_function_call() { give_up("std::bad_function_call"); }
REPLACEABLE void __throw_logic_error(const char* place) { give_up("std::logic_error", place); }
REPLACEABLE void __throw_invalid_argument(const char* place) { give_up("std::invalid_argument", place); }
REPLACEABLE void __throw_length_error(const char* place) { give_up("std::length_error", place); }
REPLACEABLE void __throw_overflow_error(const char* place) { give_up("std::overflow_error", place); }
REPLACEABLE void __throw_out_of_range(const char* place) { give_up("std::out_of_range", place); }
// Filling in the numbers would bring printf into every image that calls at().
REPLACEABLE void __throw_out_of_range_fmt(const char* /*format*/, ...) { give_up("std::out_of_range"); }
REPLACEABLE void __glibcxx_assert_fail(const char*, int, const char* function, const char* condition) noexcept {
  give_up(condition != nullptr ? condition : "an assertion failed", function != nullptr ? function : "");
}

}  // namespace std
// NOLINTEND(bugprone-reserved-identifier)

using std::align_val_t, std::nothrow_t, std::size_t;

// The other forms call the first two of each, so that a program need replace only those.
REPLACEABLE void* operator new(size_t bytes) { return or_give_up(std::malloc(bytes)); }
REPLACEABLE void* operator new(size_t bytes, align_val_t to) { return or_give_up(memalign(size_t(to), bytes)); }
REPLACEABLE void* operator new[](size_t bytes) { return operator new(bytes); }
REPLACEABLE void* operator new[](size_t bytes, align_val_t to) { return operator new(bytes, to); }

REPLACEABLE void operator delete(void* memory) noexcept { std::free(memory); }
REPLACEABLE void operator delete(void* memory, align_val_t) noexcept { std::free(memory); }
REPLACEABLE void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
REPLACEABLE void operator delete(void* memory, size_t, align_val_t to) noexcept { operator delete(memory, to); }
REPLACEABLE void operator delete[](void* memory) noexcept { operator delete(memory); }
REPLACEABLE void operator delete[](void* memory, align_val_t to) noexcept { operator delete(memory, to); }
REPLACEABLE void operator delete[](void* memory, size_t) noexcept { operator delete[](memory); }
REPLACEABLE void operator delete[](void* memory, size_t, align_val_t to) noexcept { operator delete[](memory, to); }

// With no exception to catch, these cannot go through the forms above.
REPLACEABLE void* operator new(size_t bytes, const nothrow_t&) noexcept { return std::malloc(bytes); }
REPLACEABLE void* operator new[](size_t bytes, const nothrow_t&) noexcept { return std::malloc(bytes); }
REPLACEABLE void* operator new(size_t bytes, align_val_t to, const nothrow_t&) noexcept {
  return memalign(size_t(to), bytes);
}
REPLACEABLE void* operator new[](size_t bytes, align_val_t to, const nothrow_t&) noexcept {
  return memalign(size_t(to), bytes);
}
REPLACEABLE void operator delete(void* memory, const nothrow_t&) noexcept { std::free(memory); }
