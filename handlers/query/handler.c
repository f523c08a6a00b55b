// The query engine on a switch or a NIC. A team deals the stream among its cores in units of a few records.
#include <stdlib.h>
#include <unistd.h>

#include <weir/handler.h>

#include "outlet.h"

enum { kMostCpus = 64 };

static atomic_bool stopped;
static struct omissions last_omissions[kMostCpus];

_Noreturn void engine_fail(const char* message) { weir_fail(message); }

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes);
  if (memory == NULL) weir_refuse("query: its plan does not fit the memory of the switch or the NIC");
  return memory;
}

static void end_run(struct outlet* outlet, uint32_t overflowed) {
  const uint16_t queue = (uint16_t)outlet->args.overflow_queue;
  free(outlet->copy);
  free(outlet);
  if (queue != 0) weir_send(weir_source(), queue, &overflowed, sizeof overflowed);
}

// The rest of the stream is awaited, so that none of it is still on the links when the host tries again.
_Noreturn void engine_overflow(void* context, const char* message) {
  struct outlet* outlet = context;
  if (outlet->args.overflow_queue == 0) weir_refuse(message);
  outlet_end_unit(outlet);
  for (uint32_t at = (outlet->unit + 1) * outlet->unit_bytes; at < weir_stream_length(); at = weir_buffer_end(at)) {
    weir_release(weir_stream() + at);
    weir_stream_await(at + 1);
  }
  weir_release_all();
  outlet_close(outlet);
  end_run(outlet, true);
  _exit(0);
}

WEIR_HANDLER(query_load, const void* unused) {
  (void)unused;
  // A plan stays for the rest of the run. Its last word links it to the one before.
  static _Atomic(void*) latest;
  const size_t words = (weir_stream_length() + sizeof(void*) - 1) / sizeof(void*);
  void** plan = allocate((words + 1) * sizeof(void*));
  plan[words] = atomic_exchange(&latest, plan);
  weir_stream_take(plan, 0, weir_stream_length());
  weir_reply(&plan, sizeof plan);
}

WEIR_HANDLER(query_stop, const void* unused) {
  (void)unused;
  atomic_store(&stopped, true);
}

// Replies with those of the last run on that CPU.
WEIR_HANDLER(query_omissions, const uint32_t* cpu) { weir_reply(&last_omissions[*cpu], sizeof *last_omissions); }

WEIR_HANDLER(query_run, const struct query_args* args) {
  const struct weir_query_plan* plan = (const void*)args->plan;
  const struct record_format format = records_entering(plan, &args->placement, args->site);
  const uint32_t team = weir_team_size();
  struct outlet* outlet = allocate(sizeof *outlet);
  *outlet = (struct outlet){
      .args = *args, .format = records_entering(plan, &args->placement, args->site + 1), .in_team = team > 1};
  struct engine* engine = engine_create(plan, &args->placement, args->site, outlet_put, outlet);

  // While each core works on one unit, its next should be arriving. A record that the window cannot hold is copied.
  const uint32_t room = (weir_window() - 1) * weir_mtu();
  const uint32_t records = room / (2 * team) / format.bytes;
  const uint32_t unit_bytes = (records == 0 ? 1 : records) * format.bytes;
  char* const copy = unit_bytes > room ? allocate(unit_bytes) : NULL;
  outlet->unit_bytes = unit_bytes;
  outlet->copy = copy;

  uint32_t begin = 0;
  for (outlet->unit = weir_team_rank();; outlet->unit += team) {
    begin = outlet->unit * unit_bytes;
    weir_release(weir_stream() + begin);
    const uint32_t end = weir_stream_await(begin + (copy != NULL ? 1 : unit_bytes));
    if (end <= begin || (outlet->args.count_queue != 0 && atomic_load_explicit(&stopped, memory_order_relaxed))) break;
    if (copy != NULL) {
      weir_stream_take(copy, begin, unit_bytes);
      push_records(engine, format, copy, unit_bytes);
    } else {
      push_records(engine, format, weir_stream() + begin, end - begin);
    }
    outlet_end_unit(outlet);
  }
  const uint32_t length = weir_stream_length();
  const uint32_t bytes_read = weir_min(begin, length);
  weir_release_all();
  last_omissions[weir_cpu()] = engine_finish(engine);
  if (begin < length + unit_bytes) outlet_close(outlet);
  if (args->count_queue != 0) weir_send(weir_source(), (uint16_t)args->count_queue, &bytes_read, sizeof bytes_read);
  end_run(outlet, false);
}
