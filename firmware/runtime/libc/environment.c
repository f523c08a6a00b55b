// picolibc's getenv() would take any variable called `environ` for the environment.
#include <stdlib.h>
#include <string.h>

#include "posix.h"

REPLACEABLE char** environ = (char*[]){NULL};
ALSO_FOR_LIBC(environ);

REPLACEABLE char* getenv(const char* name) {
  const size_t length = strlen(name);
  for (char** entry = weir_posix_environ; entry != NULL && *entry != NULL; entry++) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}
