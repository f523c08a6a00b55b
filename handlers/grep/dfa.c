#include "dfa.h"

#include <stdlib.h>
#include <string.h>

#include "nfa.h"

// The table has a row for each state and a column for each class of bytes. An entry is the index of the next state's
// row, or one of these. Row 0 is the start of a line, to which no byte leads.
enum { entry_unknown = -1, entry_match = -2, entry_no_match = -3 };

enum { kFirstStates = 8, kMaxEntries = INT16_MAX, kMaxStates = 2048, kMaxMembers = 32768, kBuckets = 128 };

// The NFA nodes that wait after a byte, not yet followed through forks and assertions, which need the next byte.
struct state {
  uint32_t first_member, member_count;
  uint16_t same_bucket;  // 0 ends the chain
  uint8_t before;        // enum side
};

struct dfa {
  int16_t* table;
  uint8_t class_of[256];
  uint32_t classes;
  bool sees_words;
  bool anchored;  // a match can begin only at the start of a line

  struct nfa nfa;
  const struct byte_set* sets;

  struct state* states;
  uint32_t state_count, state_capacity;
  uint32_t* members;
  uint32_t member_count, member_capacity;
  uint16_t buckets[kBuckets];

  // A set of nodes under construction, which can be emptied in constant time.
  uint32_t *found, *place_in_found;
  uint32_t found_count;
};

static void split_classes(struct dfa* dfa, const struct byte_set* set) {
  uint16_t renamed[2][256] = {0};  // one more than the new class of each old one, outside and inside the set
  dfa->classes = 0;
  for (unsigned byte = 0; byte < 256; byte++) {
    uint16_t* name = &renamed[byte_set_has(set, byte)][dfa->class_of[byte]];
    if (*name == 0) *name = ++dfa->classes;
    dfa->class_of[byte] = *name - 1;
  }
}

// Bytes that the pattern cannot tell apart share a column, which keeps the table within a small cache.
static void find_classes(struct dfa* dfa, const struct expression* expression) {
  struct byte_set named = {0};
  byte_set_add(&named, '\n');
  for (size_t i = 0; i < expression->token_count; i++) {
    const struct token token = expression->tokens[i];
    if (token.kind == token_byte) byte_set_add(&named, token.value);
    if (token.kind != token_assertion) continue;
    dfa->sees_words |= token.value != at_line_start && token.value != at_line_end && token.value != anywhere;
  }
  int others = -1;
  for (unsigned byte = 0; byte < 256; byte++) {
    const bool alone = byte_set_has(&named, byte);
    if (!alone && others < 0) others = (int)dfa->classes++;
    dfa->class_of[byte] = alone ? dfa->classes++ : (uint32_t)others;
  }
  for (size_t i = 0; i < expression->set_count; i++) split_classes(dfa, &expression->sets[i]);
  if (dfa->sees_words) split_classes(dfa, word_bytes());
}

static bool is_found(const struct dfa* dfa, uint32_t node) {
  const uint32_t place = dfa->place_in_found[node];
  return place < dfa->found_count && dfa->found[place] == node;
}

static void add_found(struct dfa* dfa, uint32_t node) {
  if (is_found(dfa, node)) return;
  dfa->place_in_found[node] = dfa->found_count;
  dfa->found[dfa->found_count++] = node;
}

// Finds the nodes that the state, or a match that begins here, reaches without a byte. True if one accepts.
static bool find_closure(struct dfa* dfa, const struct state* state, unsigned sides) {
  dfa->found_count = 0;
  add_found(dfa, dfa->nfa.start);
  for (uint32_t i = 0; i < state->member_count; i++) add_found(dfa, dfa->members[state->first_member + i]);
  for (uint32_t i = 0; i < dfa->found_count; i++) {
    const uint32_t index = dfa->found[i];
    const struct node node = dfa->nfa.nodes[index];
    if (node.kind == node_accept) return true;
    if (node.kind == node_fork) add_found(dfa, index + node.value);
    if (node.kind == node_fork || (node.kind == node_assertion && (node.value & sides))) {
      add_found(dfa, index + node.next);
    }
  }
  return false;
}

// Replaces the found nodes by their successors on a byte. Writing never overtakes reading.
static void consume_byte(struct dfa* dfa, uint8_t byte) {
  const uint32_t count = dfa->found_count;
  dfa->found_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t index = dfa->found[i];
    const struct node node = dfa->nfa.nodes[index];
    if (node.kind == node_byte ? node.value == byte
                               : node.kind == node_set && byte_set_has(&dfa->sets[node.value], byte)) {
      add_found(dfa, index + node.next);
    }
  }
}

static bool is_anchored(struct dfa* dfa) {
  if (find_closure(dfa, &(struct state){0}, anywhere & ~at_line_start)) return false;
  for (uint32_t i = 0; i < dfa->found_count; i++) {
    const struct node node = dfa->nfa.nodes[dfa->found[i]];
    if (node.kind == node_byte || node.kind == node_set) return false;
  }
  return true;
}

static bool resize_states(struct dfa* dfa, uint32_t capacity) {
  int16_t* table = realloc(dfa->table, sizeof *table * capacity * dfa->classes);
  if (!table) return false;
  dfa->table = table;
  struct state* states = realloc(dfa->states, capacity * sizeof *states);
  if (!states) return false;
  dfa->states = states;
  dfa->state_capacity = capacity;
  return true;
}

static bool resize_members(struct dfa* dfa, uint32_t capacity) {
  uint32_t* members = realloc(dfa->members, capacity * sizeof *members);
  if (!members) return false;
  dfa->members = members;
  dfa->member_capacity = capacity;
  return true;
}

// Grows the cache, within its bounds and the memory that there is, to take the found nodes as a state.
static bool make_room(struct dfa* dfa) {
  if (dfa->state_count == dfa->state_capacity) {
    uint32_t capacity = 2 * dfa->state_capacity;
    if (capacity * dfa->classes > kMaxEntries) capacity = kMaxEntries / dfa->classes;
    if (capacity == dfa->state_capacity || capacity > kMaxStates || !resize_states(dfa, capacity)) return false;
  }
  if (dfa->member_count + dfa->found_count <= dfa->member_capacity) return true;
  return dfa->member_capacity < kMaxMembers && resize_members(dfa, 2 * dfa->member_capacity);
}

static uint32_t add_state(struct dfa* dfa, struct state state) {
  memset(dfa->table + (size_t)dfa->state_count * dfa->classes, entry_unknown, dfa->classes * sizeof *dfa->table);
  dfa->states[dfa->state_count] = state;
  dfa->member_count += state.member_count;
  return dfa->state_count++;
}

// An empty cache has room for any one state, so matching never fails for want of memory.
static void empty_cache(struct dfa* dfa) {
  dfa->state_count = dfa->member_count = 0;
  memset(dfa->buckets, 0, sizeof dfa->buckets);
  add_state(dfa, (struct state){.before = side_edge});
}

static bool equals_found(const struct dfa* dfa, const struct state* state, enum side before) {
  if (state->before != before || state->member_count != dfa->found_count) return false;
  for (uint32_t i = 0; i < state->member_count; i++) {
    if (!is_found(dfa, dfa->members[state->first_member + i])) return false;
  }
  return true;
}

// The hash ignores the order of the nodes, so they need no sorting.
static uint16_t* bucket_of_found(struct dfa* dfa) {
  uint32_t hash = 0;
  for (uint32_t i = 0; i < dfa->found_count; i++) hash += dfa->found[i] * (dfa->found[i] + 40503);
  return &dfa->buckets[(hash * 2654435761u >> 16) % kBuckets];
}

// Works out one entry of the table, and stores it unless the cache had to be emptied.
// Out of line, so that the matching loop stays small and saves few registers.
__attribute__((noinline)) static int fill_entry(struct dfa* dfa, uint32_t row, uint8_t byte) {
  const uint32_t entry = row + dfa->class_of[byte];
  const struct state* from = &dfa->states[row / dfa->classes];
  enum side side = dfa->sees_words && byte_set_has(word_bytes(), byte) ? side_word : side_other;
  if (byte == '\n') side = side_edge;
  if (find_closure(dfa, from, BETWEEN(from->before, side))) return dfa->table[entry] = entry_match;
  consume_byte(dfa, byte);
  if (byte == '\n' || (dfa->anchored && dfa->found_count == 0)) return dfa->table[entry] = entry_no_match;

  uint16_t* bucket = bucket_of_found(dfa);
  uint32_t to = *bucket;
  while (to != 0 && !equals_found(dfa, &dfa->states[to], side)) to = dfa->states[to].same_bucket;
  const bool overflows = to == 0 && !make_room(dfa);
  if (overflows) empty_cache(dfa);
  if (to == 0) {
    memcpy(dfa->members + dfa->member_count, dfa->found, dfa->found_count * sizeof *dfa->found);
    to = *bucket = add_state(dfa, (struct state){dfa->member_count, dfa->found_count, *bucket, side});
  }
  const int16_t next_row = (int16_t)(to * dfa->classes);
  if (!overflows) dfa->table[entry] = next_row;
  return next_row;
}

bool dfa_match_line(struct dfa* dfa, const uint8_t** position) {
  const uint8_t* at = *position;
  const uint8_t* class_of = dfa->class_of;
  for (ptrdiff_t row = 0;; at++) {
    const int16_t* table = dfa->table;
    ptrdiff_t next;
    // The newline's entry is always negative, so the loop needs no bound.
#pragma GCC unroll 4
    for (; (next = table[row + class_of[*at]]) >= 0; at++) row = next;
    row = next == entry_unknown ? fill_entry(dfa, row, *at) : next;
    if (row < 0) {
      *position = at;
      return row == entry_match;
    }
  }
}

static const char* init_dfa(struct dfa* dfa, const struct expression* expression) {
  const char* error = nfa_build(&dfa->nfa, expression);
  if (error) return error;
  dfa->sets = expression->sets;
  find_classes(dfa, expression);
  const uint32_t nodes = dfa->nfa.count;
  dfa->found = calloc(nodes, 2 * sizeof *dfa->found);
  if (!dfa->found || !resize_states(dfa, kFirstStates) || !resize_members(dfa, nodes)) return GREP_OUT_OF_MEMORY;
  dfa->place_in_found = dfa->found + nodes;
  dfa->anchored = is_anchored(dfa);
  empty_cache(dfa);
  return NULL;
}

struct dfa* dfa_create(const struct expression* expression, const char** error) {
  struct dfa* dfa = calloc(1, sizeof *dfa);
  *error = dfa ? init_dfa(dfa, expression) : GREP_OUT_OF_MEMORY;
  if (!*error) return dfa;
  dfa_destroy(dfa);
  return NULL;
}

void dfa_destroy(struct dfa* dfa) {
  if (!dfa) return;
  free(dfa->nfa.nodes);
  free(dfa->table);
  free(dfa->states);
  free(dfa->members);
  free(dfa->found);
  free(dfa);
}
