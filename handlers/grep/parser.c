#include "parser.h"

#include <stdlib.h>
#include <string.h>

#include "bracket.h"

enum { kMaxCount = 32767, kNoCount = -1 };

// GNU grep reads a pattern twice, and the readings differ where POSIX is silent: in ^*, (+) or a leading {1}, say.
// Its regex library decides what is an error. Its DFA decides what matches, unless the pattern has [.x.] or [=x=].
enum dialect { dialect_library, dialect_dfa };

struct group {
  bool has_alternative;  // an earlier branch waits on the stack
  uint8_t terms;         // operands of this branch that are not yet joined: 0 to 2
};

struct parser {
  struct expression* out;
  enum dialect dialect;
  struct cursor cursor;
  struct group *outermost, *group;
  size_t operands;
  bool after_assertion, after_skipped_operator;
  bool collates;
  bool fixed_strings;
  const char* error;
};

static void put(struct parser* parser, struct token token) {
  struct expression* out = parser->out;
  out->tokens[out->token_count++] = token;
  if (token.kind == token_sequence || token.kind == token_choice) {
    parser->operands--;
  } else if (token.kind != token_repeat && ++parser->operands > out->stack_depth) {
    out->stack_depth = parser->operands;
  }
}

// The latest term stays apart until the next begins, since a repetition may follow it.
static void begin_term(struct parser* parser) {
  if (parser->group->terms == 2) {
    put(parser, (struct token){.kind = token_sequence});
  } else {
    parser->group->terms++;
  }
}

static void put_term(struct parser* parser, enum token_kind kind, uint32_t value) {
  begin_term(parser);
  put(parser, (struct token){.kind = kind, .value = value});
}

static void put_assertion(struct parser* parser, enum assertion assertion) {
  put_term(parser, token_assertion, assertion);
  parser->after_assertion = true;
}

static void put_set(struct parser* parser, struct byte_set set, bool inverted) {
  struct expression* out = parser->out;
  if (inverted) byte_set_invert(&set);
  size_t index = 0;
  while (index < out->set_count && memcmp(&out->sets[index], &set, sizeof set) != 0) index++;
  if (index == out->set_count) {
    struct byte_set* sets = realloc(out->sets, (index + 1) * sizeof set);
    if (!sets) {
      parser->error = GREP_OUT_OF_MEMORY;
      return;
    }
    out->sets = sets;
    sets[out->set_count++] = set;
  }
  put_term(parser, token_set, index);
}

static void end_branch(struct parser* parser) {
  struct group* group = parser->group;
  if (group->terms == 0) put(parser, (struct token){.kind = token_assertion, .value = anywhere});
  if (group->terms == 2) put(parser, (struct token){.kind = token_sequence});
  if (group->has_alternative) put(parser, (struct token){.kind = token_choice});
  *group = (struct group){.has_alternative = true};
}

// Within an interval, only the library sees through a needless backslash.
static bool take_in_interval(const struct parser* parser, struct cursor* cursor, uint8_t byte) {
  struct cursor ahead = *cursor;
  if (parser->dialect == dialect_library && (byte == ',' || byte == '0')) cursor_take(&ahead, '\\');
  if (!cursor_take(&ahead, byte)) return false;
  *cursor = ahead;
  return true;
}

static int read_count(const struct parser* parser, struct cursor* cursor) {
  for (int count = kNoCount;;) {
    int digit = 0;
    while (digit < 10 && !take_in_interval(parser, cursor, '0' + digit)) digit++;
    if (digit == 10) return count;
    count = count == kNoCount ? digit : count * 10 + digit;
    if (count > kMaxCount) count = kMaxCount + 1;
  }
}

// Reads what follows a '{'. False if that is no interval, which makes the brace an ordinary byte.
static bool read_interval(struct parser* parser, struct token* repeat) {
  struct cursor ahead = parser->cursor;
  const int min = read_count(parser, &ahead);
  const bool has_comma = take_in_interval(parser, &ahead, ',');
  const int max = has_comma ? read_count(parser, &ahead) : min;
  const bool extra_comma = take_in_interval(parser, &ahead, ',');
  if (!extra_comma && !cursor_take(&ahead, '}')) return false;

  const bool strict = parser->dialect == dialect_library;
  if (extra_comma || (max == kNoCount ? !has_comma : min > max)) {
    if (strict) parser->error = "invalid content of {}";
    return false;
  }
  if (max > kMaxCount || (strict && min > kMaxCount)) parser->error = "a count in {} is above 32767";
  repeat->min = min == kNoCount ? 0 : min;
  repeat->max = max == kNoCount ? kUnbounded : max;
  parser->cursor = ahead;
  return true;
}

static void read_repetition(struct parser* parser, uint8_t symbol, bool after_assertion) {
  const bool has_operand = parser->group->terms > 0;
  if (parser->dialect == dialect_library && (!has_operand || after_assertion)) {
    parser->after_assertion = after_assertion;
    parser->after_skipped_operator = true;
    return;
  }
  struct token repeat = {.kind = token_repeat, .min = symbol == '+', .max = symbol == '?' ? 1 : kUnbounded};
  if (symbol == '{' && !read_interval(parser, &repeat)) {
    put_term(parser, token_byte, symbol);
  } else if (has_operand) {
    put(parser, repeat);
  }
}

static void read_escape(struct parser* parser) {
  if (parser->cursor.at == parser->cursor.end) {
    if (!parser->fixed_strings) parser->error = "trailing backslash";
    put_term(parser, token_byte, '\\');
    return;
  }
  const uint8_t byte = *parser->cursor.at++;
  struct byte_set spaces = {0};
  switch (byte) {
    case '`':
      put_assertion(parser, at_line_start);
      break;
    case '\'':
      put_assertion(parser, at_line_end);
      break;
    case '<':
      put_assertion(parser, at_word_start);
      break;
    case '>':
      put_assertion(parser, at_word_end);
      break;
    case 'b':
      put_assertion(parser, at_word_edge);
      break;
    case 'B':
      put_assertion(parser, off_word_edge);
      break;
    case 'w':
    case 'W':
      put_set(parser, *word_bytes(), byte == 'W');
      break;
    case 's':
    case 'S':
      bracket_add_class(&spaces, "space", strlen("space"));
      put_set(parser, spaces, byte == 'S');
      break;
    default:
      if (byte >= '1' && byte <= '9') parser->error = "back-references are not supported";
      put_term(parser, token_byte, byte);
  }
}

static void read_bracket(struct parser* parser) {
  struct byte_set set = {0};
  parser->error = bracket_parse(&parser->cursor, &set, &parser->collates);
  if (!parser->error) put_set(parser, set, false);
}

static void read_item(struct parser* parser) {
  const bool after_assertion = parser->after_assertion;
  const bool can_close = parser->group != parser->outermost && !parser->after_skipped_operator;
  parser->after_assertion = parser->after_skipped_operator = false;
  const uint8_t byte = *parser->cursor.at++;
  switch (byte) {
    case '\\':
      read_escape(parser);
      break;
    case '[':
      read_bracket(parser);
      break;
    case '.':
      put_set(parser, (struct byte_set){0}, true);
      break;
    case '^':
      put_assertion(parser, at_line_start);
      break;
    case '$':
      put_assertion(parser, at_line_end);
      break;
    case '|':
      end_branch(parser);
      break;
    case '*':
    case '+':
    case '?':
    case '{':
      read_repetition(parser, byte, after_assertion);
      break;
    case '(':
      begin_term(parser);
      *++parser->group = (struct group){0};
      break;
    default:
      if (byte == ')' && can_close) {
        end_branch(parser);
        parser->group--;
      } else {
        put_term(parser, token_byte, byte);
      }
  }
}

// Each line of the pattern is an alternative that must be complete in itself.
static void read_pattern(struct parser* parser, struct cursor pattern, enum dialect dialect) {
  parser->dialect = dialect;
  parser->out->token_count = parser->operands = 0;
  *parser->outermost = (struct group){0};
  do {
    const uint8_t* newline = memchr(pattern.at, '\n', pattern.end - pattern.at);
    parser->cursor = (struct cursor){pattern.at, newline ? newline : pattern.end};
    pattern.at = parser->cursor.end;
    while (!parser->error && parser->cursor.at < parser->cursor.end) read_item(parser);
    if (!parser->error && parser->group != parser->outermost) parser->error = "unmatched (";
    if (parser->error) return;
    end_branch(parser);
  } while (cursor_take(&pattern, '\n'));
}

// GNU grep hands a list of plain strings to its -F matcher, to which a backslash at the very end is no error.
static bool is_list_of_strings(struct cursor pattern) {
  bool is_list = false;
  while (pattern.at < pattern.end) {
    const char* special = cursor_take(&pattern, '\\') ? "\nBSW'<bsw`>" : "$*.[^(+?{|";
    if (pattern.at == pattern.end) break;
    const uint8_t byte = *pattern.at++;
    if (byte && strchr(special, byte)) return false;
    is_list |= byte == '\n';
  }
  return is_list;
}

const char* expression_parse(struct expression* expression, const char* pattern, size_t length) {
  *expression = (struct expression){0};
  if (length >= SIZE_MAX / (2 * sizeof(struct token))) return GREP_OUT_OF_MEMORY;
  expression->tokens = malloc(2 * (length + 1) * sizeof(struct token));
  struct group* groups = malloc((length + 1) * sizeof *groups);

  const uint8_t* bytes = (const uint8_t*)(length ? pattern : "");
  const struct cursor whole = {bytes, bytes + length};
  struct parser parser = {.out = expression, .outermost = groups, .group = groups};
  parser.fixed_strings = length && bytes[length - 1] == '\\' && is_list_of_strings(whole);
  if (!expression->tokens || !groups) parser.error = GREP_OUT_OF_MEMORY;
  if (!parser.error) read_pattern(&parser, whole, dialect_library);
  if (!parser.error && !parser.collates) read_pattern(&parser, whole, dialect_dfa);
  free(groups);
  return parser.error;
}

void expression_free(struct expression* expression) {
  free(expression->tokens);
  free(expression->sets);
}
