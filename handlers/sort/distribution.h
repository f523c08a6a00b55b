// The measured phase of Sort, which leaves each host with the records of its range.
#pragma once

#include "../common/group.h"
#include "intake.h"

struct distribution {
  struct job job;  // its requests are whole records
  struct group group;
  const uint32_t* splitters;
  struct pile pile;
};

// Each prepares, starts with all other hosts, and marks the measured region.
void distribute_on_hosts(struct distribution* distribution);
void distribute_on_switches(struct distribution* distribution);
