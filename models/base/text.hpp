#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir {

// Shell-style matching with *, ? and [...].
bool glob_matches(const std::string& pattern, const std::string& text);
bool is_glob(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// "cpu12" gives "cpu".
std::string_view without_index(std::string_view name);

// The tail of an error about an unknown name: "; did you mean 'x'?" for a near miss, or else the known names.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace weir
