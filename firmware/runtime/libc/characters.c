// The table that picolibc 1.8's <ctype.h> wants where `char` is signed. The library was built for an unsigned one.
#include "glue.h"

enum { UPPER = 1, LOWER = 2, DIGIT = 4, SPACE = 8, MARK = 16, CONTROL = 32, HEX = 64, BLANK = 128 };

#define FROM(first, last) [128 + (first)... 128 + (last)]

// NOLINTNEXTLINE(bugprone-reserved-identifier): picolibc's name.
REPLACEABLE const unsigned char _ctype_b[128 + 256] = {FROM(0, 8) = CONTROL,         FROM('\t', '\r') = CONTROL | SPACE,
                                                       FROM(14, 31) = CONTROL,       FROM(' ', ' ') = SPACE | BLANK,
                                                       FROM('!', '/') = MARK,        FROM('0', '9') = DIGIT,
                                                       FROM(':', '@') = MARK,        FROM('A', 'F') = UPPER | HEX,
                                                       FROM('G', 'Z') = UPPER,       FROM('[', '`') = MARK,
                                                       FROM('a', 'f') = LOWER | HEX, FROM('g', 'z') = LOWER,
                                                       FROM('{', '~') = MARK,        FROM(127, 127) = CONTROL};
