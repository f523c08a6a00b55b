// Internet addresses as text.
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "glue.h"

enum { GROUPS = 8, NO_GAP = -1 };

static unsigned digit_value(char digit) {
  const unsigned char byte = digit;
  return isdigit(byte) ? byte - '0' : isxdigit(byte) ? tolower(byte) - 'a' + 10 : UINT8_MAX;
}

// Takes digits, and returns how many. A value of more than 32 bits stays too large.
static int take_number(const char** text, unsigned base, uint64_t* value) {
  int digits = 0;
  for (*value = 0; digit_value(**text) < base; ++*text, digits++) {
    if (*value <= UINT32_MAX) *value = *value * base + digit_value(**text);
  }
  return digits;
}

static bool read_ipv4(const char* text, uint8_t bytes[4]) {
  for (int i = 0; i < 4; i++) {
    const bool starts_with_zero = *text == '0';
    uint64_t value = 0;
    const int digits = take_number(&text, 10, &value);
    if (digits == 0 || value > UINT8_MAX || (starts_with_zero && digits > 1) || *text++ != (i < 3 ? '.' : '\0'))
      return false;
    bytes[i] = (uint8_t)value;
  }
  return true;
}

static bool read_ipv6(const char* text, uint8_t bytes[16]) {
  int filled = 0, gap = NO_GAP;
  if (text[0] == ':' && text[1] == ':') {
    gap = 0;
    text += 2;
  }
  while (*text != '\0') {
    const char* group = text;
    uint64_t value = 0;
    const int digits = take_number(&text, 16, &value);
    if (*text == '.') {
      if (filled > 12 || !read_ipv4(group, bytes + filled)) return false;
      filled += 4;
      break;
    }
    if (digits == 0 || digits > 4 || filled == 16) return false;
    bytes[filled++] = (uint8_t)(value >> 8);
    bytes[filled++] = (uint8_t)value;
    if (*text == '\0') break;
    if (*text++ != ':' || *text == '\0') return false;
    if (*text != ':') continue;
    if (gap != NO_GAP) return false;
    gap = filled;
    text++;
  }
  if (gap == NO_GAP || filled == 16) return gap == NO_GAP && filled == 16;
  memmove(bytes + gap + 16 - filled, bytes + gap, filled - gap);
  memset(bytes + gap, 0, 16 - filled);
  return true;
}

static char* put_number(char* to, unsigned value, unsigned base) {
  if (value >= base) to = put_number(to, value / base, base);
  *to = "0123456789abcdef"[value % base];
  return to + 1;
}

static void write_ipv4(char* to, const uint8_t* bytes) {
  for (int i = 0; i < 4; i++) {
    to = put_number(to, bytes[i], 10);
    *to++ = i < 3 ? '.' : '\0';
  }
}

// As in RFC 5952: the first of the longest runs of two or more zeros is left out.
static void write_ipv6(char* to, const uint8_t* bytes) {
  unsigned groups[GROUPS];
  int gap = NO_GAP, gap_length = 1;
  for (int i = 0, run = 0; i < GROUPS; i++, bytes += 2) {
    groups[i] = bytes[0] << 8 | bytes[1];
    run = groups[i] == 0 ? run + 1 : 0;
    if (run <= gap_length) continue;
    gap_length = run;
    gap = i + 1 - run;
  }
  const bool ends_in_ipv4 = gap == 0 && (gap_length == 6 || (gap_length == 5 && groups[5] == 0xffff));
  for (int i = 0; i < (ends_in_ipv4 ? GROUPS - 2 : GROUPS); i++) {
    if (i == gap) {
      if (i == 0) *to++ = ':';
      *to++ = ':';
      i += gap_length - 1;
    } else {
      to = put_number(to, groups[i], 16);
      if (i < GROUPS - 1) *to++ = ':';
    }
  }
  *to = '\0';
  if (ends_in_ipv4) write_ipv4(to, bytes - 4);
}

static bool is_known(int family) {
  if (family == AF_INET || family == AF_INET6) return true;
  errno = EAFNOSUPPORT;
  return false;
}

REPLACEABLE int inet_pton(int family, const char* text, void* address) {
  if (!is_known(family)) return -1;
  uint8_t bytes[16];
  if (!(family == AF_INET ? read_ipv4(text, bytes) : read_ipv6(text, bytes))) return 0;
  memcpy(address, bytes, family == AF_INET ? 4 : 16);
  return 1;
}

REPLACEABLE const char* inet_ntop(int family, const void* address, char* text, socklen_t capacity) {
  if (!is_known(family)) return NULL;
  char whole[INET6_ADDRSTRLEN];
  (family == AF_INET ? write_ipv4 : write_ipv6)(whole, address);
  if (strlen(whole) < capacity) return memcpy(text, whole, strlen(whole) + 1);
  errno = ENOSPC;
  return NULL;
}

// One to four numbers as C writes them, of which the last fills the rest of the address.
static bool read_loose_ipv4(const char* text, in_addr_t* address) {
  uint32_t before = 0;
  for (int bits_left = 32; bits_left != 0; bits_left -= 8, text++) {
    const unsigned base = *text != '0' ? 10 : tolower((unsigned char)text[1]) == 'x' ? 16 : 8;
    if (base == 16) text += 2;
    uint64_t value = 0;
    if (take_number(&text, base, &value) == 0 || value >> (*text == '.' ? 8 : bits_left) != 0) return false;
    if (*text != '.') {
      *address = htonl(before | (uint32_t)value);
      return *text == '\0' || isspace((unsigned char)*text);
    }
    before |= (uint32_t)value << (bits_left - 8);
  }
  return false;
}

REPLACEABLE int inet_aton(const char* text, struct in_addr* address) {
  in_addr_t read = 0;
  if (!read_loose_ipv4(text, &read)) return 0;
  if (address != NULL) address->s_addr = read;
  return 1;
}

REPLACEABLE in_addr_t inet_addr(const char* text) {
  in_addr_t read = 0;
  return read_loose_ipv4(text, &read) ? read : INADDR_NONE;
}

REPLACEABLE char* inet_ntoa(struct in_addr address) {
  static _Thread_local char text[INET_ADDRSTRLEN];
  write_ipv4(text, (const uint8_t*)&address);
  return text;
}
