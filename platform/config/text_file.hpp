#pragma once

#include <filesystem>
#include <string>

namespace weir {

// As read_whole_file(), but it turns UTF-16 into UTF-8, and drops a byte-order mark.
std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes, const std::string& where);

}  // namespace weir
