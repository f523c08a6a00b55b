#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace weir {

// Where the shipped systems and images are, found from the place of the program so that a prefix can be moved.
std::filesystem::path shipped_folder();
// For a program that is not in the prefix.
void set_shipped_folder(std::filesystem::path folder);

// Names such as "active_switch/grep".
std::vector<std::string> shipped_systems();

// A path as typed. "weir:" stands for the shipped folder.
std::filesystem::path resolve(const Value& path);

// All that resolve() and find_system() have returned, each once. A sweep takes them for the files that a run reads, so
// every input must come through one of the two.
const std::vector<std::filesystem::path>& resolved_paths();

// A system file, given by its path or by the name of a shipped one.
std::filesystem::path find_system(const Value& name);

// Throws an InputError that names the file and the cause.
std::string read_whole_file(const std::filesystem::path& path, std::uint64_t most_bytes, const std::string& where);

}  // namespace weir
