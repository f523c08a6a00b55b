// The table that <ctype.h> wants where `char` is signed. picolibc was built for an unsigned one.
#include <ctype.h>

#define FROM(first, last) [128 + (first)... 128 + (last)]

// NOLINTNEXTLINE(bugprone-reserved-identifier): picolibc's name.
const char _ctype_b[128 + 256] = {
    FROM(0, 8) = _C,     FROM('\t', '\r') = _C | _S, FROM(14, 31) = _C,        FROM(' ', ' ') = (char)(_S | _B),
    FROM('!', '/') = _P, FROM('0', '9') = _N,        FROM(':', '@') = _P,      FROM('A', 'F') = _U | _X,
    FROM('G', 'Z') = _U, FROM('[', '`') = _P,        FROM('a', 'f') = _L | _X, FROM('g', 'z') = _L,
    FROM('{', '~') = _P, FROM(127, 127) = _C};
