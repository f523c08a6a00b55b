#pragma once

#include <string>

#if defined(_GLIBCXX_DEBUG) || !_GLIBCXX_USE_CXX11_ABI
#error "Code that links with Weir needs libstdc++ with its default layouts"
#endif

#define WEIR_STAMP_SECTION ".weir_stamp"
#define WEIR_STAMP "Weir " WEIR_VERSION " (headers " WEIR_HEADERS_HASH ")"

namespace weir {

// Each object file of a plugin says which headers it was compiled with, where that can be read without running it.
[[gnu::used, gnu::retain, gnu::section(WEIR_STAMP_SECTION)]] static const char kStamp[] = WEIR_STAMP;

}  // namespace weir
