// Streaming line search whose output equals that of `LC_ALL=C grep -aE`, without back-references.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct grep;

// Receives one matching line with its newline. The bytes are valid only during the call.
typedef void grep_emit(void* context, const char* bytes, size_t count);

// Returns what is wrong with the pattern's syntax, or NULL. Builds no automaton.
const char* grep_check(const char* pattern, size_t length);

// Returns NULL and sets *error on failure. The pattern need not outlive the call.
struct grep* grep_create(const char* pattern, size_t length, grep_emit* emit, void* context, const char** error);

// Searches the next piece of the input, and keeps a copy of its unfinished line. False means out of memory.
bool grep_feed(struct grep* grep, const char* bytes, size_t count);

// Searches a last line that has no newline. False means out of memory.
bool grep_finish(struct grep* grep);

uint64_t grep_matches(const struct grep* grep);
void grep_destroy(struct grep* grep);
