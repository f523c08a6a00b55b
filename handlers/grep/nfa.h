// Thompson's construction.
#pragma once

#include "parser.h"

enum node_kind { node_byte, node_set, node_assertion, node_fork, node_accept };

// Links are relative, so that an interval can copy its operand as a block.
struct node {
  int32_t next;
  uint32_t kind : 3;
  int32_t value : 29;  // as in the token, or a fork's second link
};

struct nfa {
  struct node* nodes;
  uint32_t count, capacity;
  uint32_t start;
};

// Returns an error or NULL. The caller frees `nodes` in either case.
const char* nfa_build(struct nfa* nfa, const struct expression* expression);
