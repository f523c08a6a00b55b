// The node's `settings`, which the loader writes into each image that has this file.
#include <string.h>

#include <weir/handler.h>

// Each ends with a zero, and an empty one follows the last.
__attribute__((section(".data.weir_settings"))) char weir_settings[1024];

const char* weir_setting(const char* name, const char* otherwise) {
  const size_t length = strlen(name);
  for (const char* entry = weir_settings; *entry != '\0'; entry += strlen(entry) + 1) {
    if (strncmp(entry, name, length) == 0 && entry[length] == '=') otherwise = entry + length + 1;
  }
  return otherwise;
}
