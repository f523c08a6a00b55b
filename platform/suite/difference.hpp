#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

using Pieces = std::vector<std::string>;

// Each says in words where what a run gave first differs from what was expected, or gives nothing if they agree.
using Difference = std::optional<std::string>;

Difference compare_bytes(std::string_view expected, std::string_view got);
Difference compare_messages(const Pieces& expected, const Pieces& got);
Difference compare_messages_in_any_order(const Pieces& expected, const Pieces& got);

// They agree if some order of the pieces, each a `noun`, makes up the bytes.
Difference compare_bytes_in_any_order(std::string_view expected, const Pieces& got, std::string_view noun);

}  // namespace weir
