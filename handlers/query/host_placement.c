// Chooses where operators run, by timing them there. The search starts with all as near the host as they may be, and
// always goes on from the fastest split whose neighbours it has not tried. A short query has all its splits tried.
#include <inttypes.h>
#include <stdio.h>

#include "host_query.h"

// A sample cannot tell apart two splits whose times differ by less than one part in kTieParts.
enum { kMostTrials = 64, kTieParts = 50 };

static const uint64_t kOverflowed = UINT64_MAX;

struct trial {
  uint8_t sites[WEIR_QUERY_MAX_STREAMS];
  uint64_t time_ns;  // or kOverflowed
  bool expanded;
};

struct search {
  struct flow flow;
  uint32_t count;
  struct trial trials[kMostTrials];
  struct trial* chosen;
};

static struct search the_search;

static struct placement placement_of(struct query* query, const struct trial* trial) {
  struct placement placement = {{0}};
  for (uint32_t i = 0; i < query->plan->operator_count; i++) {
    placement.operators[trial->sites[i]] |= 1U << i;
    if (trial->sites[i] != WEIR_SITE_HOST) query_load_at(query, trial->sites[i]);
  }
  return placement;
}

// Tuples never flow back, so an operator takes along those that feed it, or those that it feeds.
static void move(const struct weir_query_plan* plan, uint8_t* sites, uint32_t moved, uint32_t site) {
  sites[moved] = (uint8_t)site;
  for (uint32_t i = 0; i < plan->operator_count; i++) {
    for (uint32_t side = 0; side < plan->operators[i].input_count; side++) {
      const uint32_t stream = plan->operators[i].inputs[side].stream;
      if (stream < plan->input_count) continue;
      const uint32_t feeder = stream - plan->input_count;
      if (sites[feeder] <= sites[i]) continue;
      if (i == moved) move(plan, sites, feeder, site);
      if (feeder == moved) move(plan, sites, i, site);
    }
  }
}

static bool is_worth_a_trial(const struct search* search, const struct trial* trial) {
  const struct weir_query_plan* plan = search->flow.query->plan;
  for (uint32_t i = 0; i < plan->operator_count; i++) {
    if ((plan->operators[i].sites >> trial->sites[i] & 1) == 0) return false;
  }
  for (uint32_t i = 0; i < search->count; i++) {
    if (memcmp(search->trials[i].sites, trial->sites, sizeof trial->sites) == 0) return false;
  }
  return search->count < kMostTrials;
}

static void time_trial(struct search* search, struct trial trial) {
  search->flow.placement = placement_of(search->flow.query, &trial);
  const uint64_t start = weir_time_ns();
  trial.time_ns = flow_run(&search->flow) ? weir_time_ns() - start : kOverflowed;
  trial.expanded = false;
  search->trials[search->count++] = trial;
  query_forget_results(search->flow.query);
}

static struct trial* fastest(struct search* search, bool unexpanded_only) {
  struct trial* best = NULL;
  for (struct trial* trial = search->trials; trial != search->trials + search->count; trial++) {
    if (!(unexpanded_only && trial->expanded) && (best == NULL || trial->time_ns < best->time_ns)) best = trial;
  }
  return best;
}

static void try_neighbours(struct search* search, struct trial* from) {
  const struct weir_query_plan* plan = search->flow.query->plan;
  from->expanded = true;
  for (uint32_t i = 0; i < plan->operator_count; i++) {
    for (uint32_t site = 0; site < WEIR_SITES; site++) {
      struct trial next = *from;
      move(plan, next.sites, i, site);
      if (is_worth_a_trial(search, &next)) time_trial(search, next);
    }
  }
}

static void put_cell(const char* text, const char* ending) {
  weir_output("placement.csv", text, strlen(text));
  weir_output("placement.csv", ending, strlen(ending));
}

void report_placement(void) {
  const struct search* search = &the_search;
  const struct trial* chosen = search->chosen;
  if (chosen == NULL) return;
  const struct weir_query_plan* plan = search->flow.query->plan;
  for (uint32_t i = 0; i < plan->operator_count; i++) {
    put_cell(plan->operators[i].name, ",");
    printf("%s: %s\n", plan->operators[i].name, kSiteNames[chosen->sites[i]]);
  }
  put_cell("sample_ns", ",chosen\n");
  for (const struct trial* trial = search->trials; trial != search->trials + search->count; trial++) {
    for (uint32_t i = 0; i < plan->operator_count; i++) put_cell(kSiteNames[trial->sites[i]], ",");
    char time[24] = "";
    if (trial->time_ns != kOverflowed) snprintf(time, sizeof time, "%" PRIu64, trial->time_ns);
    put_cell(time, trial == chosen ? ",true\n" : ",false\n");
  }
}

static uint32_t nearness_to_host(const struct trial* trial) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < WEIR_QUERY_MAX_STREAMS; i++) sum += trial->sites[i];
  return sum;
}

// Ties go to the host, which suffers least from what the sample missed. If no split fits, the flow fails and says why.
static void settle(struct search* search, struct flow* flow) {
  search->chosen = fastest(search, false);
  const uint64_t least = search->chosen->time_ns;
  for (struct trial* trial = search->trials; trial != search->trials + search->count; trial++) {
    if (trial->time_ns - least <= least / kTieParts && nearness_to_host(trial) > nearness_to_host(search->chosen))
      search->chosen = trial;
  }
  flow->placement = placement_of(flow->query, search->chosen);
  flow->may_overflow = least != kOverflowed;
}

void choose_next_placement(struct flow* flow) {
  query_forget_results(flow->query);
  the_search.chosen->time_ns = kOverflowed;
  settle(&the_search, flow);
}

void choose_placement(struct flow* flow, uint32_t sample) {
  const struct weir_query_plan* plan = flow->query->plan;
  struct trial latest = {0};
  bool has_choice = false;
  for (uint32_t i = 0; i < plan->operator_count; i++) {
    latest.sites[i] = (uint8_t)(31 - __builtin_clz(plan->operators[i].sites));
    has_choice |= plan->operators[i].sites != 1U << latest.sites[i];
  }
  if (!has_choice) {
    flow->placement = placement_of(flow->query, &latest);
    return;
  }

  const uint64_t start = weir_time_ns();
  static struct weir_file tuples;
  tuples = sample_of(flow, sample);
  struct search* search = &the_search;
  search->flow = *flow;
  search->flow.may_overflow = true;
  search->flow.tuples = &tuples;
  search->flow.bytes = (uint32_t)tuples.size;
  time_trial(search, latest);
  for (struct trial* from = NULL; (from = fastest(search, true)) != NULL;) try_neighbours(search, from);
  weir_metric("tuning_ns", (int64_t)(weir_time_ns() - start));
  settle(search, flow);
}
