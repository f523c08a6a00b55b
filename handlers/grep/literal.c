#include "literal.h"

#include <stdlib.h>
#include <string.h>

// What is known of every string that a subexpression matches.
struct facts {
  bool exact;  // there is only one such string, and the three below all equal it
  struct short_string prefix, suffix, inside;
};

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static void assign(struct short_string* string, const uint8_t* bytes, size_t length) {
  memmove(string->bytes, bytes, length);
  string->length = length;
}

static void keep_longer(struct short_string* best, const uint8_t* bytes, size_t length) {
  if (length > best->length) assign(best, bytes, smaller(length, kMaxLiteral));
}

static size_t common_length(const uint8_t* a, const uint8_t* b, size_t limit) {
  size_t length = 0;
  while (length < limit && a[length] == b[length]) length++;
  return length;
}

static void append(struct short_string* string, const struct short_string* tail) {
  for (size_t i = 0; i < tail->length; i++) string->bytes[string->length++] = tail->bytes[i];
}

static void follow_with(struct facts* left, const struct facts* right) {
  // The usual case, a run of plain bytes, should not copy the run again for each.
  if (left->exact && right->exact && left->inside.length + right->inside.length <= kMaxLiteral) {
    append(&left->prefix, &right->inside);
    append(&left->suffix, &right->inside);
    append(&left->inside, &right->inside);
    return;
  }
  uint8_t seam[2 * kMaxLiteral];
  const size_t length = left->suffix.length + right->prefix.length;
  const size_t kept = smaller(length, kMaxLiteral);
  memcpy(seam, left->suffix.bytes, left->suffix.length);
  memcpy(seam + left->suffix.length, right->prefix.bytes, right->prefix.length);

  keep_longer(&left->inside, seam, length);
  keep_longer(&left->inside, right->inside.bytes, right->inside.length);
  if (left->exact) assign(&left->prefix, seam, kept);
  if (right->exact) {
    assign(&left->suffix, seam + length - kept, kept);
  } else {
    left->suffix = right->suffix;
  }
  left->exact = false;
}

static void keep_common(struct facts* left, const struct facts* right) {
  struct short_string *prefix = &left->prefix, *suffix = &left->suffix;
  prefix->length = common_length(prefix->bytes, right->prefix.bytes, smaller(prefix->length, right->prefix.length));

  size_t from = suffix->length, other = right->suffix.length;
  for (; from > 0 && other > 0 && suffix->bytes[from - 1] == right->suffix.bytes[other - 1]; other--) from--;
  assign(suffix, suffix->bytes + from, suffix->length - from);

  const struct short_string a = left->inside, *b = &right->inside;
  left->inside = prefix->length > suffix->length ? *prefix : *suffix;
  for (size_t i = 0; i < a.length; i++) {
    for (size_t j = 0; j < b->length; j++) {
      const size_t limit = smaller(a.length - i, b->length - j);
      keep_longer(&left->inside, a.bytes + i, common_length(a.bytes + i, b->bytes + j, limit));
    }
  }
  left->exact = false;
}

static void repeat_facts(struct facts* facts, struct token repeat) {
  const struct facts once = *facts;
  if (repeat.min == 0) *facts = (struct facts){0};
  for (size_t copies = 1; copies < smaller(repeat.min, kMaxLiteral + 1); copies++) follow_with(facts, &once);
  if (repeat.min != repeat.max) facts->exact = false;
}

static void start_facts(struct facts* facts, struct token operand) {
  facts->exact = operand.kind != token_set;
  facts->prefix.length = facts->suffix.length = facts->inside.length = operand.kind == token_byte;
  facts->prefix.bytes[0] = facts->suffix.bytes[0] = facts->inside.bytes[0] = (uint8_t)operand.value;
}

static void fill_shifts(struct literal* literal) {
  const struct short_string* text = &literal->text;
  const size_t last = text->length - 1;
  memset(literal->shift, text->length, sizeof literal->shift);
  for (size_t i = 0; i < last; i++) literal->shift[text->bytes[i]] = last - i;
  literal->shift_after_miss = literal->shift[text->bytes[last]];
  literal->shift[text->bytes[last]] = 0;
}

bool literal_init(struct literal* literal, const struct expression* expression) {
  struct facts* stack = calloc(expression->stack_depth, sizeof *stack);
  if (!stack) return false;
  size_t depth = 0;
  bool has_assertion = false;
  for (size_t i = 0; i < expression->token_count; i++) {
    const struct token token = expression->tokens[i];
    if (token.kind == token_repeat) {
      repeat_facts(&stack[depth - 1], token);
    } else if (token.kind == token_sequence || token.kind == token_choice) {
      depth--;
      (token.kind == token_sequence ? follow_with : keep_common)(&stack[depth - 1], &stack[depth]);
    } else {
      has_assertion |= token.kind == token_assertion && token.value != anywhere;
      start_facts(&stack[depth++], token);
    }
  }
  literal->text = stack->inside;
  literal->is_whole_pattern = stack->exact && !has_assertion;
  if (literal->text.length > 1) fill_shifts(literal);
  free(stack);
  return true;
}

const uint8_t* literal_find(const struct literal* literal, const uint8_t* begin, const uint8_t* end) {
  const size_t length = literal->text.length, count = end - begin;
  if (length == 0) return begin;
  if (length == 1) return memchr(begin, literal->text.bytes[0], count);

  const uint8_t* shift = literal->shift;
  const size_t last = length - 1;
  // `at` is the place of the window's last byte, counted from the end so that its bound is zero.
  for (ptrdiff_t at = (ptrdiff_t)(last - count); at < 0; at += literal->shift_after_miss) {
    for (uint8_t step; (step = shift[end[at]]) != 0;) {
      at += step;
      if (at >= 0) return NULL;
    }
    const uint8_t *text = end + at, *wanted = literal->text.bytes + last;
    while (*--text == *--wanted) {
      if (wanted == literal->text.bytes) return text;
    }
  }
  return NULL;
}
