// Debian has no libstdc++ for bare RISC-V, so guests use the headers of the one for Linux. The files in this folder
// take back what those assume of glibc and of a compiled library.
#pragma once
#pragma GCC system_header

#include_next <bits/c++config.h>

// Programs instantiate the templates that the library would have.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

// No threads and no futexes, but several CPUs.
#undef _GLIBCXX_HAS_GTHREADS
#undef _GLIBCXX_HAVE_LINUX_FUTEX
#undef _GLIBCXX_HAVE_POSIX_SEMAPHORE
#undef _GLIBCXX_HAVE_ATOMIC_LOCK_POLICY
#define _GLIBCXX_HAVE_ATOMIC_LOCK_POLICY 1
#undef _GLIBCXX_ATOMIC_BUILTINS
#define _GLIBCXX_ATOMIC_BUILTINS 1

// What picolibc lacks.
#undef _GLIBCXX_USE_WCHAR_T
#undef _GLIBCXX_HAVE_UCHAR_H
#undef _GLIBCXX_HAVE_TIMESPEC_GET
#undef _GLIBCXX_HAVE_AT_QUICK_EXIT
#undef _GLIBCXX_HAVE_QUICK_EXIT
