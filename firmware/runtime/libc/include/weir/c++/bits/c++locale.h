// There are no locales and no streams, but headers such as <memory> mention them. These take the place of glibc's
// names.
#pragma once
#pragma GCC system_header

#include <clocale>

// clang-format off
enum {
  _ISupper = 1, _ISlower = 2, _ISalpha = 4, _ISdigit = 8, _ISxdigit = 16, _ISspace = 32, _ISprint = 64, _IScntrl = 128,
  _ISpunct = 256, _ISblank = 512
};
// clang-format on

#define _GLIBCXX_NUM_CATEGORIES 0

namespace std {

using __c_locale = struct __no_locale*;
int __convert_from_v(const __c_locale& locale, char* text, int capacity, const char* format, ...);

}  // namespace std
