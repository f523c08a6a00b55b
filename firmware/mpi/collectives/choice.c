// Which algorithm a collective uses. docs/mpi.md has the same table, and says how the sizes were found.
#include <stdlib.h>

#include "../collectives.h"

static const char* const algorithm_names[ALGORITHMS] = {[AUTO] = "auto",
                                                        [BINOMIAL] = "binomial",
                                                        [BINARY_TREE] = "binary_tree",
                                                        [CHAIN] = "chain",
                                                        [DOUBLING] = "doubling",
                                                        [HALVING] = "halving",
                                                        [RING] = "ring",
                                                        [BRUCK] = "bruck",
                                                        [PAIRWISE] = "pairwise",
                                                        [OVERLAPPED] = "overlapped"};

// The small algorithm serves up to some bytes in all, and the large one from some bytes for each rank.
static const struct rule {
  const char* name;
  enum algorithm small, medium, large;
  uint32_t most_small, most_small_each, least_large_each;
} rules[CHOICES] = {
    [FOR_BCAST] = {"bcast", BINOMIAL, BINARY_TREE, CHAIN, 64 << 10, 0, 32 << 10},
    [FOR_REDUCE] = {"reduce", BINOMIAL, HALVING, RING, 16 << 10, 0, 32 << 10},
    [FOR_ALLREDUCE] = {"allreduce", DOUBLING, HALVING, RING, 8 << 10, 0, 16 << 10},
    [FOR_REDUCE_SCATTER] = {"reduce_scatter", BINOMIAL, HALVING, RING, 0, 0, 16 << 10},
    [FOR_ALLGATHER] = {"allgather", BRUCK, BRUCK, RING, 0, 0, 8 << 10},
    [FOR_ALLTOALL] = {"alltoall", BRUCK, OVERLAPPED, PAIRWISE, 0, 256, 32 << 10},
};

static enum algorithm overrides[CHOICES];

// If the text starts with the word and then with one of the two ends, this moves past the word.
static bool takes(const char** text, const char* word, char end, char other_end) {
  const char* at = *text;
  while (*word != '\0' && *at == *word) at++, word++;
  if (*word != '\0' || (*at != end && *at != other_end)) return false;
  *text = at;
  return true;
}

// The setting is like "bcast=chain,allreduce=ring".
static void read_overrides(void) {
  for (const char* text = getenv("WEIR_MPI_ALGORITHMS") ?: ""; *text != '\0'; text += *text == ',') {
    const char* entry = text;
    enum choice choice = 0;
    while (choice < CHOICES && !takes(&text, rules[choice].name, '=', '=')) choice++;
    if (choice == CHOICES) wmpi_fatal("WEIR_MPI_ALGORITHMS names no collective that has a choice at '%s'", entry);
    const struct rule* rule = &rules[choice];
    const enum algorithm offered[] = {AUTO, rule->small, rule->medium, rule->large};
    size_t i = 0;
    for (text++; i < 4 && !takes(&text, algorithm_names[offered[i]], ',', '\0');) i++;
    if (i == 4) wmpi_fatal("WEIR_MPI_ALGORITHMS names no algorithm of %s at '%s'", rule->name, text);
    overrides[choice] = offered[i];
  }
}

enum algorithm wmpi_choose(enum choice choice, size_t bytes, int ranks) {
  static bool has_read;
  if (!has_read) read_overrides();
  has_read = true;
  const struct rule* rule = &rules[choice];
  if (overrides[choice] != AUTO) return overrides[choice];
  if (bytes <= rule->most_small + (size_t)rule->most_small_each * ranks) return rule->small;
  return bytes >= (size_t)rule->least_large_each * ranks ? rule->large : rule->medium;
}
