#include "contexts.h"

#include "../threads.h"

#define WORDS (CONTEXTS / 64)
// The world's own bit need not be sent, so a rank sets that if it may be choosing another context at the same time.
#define MAY_RACE 1U

struct context_set {
  uint64_t words[WORDS];
};

static struct context_set taken = {{3}};  // the world's and MPI_COMM_SELF's
static int agreements;                    // that are under way

static bool has(const struct context_set* set, int context) { return set->words[context / 64] >> context % 64 & 1; }

void wmpi_free_context(int context) { taken.words[context / 64] &= ~(1ULL << context % 64); }

static int unite(const struct electorate* ranks, uint64_t words[], int count) {
  struct context_set theirs;
  const struct span ours = span_of(words, count, MPI_UINT64_T);
  TRY(wmpi_allreduce(ours, MPI_BOR, ranks->local));
  if (!ranks->has_two_sides) return MPI_SUCCESS;
  TRY(wmpi_swap_by_leaders(ours, span_of(theirs.words, count, ours.type), ranks->leader, ranks->other, ranks->local));
  wmpi_combine(MPI_BOR, theirs.words, ours);
  return MPI_SUCCESS;
}

// Where agreements may race, each starts its search somewhere else, and a second round shows whether any rank lost.
static int agree(const struct electorate* ranks, int* context) {
  const bool is_one_comm = ranks->has_two_sides == ranks->local->is_inter;
  const uint64_t salt = is_one_comm ? (uint64_t)ranks->local->context << 32 | member(ranks->local, 0).tag : 0;
  for (uint64_t attempt = 1;; attempt++) {
    struct context_set anywhere = taken;
    if (wmpi_task == NULL && !wmpi_is_threaded && agreements == 1) anywhere.words[0] &= ~(uint64_t)MAY_RACE;
    TRY(unite(ranks, anywhere.words, WORDS));
    const bool may_race = anywhere.words[0] & MAY_RACE;
    anywhere.words[0] |= MAY_RACE;
    const int first = may_race ? (int)((salt + 1) * attempt * 0x9e3779b97f4a7c15 >> 40) % CONTEXTS : 0;
    int tried = 0;
    while (tried < CONTEXTS && has(&anywhere, (first + tried) % CONTEXTS)) tried++;
    REQUIRE(tried < CONTEXTS, ERR_NO_CONTEXT);
    const int candidate = (first + tried) % CONTEXTS;
    const bool was_taken = has(&taken, candidate);
    taken.words[candidate / 64] |= 1ULL << candidate % 64;
    uint64_t any_lost = was_taken;
    const int error = may_race ? unite(ranks, &any_lost, 1) : MPI_SUCCESS;
    if (error == MPI_SUCCESS && !any_lost) {
      *context = candidate;
      return MPI_SUCCESS;
    }
    if (!was_taken) wmpi_free_context(candidate);
    TRY(error);
  }
}

int wmpi_agree_on_context(struct electorate ranks, int* context) {
  agreements++;
  const int error = agree(&ranks, context);
  agreements--;
  return error;
}
