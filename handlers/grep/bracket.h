// Bracket expressions, such as [^a-z[:digit:]], in the C locale.
#pragma once

#include <stddef.h>

#include "byte_set.h"

// The unread part of a pattern.
struct cursor {
  const uint8_t *at, *end;
};

static inline bool cursor_take(struct cursor* cursor, uint8_t byte) {
  if (cursor->at == cursor->end || *cursor->at != byte) return false;
  cursor->at++;
  return true;
}

// Adds the members of a class such as "alpha". False if there is no such class.
bool bracket_add_class(struct byte_set* set, const char* name, size_t length);

// Reads from just after the '[' into an empty set, and returns an error or NULL.
// Sets *collates if it meets [.x.] or [=x=].
const char* bracket_parse(struct cursor* cursor, struct byte_set* set, bool* collates);
