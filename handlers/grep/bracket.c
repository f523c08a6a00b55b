#include "bracket.h"

#include <string.h>

static const char kUnmatched[] = "unmatched [, [^, [:, [. or [=";
static const char kBadRange[] = "invalid range in a bracket expression";

bool bracket_add_class(struct byte_set* set, const char* name, size_t length) {
  static const struct {
    char name[7];
    uint8_t ranges[10];  // first and last of each; a last of 0 ends the list
  } classes[] = {
      {"alpha", "AZaz"}, {"digit", "09"},      {"alnum", "09AZaz"},   {"upper", "AZ"},
      {"lower", "az"},   {"xdigit", "09AFaf"}, {"space", "\t\r  "},   {"blank", "\t\t  "},
      {"print", " ~"},   {"graph", "!~"},      {"punct", "!/:@[`{~"}, {"cntrl", {0, 31, 127, 127}},
  };
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
    if (strlen(classes[i].name) != length || memcmp(classes[i].name, name, length) != 0) continue;
    for (const uint8_t* range = classes[i].ranges; range[1]; range += 2) byte_set_add_range(set, range[0], range[1]);
    return true;
  }
  return false;
}

struct element {
  uint8_t notation;  // ':', '.' or '=' for [:name:], [.x.] or [=x=]; 0 for a plain byte
  uint8_t byte;
};

static bool can_bound_range(struct element element) { return element.notation == 0 || element.notation == '.'; }

static const char* read_element(struct cursor* cursor, struct element* element, struct byte_set* set, bool* collates) {
  if (cursor->at == cursor->end) return kUnmatched;
  *element = (struct element){.byte = *cursor->at++};
  if (element->byte != '[') return NULL;
  if (!cursor_take(cursor, ':') && !cursor_take(cursor, '.') && !cursor_take(cursor, '=')) return NULL;

  element->notation = cursor->at[-1];
  const uint8_t* name = cursor->at;
  size_t length = 0;
  for (;; length++) {
    if (cursor->end - (name + length) < 2) return kUnmatched;
    if (name[length] == element->notation && name[length + 1] == ']') break;
  }
  cursor->at = name + length + 2;
  if (element->notation == ':') {
    return bracket_add_class(set, (const char*)name, length) ? NULL : "invalid character class name";
  }
  *collates = true;
  element->byte = name[0];
  return length == 1 ? NULL : "a collating element must be one character";
}

// True before a '-' that is not the expression's last member.
static bool at_range_hyphen(const struct cursor* cursor) {
  return cursor->end - cursor->at >= 2 && cursor->at[0] == '-' && cursor->at[1] != ']';
}

// GNU grep takes [:space:] for a slip, and refuses it.
static bool looks_like_class(const uint8_t* first, const uint8_t* last) {
  if (*first != ':' || *last != ':') return false;
  while (first < last && *first == ':') first++;
  return first < last;
}

const char* bracket_parse(struct cursor* cursor, struct byte_set* set, bool* collates) {
  const bool inverted = cursor_take(cursor, '^');
  const uint8_t* members = cursor->at;
  bool only_bytes = true;
  do {
    if (cursor->at != members && at_range_hyphen(cursor)) return kBadRange;
    struct element first;
    const char* error = read_element(cursor, &first, set, collates);
    if (error) return error;
    struct element last = first;
    if (can_bound_range(first) && at_range_hyphen(cursor)) {
      cursor->at++;
      error = read_element(cursor, &last, set, collates);
      if (error) return error;
      if (!can_bound_range(last) || last.byte < first.byte) return kBadRange;
      only_bytes = false;
    }
    if (first.notation) only_bytes = false;
    if (first.notation != ':') byte_set_add_range(set, first.byte, last.byte);
  } while (!cursor_take(cursor, ']'));

  if (only_bytes && looks_like_class(members, cursor->at - 2)) {
    return "character class syntax is [[:space:]], not [:space:]";
  }
  if (inverted) byte_set_invert(set);
  return NULL;
}
