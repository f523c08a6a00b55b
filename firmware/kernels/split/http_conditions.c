// Conditional requests (RFC 9110, section 13).
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier): for timegm()
#include <time.h>

#include "http.h"

// The three forms of a date, from the end of the day's name. A letter of DIGITS stands for a digit of that part, `_`
// for a digit of the day or a space, and `b` for the month's name.
#define DIGITS "dyhis"
static const char* const date_forms[] = {", dd b yyyy hh:ii:ss GMT", ", dd-b-yy hh:ii:ss GMT", " b _d hh:ii:ss yyyy"};

// Its place among the names, which have three letters each, or -1.
static int take_name(struct span* rest, const char* names) {
  if (span_bytes(*rest) < 3) return -1;
  rest->begin += 3;
  for (const char* name = names; *name != '\0'; name += 3)
    if (memcmp(name, rest->begin - 3, 3) == 0) return (int)(name - names) / 3;
  return -1;
}

static bool match_date(struct span text, const char* form, struct tm* date) {
  int* const parts[] = {&date->tm_mday, &date->tm_year, &date->tm_hour, &date->tm_min, &date->tm_sec};
  *date = (struct tm){0};
  for (; *form != '\0'; form++) {
    if (*form == '_' && take_character(&text, ' ')) continue;
    const char* part = strchr(DIGITS, *form == '_' ? 'd' : *form);
    if (part != NULL) {
      if (span_bytes(text) == 0 || !is_digit(*text.begin)) return false;
      int* number = parts[part - DIGITS];
      *number = *number * 10 + *text.begin++ - '0';
    } else if (*form == 'b') {
      date->tm_mon = take_name(&text, "JanFebMarAprMayJunJulAugSepOctNovDec");
    } else if (!take_character(&text, *form)) {
      return false;
    }
  }
  return span_bytes(text) == 0 && date->tm_mon >= 0 && date->tm_hour < 24 && date->tm_min < 60 && date->tm_sec <= 60;
}

// The server has no clock to judge a year of two digits by, so those from 70 are of the 1900s.
static bool parse_date(struct span text, int64_t* seconds) {
  if (take_name(&text, "MonTueWedThuFriSatSun") < 0) return false;
  const bool has_long_name = span_bytes(take_token(&text)) > 0;
  struct tm date;
  if (has_long_name) {
    if (!match_date(text, date_forms[1], &date)) return false;
    date.tm_year += date.tm_year < 70 ? 100 : 0;
  } else {
    if (!match_date(text, date_forms[0], &date) && !match_date(text, date_forms[2], &date)) return false;
    date.tm_year -= 1900;
  }
  struct tm midnight = {.tm_year = date.tm_year, .tm_mon = date.tm_mon, .tm_mday = date.tm_mday};
  *seconds = timegm(&midnight) + (date.tm_hour * 60 + date.tm_min) * 60 + date.tm_sec;
  return midnight.tm_mday == date.tm_mday;  // the month has such a day
}

static bool is_tag_of(struct span tag, const struct file* file) {
  char ours[HTTP_TAG_BYTES];
  const uint32_t bytes = (uint32_t)(http_entity_tag(ours, file) - ours);
  return file->version != 0 && span_bytes(tag) == bytes && memcmp(tag.begin, ours, bytes) == 0;
}

// A tag may hold commas.
static bool lists_tag_of(struct span list, const struct file* file, bool accepts_weak) {
  if (span_is(list, "*")) return true;
  while (span_bytes(list) > 0) {
    if (take_character(&list, ',') || take_character(&list, ' ') || take_character(&list, '\t')) continue;
    const bool is_weak = take_character(&list, 'W');
    if (is_weak && !take_character(&list, '/')) return false;
    const char* begin = list.begin;
    if (!take_character(&list, '"')) return false;
    take_until(&list, '"');
    if (!take_character(&list, '"')) return false;
    if ((accepts_weak || !is_weak) && is_tag_of((struct span){begin, list.begin}, file)) return true;
  }
  return false;
}

// What the lines of one field come to.
struct condition {
  uint32_t lines;
  struct span value;  // of the last
  bool lists_tag;
};

static struct condition gather(struct span fields, const char* wanted, const struct file* file, bool accepts_weak) {
  struct condition condition = {0};
  for (struct span line, name, value; take_line(&fields, &line) && split_field(line, &name, &value);) {
    if (!span_is(name, wanted)) continue;
    condition.lines++;
    condition.value = value;
    condition.lists_tag |= lists_tag_of(value, file, accepts_weak);
  }
  return condition;
}

// False if the field is to be ignored.
static bool date_in(struct span fields, const char* wanted, const struct file* file, int64_t* seconds) {
  const struct condition condition = gather(fields, wanted, file, false);
  return file->modified != 0 && condition.lines == 1 && parse_date(condition.value, seconds);
}

enum http_status http_evaluate(struct span fields, const struct file* file, struct span* range) {
  int64_t date = 0;
  const struct condition match = gather(fields, "if-match", file, false);
  if (match.lines != 0 ? !match.lists_tag
                       : date_in(fields, "if-unmodified-since", file, &date) && file->modified > date)
    return HTTP_PRECONDITION_FAILED;
  const struct condition none = gather(fields, "if-none-match", file, true);
  if (none.lines != 0 ? none.lists_tag : date_in(fields, "if-modified-since", file, &date) && file->modified <= date)
    return HTTP_NOT_MODIFIED;
  const struct condition if_range = gather(fields, "if-range", file, false);
  const bool is_same = (if_range.lines == 1 && is_tag_of(if_range.value, file)) ||
                       (date_in(fields, "if-range", file, &date) && file->modified == date);
  if (if_range.lines != 0 && !is_same) *range = (struct span){0};
  return HTTP_OK;
}
