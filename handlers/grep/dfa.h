// A DFA that is built as the text needs it. When its cache of states is full, it starts afresh.
#pragma once

#include "parser.h"

struct dfa;

// Returns NULL and sets *error on failure. The expression must outlive the DFA.
struct dfa* dfa_create(const struct expression* expression, const char** error);

// Tests the line at *position, which must end in a newline. Leaves *position at the byte that settled the answer.
bool dfa_match_line(struct dfa* dfa, const uint8_t** position);

void dfa_destroy(struct dfa* dfa);
