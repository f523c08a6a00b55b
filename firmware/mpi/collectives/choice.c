// Which algorithm a collective uses. The borders are where one overtakes another on the shipped systems.
#include <stdlib.h>

#include <weir/process.h>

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

// The small algorithm serves up to some bytes in all and for each rank, and the large one from some for each rank.
struct borders {
  uint32_t most_small, most_small_each, least_large_each;
};

#define KIB 1024
#define NEVER UINT32_MAX

static const struct rule {
  const char* name;
  enum algorithm small, medium, large;
  struct borders on_seastar, on_adapter;
} rules[CHOICES] = {
    [FOR_BCAST] = {"bcast", BINOMIAL, BINARY_TREE, CHAIN, {8 * KIB, 0, 16 * KIB}, {1024 * KIB, 0, 256 * KIB}},
    [FOR_REDUCE] = {"reduce", BINOMIAL, HALVING, RING, {4 * KIB, 0, 8 * KIB}, {64 * KIB, 0, 128 * KIB}},
    [FOR_ALLREDUCE] = {"allreduce", DOUBLING, HALVING, RING, {4 * KIB, 0, 8 * KIB}, {16 * KIB, 0, 128 * KIB}},
    [FOR_REDUCE_SCATTER] = {"reduce_scatter", BINOMIAL, HALVING, RING, {0, 0, 8 * KIB}, {0, 0, 128 * KIB}},
    [FOR_ALLGATHER] = {"allgather", BRUCK, BRUCK, RING, {0, 0, 8 * KIB}, {0, 0, 32 * KIB}},
    [FOR_ALLTOALL] = {"alltoall", BRUCK, OVERLAPPED, PAIRWISE, {0, 512, NEVER}, {0, 4 * KIB, NEVER}},
};

static bool is_on_seastar(void) { return weir_process->nic_mode || weir_process->mtu == 0; }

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
    if (choice == CHOICES)
      wmpi_fatal(
          "algorithms: '%s' does not start with bcast=, reduce=, allreduce=, reduce_scatter=, allgather= or alltoall=",
          entry);
    const struct rule* rule = &rules[choice];
    const enum algorithm offered[] = {AUTO, rule->small, rule->medium, rule->large};
    size_t i = 0;
    for (text++; i < 4 && !takes(&text, algorithm_names[offered[i]], ',', '\0');) i++;
    if (i == 4)
      wmpi_fatal("algorithms: %s may be auto, %s, %s or %s, but not '%s'", rule->name, algorithm_names[rule->small],
                 algorithm_names[rule->medium], algorithm_names[rule->large], text);
    overrides[choice] = offered[i];
  }
}

enum algorithm wmpi_choose(enum choice choice, size_t bytes, int ranks) {
  static bool has_read;
  if (!has_read) read_overrides();
  has_read = true;
  const struct rule* rule = &rules[choice];
  if (overrides[choice] != AUTO) return overrides[choice];
  const struct borders* borders = is_on_seastar() ? &rule->on_seastar : &rule->on_adapter;
  if (bytes <= borders->most_small + (size_t)borders->most_small_each * ranks) return rule->small;
  return bytes >= (size_t)borders->least_large_each * ranks ? rule->large : rule->medium;
}

// More segments fill a pipeline sooner, and cost more messages. The sum is least where the two are equal.
int wmpi_count_segments(size_t bytes, int depth) {
  // What the network carries in the time that a message costs.
  const size_t bytes_per_message = (is_on_seastar() ? 16 : 128) * KIB, longest = 8 * bytes_per_message;
  size_t count = 1;
  while (count * count * bytes_per_message < bytes * (depth - 1) || bytes / count > longest) count++;
  return (int)count;
}
