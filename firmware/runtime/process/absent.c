// A process has no shared libraries, and RISC-V no floating-point traps. libgomp and libgfortran have code that asks
// for them, and glibc's forms of these functions would warn at every link.
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
void* __wrap_dlopen(const char* name, int flags) { return (void)name, (void)flags, NULL; }
const char* __wrap_dlerror(void) { return "a static program cannot load shared libraries"; }
int __wrap_feenableexcept(int exceptions) { return exceptions == 0 ? 0 : -1; }
int __wrap_fedisableexcept(int exceptions) { return (void)exceptions, 0; }
int __wrap_fegetexcept(void) { return 0; }
// NOLINTEND(bugprone-reserved-identifier)
