#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace weir {

struct Plugin {
  std::filesystem::path path;  // absolute
  std::string sha256;
};

// Adds a shared library's models to the registry, unless one with the same content is loaded. Throws an InputError;
// none of the file's code runs unless it was built for this Weir.
void load_plugin(const Value& path);

// In the order of loading.
const std::vector<Plugin>& loaded_plugins();

}  // namespace weir
