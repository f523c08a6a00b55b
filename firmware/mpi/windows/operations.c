// Put, get and accumulate, at their origin.
#include <stdlib.h>
#include <string.h>

#include "../interface/entry.h"
#include "../messages/network.h"
#include "../types/types.h"
#include "window.h"

// Data goes by a put or get for each run, unless it has more runs than the first and they are shorter than the second.
#define FEW_RUNS 16
#define LONG_RUN_BYTES 1024
// An order carries at most this much, so that it is a short message and needs little memory.
#define ORDER_BYTES (32 << 10)
#define ORDER_RUNS 2048
_Static_assert(ORDER_BYTES + ORDER_RUNS * sizeof(struct run) + 64 <= UINT16_MAX, "an order's length");
// These keep the events and the posted receives of a window within bounds.
#define MOST_UNFINISHED 128
#define MOST_AWAITED 64

// One call's work. Its request stands for the local end of that.
struct operation {
  MPI_Win win;
  int rank;
  MPI_Request request;
  const char* given;   // the origin's data that is still to go, packed; null if it has none
  char* taken;         // where the rest of the result goes, likewise
  struct order order;  // that is being filled
  struct run* runs;
  size_t order_bytes;
};

struct completion {
  MPI_Win win;
  int rank;
  char* staging;
};

static void end_operation(MPI_Request request) {
  struct completion* completion = request->owner;
  MPI_Win win = completion->win;
  win->error = win->error ?: request->status.MPI_ERROR;
  if (request->is_detached && request->status.MPI_ERROR != ERR_UNREACHABLE) request->status.MPI_ERROR = MPI_SUCCESS;
  win->targets[completion->rank].unfinished--;
  win->unfinished--;
  free(completion->staging);
  free(completion);
}

static void end_message(MPI_Request message) {
  MPI_Request request = message->owner;
  request->status.MPI_ERROR = request->status.MPI_ERROR ?: message->status.MPI_ERROR;
  wmpi_advance(request);
}

// The operation is not over until this message is.
static void add_message(struct operation* operation, MPI_Request message) {
  operation->request->awaited++;
  message->owner = operation->request;
  message->on_complete = end_message;
  if (message->awaited == 0) end_message(message);
  wmpi_free_request(message);
}

// Whether the operation can go on.
static bool make_room(struct operation* operation) {
  while (operation->request->awaited > MOST_AWAITED) wmpi_await_event();
  return operation->request->status.MPI_ERROR == MPI_SUCCESS;
}

// The walk's addresses count from the base of the target's window.
static bool move_run(void* state, char* start, size_t bytes, MPI_Datatype type) {
  (void)type;
  struct operation* operation = state;
  const struct exposure* exposure = &operation->win->exposures[operation->rank];
  const int world_rank = wmpi_member(operation->win->comm->group, operation->rank);
  if (operation->taken != NULL) {
    wmpi_get(operation->request, operation->taken, bytes, world_rank, (uint32_t)(exposure->readable + (intptr_t)start));
    operation->taken += bytes;
  } else {
    wmpi_put(operation->request, operation->given, bytes, world_rank, (uint32_t)(exposure->writable + (intptr_t)start));
    operation->given += bytes;
  }
  return make_room(operation);
}

static void send_order(struct operation* operation) {
  struct order* order = &operation->order;
  const size_t bytes = operation->order_bytes;
  const size_t data_bytes = order->kind == ORDER_SWAP_IF_EQUAL ? 2 * bytes : operation->given != NULL ? bytes : 0;
  order->tag = operation->taken != NULL ? wmpi_next_answer_tag() : NO_ANSWER;
  wmpi_send_order(operation->win, operation->rank, *order, operation->runs, operation->given, data_bytes);
  if (operation->given != NULL) operation->given += data_bytes;
  if (order->tag != NO_ANSWER) {
    const struct envelope from = within(operation->win, operation->rank, order->tag, CHANNEL_PRIVATE);
    add_message(operation, wmpi_begin(MODE_RECEIVE, raw_span(operation->taken, bytes), from));
    operation->taken += bytes;
  }
  order->run_count = operation->order_bytes = 0;
}

static bool add_run(void* state, char* start, size_t count, MPI_Datatype type) {
  struct operation* operation = state;
  struct order* order = &operation->order;
  order->type = (uint8_t)type->number;
  while (count != 0) {
    const size_t taken = weir_min(count, (ORDER_BYTES - operation->order_bytes - 1) / type->size + 1);
    const int64_t offset = operation->win->exposures[operation->rank].readable + (intptr_t)start;
    operation->runs[order->run_count++] = (struct run){(uint32_t)offset, (uint32_t)taken};
    operation->order_bytes += taken * type->size;
    start += taken * wmpi_extent(type);
    count -= taken;
    if (operation->order_bytes < ORDER_BYTES && order->run_count < ORDER_RUNS) continue;
    send_order(operation);
    if (!make_room(operation)) return false;
  }
  return true;
}

static bool count_run(void* left, char* start, size_t bytes, MPI_Datatype type) {
  (void)start, (void)bytes, (void)type;
  return --*(long*)left >= 0;
}

static bool has_many_short_runs(struct span target) {
  long left = FEW_RUNS + (long)(span_bytes(target) / LONG_RUN_BYTES);
  if (!is_contiguous(target)) wmpi_walk(target, GRAIN_BYTES, count_run, &left);
  return left < 0;
}

// What a call asks for. A put has no operation and no result, and a get has no operation and nothing to give.
struct access {
  struct span given, result;
  int rank;
  MPI_Aint displacement;
  struct span target;  // with no base yet
  MPI_Op op;
  bool is_conditional;  // `given` then has the new value, and after it the one to compare
};

static void issue(struct operation* operation, const struct access* access) {
  const bool is_copy = access->op == MPI_OP_NULL;
  if (is_copy && !has_many_short_runs(access->target)) {
    wmpi_walk(access->target, GRAIN_BYTES, move_run, operation);
    return;
  }
  MPI_Op op = access->op ?: operation->taken != NULL ? MPI_NO_OP : MPI_REPLACE;
  operation->order = (struct order){.window = operation->win->exposures[access->rank].window,
                                    .kind = access->is_conditional ? ORDER_SWAP_IF_EQUAL : ORDER_UPDATE,
                                    .detail = (uint8_t)op->number};
  operation->runs = wmpi_allocate_unset(weir_min(span_bytes(access->target), (size_t)ORDER_RUNS) * sizeof(struct run));
  wmpi_walk(access->target, is_copy ? GRAIN_BYTES : GRAIN_PREDEFINED, add_run, operation);
  if (operation->order.run_count != 0) send_order(operation);
  free(operation->runs);
}

static MPI_Request begin(MPI_Win win, const struct access* access) {
  while (win->unfinished >= MOST_UNFINISHED) wmpi_await_event();
  const struct span given = access->given, result = access->result;
  // Its own count keeps the request from ending before all of it has been issued.
  MPI_Request request =
      wmpi_make_pending(result.type ? MODE_RECEIVE : MODE_OTHER, result.type ? result : raw_span(NULL, 0), win->comm);
  request->status.wmpi_bytes = span_bytes(request->span);
  struct operation operation = {.win = win, .rank = access->rank, .request = request};
  if (result.type != MPI_DATATYPE_NULL) operation.taken = request->staging ?: span_start(result);
  char* staging = given.type && !is_contiguous(given) ? wmpi_allocate_unset(span_bytes(given)) : NULL;
  if (staging != NULL) wmpi_pack(given, staging);
  if (given.type != MPI_DATATYPE_NULL) operation.given = staging ?: span_start(given);
  request->owner = wmpi_duplicate(&(struct completion){win, access->rank, staging}, sizeof(struct completion));
  request->on_complete = end_operation;
  wmpi_use_target(win, access->rank)->unfinished++;
  win->unfinished++;
  issue(&operation, access);
  if (request->awaited != 0) wmpi_advance(request);
  if (request->awaited == 0) wmpi_wake_threads();
  return request;
}

static int check_range(const struct exposure* exposure, struct span target) {
  const MPI_Aint last = (target.count - 1) * wmpi_extent(target.type), base = (MPI_Aint)target.base;
  const MPI_Aint low = base + target.type->true_lb + (last < 0 ? last : 0),
                 high = base + target.type->true_ub + (last > 0 ? last : 0);
  return low >= 0 && high <= exposure->bytes ? MPI_SUCCESS : MPI_ERR_RMA_RANGE;
}

// Origin and target must have as many bytes, and for an operation the same predefined type.
static int check_side(struct span side, const struct access* access) {
  REQUIRE(span_bytes(side) == span_bytes(access->target), MPI_ERR_TYPE);
  return access->op == MPI_OP_NULL || side.type->item == access->target.type->item ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int check_operation(const struct access* access) {
  MPI_Datatype item = access->target.type->item;
  REQUIRE(item != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  REQUIRE(access->op->function == NULL && (access->op != MPI_NO_OP || access->result.type != MPI_DATATYPE_NULL),
          MPI_ERR_OP);
  return access->op == MPI_REPLACE || access->op == MPI_NO_OP ? MPI_SUCCESS : wmpi_check_op(access->op, item);
}

static int perform(MPI_Win win, struct access access, struct wmpi_form form) {
  TRY(wmpi_check_items(access.target.count, access.target.type));
  REQUIRE(access.rank >= MPI_PROC_NULL && access.rank < win->comm->group->size, MPI_ERR_RANK);
  const bool has_work = access.rank != MPI_PROC_NULL && span_bytes(access.target) != 0;
  if (has_work) {
    if (access.op != MPI_OP_NULL) TRY(check_operation(&access));
    if (access.given.type != MPI_DATATYPE_NULL && !access.is_conditional) TRY(check_side(access.given, &access));
    if (access.result.type != MPI_DATATYPE_NULL) TRY(check_side(access.result, &access));
    REQUIRE(access.displacement >= 0, MPI_ERR_DISP);
    access.target.base = (char*)(access.displacement * win->exposures[access.rank].unit);
    TRY(check_range(&win->exposures[access.rank], access.target) ?: wmpi_gain_access(win, access.rank));
  }
  if (!has_work) return form.request != NULL ? wmpi_make_complete(&(MPI_Status){0}, form.request) : MPI_SUCCESS;
  MPI_Request request = begin(win, &access);
  form.request != NULL ? (void)(*form.request = request) : wmpi_free_request(request);
  return MPI_SUCCESS;
}

int wmpi_Put(const void* origin, int count, MPI_Datatype type, int rank, MPI_Aint displacement, int target_count,
             MPI_Datatype target_type, MPI_Win win, struct wmpi_form form) {
  const struct span given = span_of(origin, count, type), target = span_of(NULL, target_count, target_type);
  return wmpi_check_span(given)
             ?: perform(win, (struct access){.given = given, .rank = rank, displacement, target}, form);
}

int wmpi_Get(void* origin, int count, MPI_Datatype type, int rank, MPI_Aint displacement, int target_count,
             MPI_Datatype target_type, MPI_Win win, struct wmpi_form form) {
  const struct span result = span_of(origin, count, type), target = span_of(NULL, target_count, target_type);
  return wmpi_check_span(result) ?: perform(win, (struct access){.result = result, rank, displacement, target}, form);
}

int wmpi_Accumulate(const void* origin, int count, MPI_Datatype type, int rank, MPI_Aint displacement, int target_count,
                    MPI_Datatype target_type, MPI_Op op, MPI_Win win, struct wmpi_form form) {
  const struct span given = span_of(origin, count, type), target = span_of(NULL, target_count, target_type);
  REQUIRE(op != MPI_OP_NULL, MPI_ERR_OP);
  return wmpi_check_span(given)
             ?: perform(win, (struct access){.given = given, .rank = rank, displacement, target, op}, form);
}

int wmpi_Get_accumulate(const void* origin, int count, MPI_Datatype type, void* before, int result_count,
                        MPI_Datatype result_type, int rank, MPI_Aint displacement, int target_count,
                        MPI_Datatype target_type, MPI_Op op, MPI_Win win, struct wmpi_form form) {
  const struct span given = op == MPI_NO_OP ? (struct span){0} : span_of(origin, count, type);
  const struct span result = span_of(before, result_count, result_type),
                    target = span_of(NULL, target_count, target_type);
  REQUIRE(op != MPI_OP_NULL, MPI_ERR_OP);
  TRY(wmpi_check_span(result) ?: op == MPI_NO_OP ? MPI_SUCCESS : wmpi_check_span(given));
  return perform(win, (struct access){given, result, rank, displacement, target, op, false}, form);
}

int wmpi_Fetch_and_op(const void* origin, void* before, MPI_Datatype type, int rank, MPI_Aint displacement, MPI_Op op,
                      MPI_Win win) {
  return wmpi_Get_accumulate(origin, 1, type, before, 1, type, rank, displacement, 1, type, op, win,
                             (struct wmpi_form){0});
}

int wmpi_Compare_and_swap(const void* origin, const void* compared, void* before, MPI_Datatype type, int rank,
                          MPI_Aint displacement, MPI_Win win) {
  if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
  const struct span result = span_of(before, 1, type);
  TRY(wmpi_check_span(result) ?: wmpi_check_span(span_of(origin, 1, type)) ?: wmpi_check_span(span_of(compared, 1, type)));
  const enum wmpi_kind kind = type->kind;
  REQUIRE(kind == KIND_SIGNED || kind == KIND_UNSIGNED || kind == KIND_LOGICAL || kind == KIND_BYTE, MPI_ERR_TYPE);
  char both[2 * sizeof(__int128)];  // an order has its own copy
  memcpy(both, origin, type->size);
  memcpy(both + type->size, compared, type->size);
  const struct access access = {span_of(both, 2, type), result,      rank, displacement,
                                span_of(NULL, 1, type), MPI_REPLACE, true};
  return perform(win, access, (struct wmpi_form){0});
}
