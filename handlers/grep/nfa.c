#include "nfa.h"

#include <stdlib.h>
#include <string.h>

enum { kMaxNodes = 1 << 24 };

// The nodes from `first` up to the next fragment's. Only the link out of `exit` is still open.
struct fragment {
  uint32_t first, entry, exit;
};

static const char* reserve_nodes(struct nfa* nfa, uint64_t more) {
  const uint64_t needed = nfa->count + more;
  if (needed <= nfa->capacity) return NULL;
  if (needed > kMaxNodes) return "regular expression too big";
  const uint32_t capacity = needed + nfa->count / 2;
  struct node* nodes = realloc(nfa->nodes, capacity * sizeof *nodes);
  if (!nodes) return GREP_OUT_OF_MEMORY;
  nfa->nodes = nodes;
  nfa->capacity = capacity;
  return NULL;
}

static struct fragment add_node(struct nfa* nfa, enum node_kind kind, int32_t value) {
  const uint32_t index = nfa->count++;
  nfa->nodes[index] = (struct node){.kind = kind, .value = value};
  return (struct fragment){index, index, index};
}

static struct fragment add_empty(struct nfa* nfa) { return add_node(nfa, node_assertion, anywhere); }

static void link_nodes(struct nfa* nfa, uint32_t from, uint32_t to) { nfa->nodes[from].next = (int32_t)(to - from); }

static uint32_t add_fork(struct nfa* nfa, uint32_t one, uint32_t other) {
  const uint32_t fork = add_node(nfa, node_fork, (int32_t)(other - nfa->count)).entry;
  link_nodes(nfa, fork, one);
  return fork;
}

static struct fragment build_choice(struct nfa* nfa, struct fragment left, struct fragment right) {
  const uint32_t join = add_empty(nfa).entry;
  link_nodes(nfa, left.exit, join);
  link_nodes(nfa, right.exit, join);
  return (struct fragment){left.first, add_fork(nfa, left.entry, right.entry), join};
}

static const char* build_repeat(struct nfa* nfa, struct fragment* body, struct token repeat) {
  if (repeat.max == 0) {
    nfa->count = body->first;
    *body = add_empty(nfa);
    return NULL;
  }
  const uint32_t size = nfa->count - body->first;
  const uint32_t copies = repeat.max != kUnbounded ? repeat.max : repeat.min > 0 ? repeat.min : 1;
  const char* error = reserve_nodes(nfa, (uint64_t)(copies - 1) * size + (copies - repeat.min) + 2);
  if (error) return error;
  for (uint32_t copy = 1; copy < copies; copy++, nfa->count += size) {
    memcpy(nfa->nodes + nfa->count, nfa->nodes + body->first, size * sizeof *nfa->nodes);
  }

  // Chain the copies from the last to the first; each optional one can skip all the rest.
  const uint32_t join = add_empty(nfa).entry;
  uint32_t rest = repeat.max == kUnbounded ? add_fork(nfa, body->entry + (copies - 1) * size, join) : join;
  for (uint32_t copy = copies; copy-- > 0;) {
    link_nodes(nfa, body->exit + copy * size, rest);
    rest = body->entry + copy * size;
    if (copy >= repeat.min) rest = add_fork(nfa, rest, join);
  }
  *body = (struct fragment){body->first, rest, join};
  return NULL;
}

static const char* build_fragments(struct nfa* nfa, const struct expression* expression, struct fragment* stack) {
  struct fragment* top = stack;  // one past the latest operand
  for (size_t i = 0; i < expression->token_count; i++) {
    const struct token token = expression->tokens[i];
    const char* error = reserve_nodes(nfa, 2);
    if (error) return error;
    switch (token.kind) {
      case token_byte:
        *top++ = add_node(nfa, node_byte, (int32_t)token.value);
        break;
      case token_set:
        *top++ = add_node(nfa, node_set, (int32_t)token.value);
        break;
      case token_assertion:
        *top++ = add_node(nfa, node_assertion, (int32_t)token.value);
        break;
      case token_repeat:
        error = build_repeat(nfa, top - 1, token);
        break;
      case token_sequence:
        top--;
        link_nodes(nfa, top[-1].exit, top->entry);
        top[-1].exit = top->exit;
        break;
      case token_choice:
        top--;
        top[-1] = build_choice(nfa, top[-1], *top);
        break;
    }
    if (error) return error;
  }
  return reserve_nodes(nfa, 1);
}

const char* nfa_build(struct nfa* nfa, const struct expression* expression) {
  *nfa = (struct nfa){0};
  struct fragment* stack = calloc(expression->stack_depth, sizeof *stack);
  const char* error = stack ? build_fragments(nfa, expression, stack) : GREP_OUT_OF_MEMORY;
  if (!error) {
    link_nodes(nfa, stack->exit, add_node(nfa, node_accept, 0).entry);
    nfa->start = stack->entry;
  }
  free(stack);
  return error;
}
