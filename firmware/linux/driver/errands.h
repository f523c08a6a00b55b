// What a process has set going on other processors, and may leave unfinished.
#pragma once

#include <linux/xarray.h>

#include "weir.h"

struct weir_errands {
  struct xarray queues;  // on which answers may come, by their node and queue
  struct list_head streams;
};

int weir_errands_start(struct weir_adapter* adapter);
int weir_note_posted(struct weir_adapter* adapter, struct weir_errands* errands, const struct weir_work* work,
                     const void* data);
void weir_note_done(struct weir_errands* errands, const struct weir_work* work);
// Returns when the handlers have, and all answers are thrown away.
void weir_finish_errands(struct weir_adapter* adapter, struct weir_errands* errands);
