// Epochs: fences, posts and starts, locks, and the flushes that complete operations.
#include <stdlib.h>

#include <weir/process.h>

#include "../threads.h"
#include "window.h"

enum { ALL_TARGETS = -1 };

struct target* wmpi_use_target(MPI_Win win, int rank) {
  struct target* target = &win->targets[rank];
  if (!target->is_in_use) win->in_use[win->in_use_count++] = rank;
  target->is_in_use = true;
  target->win = win;
  return target;
}

// Returns the receive of its answer, if it has one.
static MPI_Request give_order(MPI_Win win, int rank, enum order_kind kind, int detail) {
  const struct order order = {.window = win->exposures[rank].window,
                              .tag = kind == ORDER_UNLOCK ? NO_ANSWER : wmpi_next_answer_tag(),
                              .kind = kind,
                              .detail = (uint8_t)detail};
  wmpi_send_order(win, rank, order, NULL, NULL, 0);
  if (order.tag == NO_ANSWER) return MPI_REQUEST_NULL;
  return wmpi_begin(MODE_RECEIVE, raw_span(NULL, 0), within(win, rank, order.tag, CHANNEL_PRIVATE));
}

static void await(MPI_Win win, MPI_Request request) {
  const int error = request != MPI_REQUEST_NULL ? wmpi_finish(request, MPI_STATUS_IGNORE) : MPI_SUCCESS;
  win->error = win->error ?: error;
}

static int take_error(MPI_Win win) {
  const int error = win->error;
  win->error = MPI_SUCCESS;
  return error;
}

// It always polls, since a rank may spin on its own window with nothing but this call.
static void finish_locally(MPI_Win win, int rank) {
  wmpi_poll();
  while (rank == ALL_TARGETS ? win->unfinished != 0 : win->targets[rank].unfinished != 0) wmpi_await_event();
}

// Another thread must not take the flush for done while its answer is still to come.
static MPI_Request confirm(MPI_Win win, int rank) {
  if (!win->targets[rank].is_unconfirmed) return MPI_REQUEST_NULL;
  MPI_Request answer = give_order(win, rank, ORDER_FLUSH, 0);
  win->targets[rank].is_unconfirmed |= wmpi_has_other_threads();
  return answer;
}

static void flush(MPI_Win win, int rank) {
  await(win, confirm(win, rank));
  finish_locally(win, rank);
}

int wmpi_flush_targets(MPI_Win win) {
  MPI_Request answers[BATCH] = {MPI_REQUEST_NULL};
  const int count = win->in_use_count;
  for (int i = 0; i < count + weir_min(count, BATCH); i++) {
    const int slot = i < count ? i % BATCH : i - count;
    await(win, answers[slot]);
    answers[slot] = i < count ? confirm(win, win->in_use[i]) : MPI_REQUEST_NULL;
  }
  finish_locally(win, ALL_TARGETS);
  if (wmpi_has_other_threads()) return take_error(win);
  while (win->in_use_count != 0) win->targets[win->in_use[--win->in_use_count]].is_in_use = false;
  return take_error(win);
}

// While one thread waits for a lock, the others that want the same wait for that thread.
static void acquire(MPI_Win win, int rank, int type) {
  struct target* target = &win->targets[rank];
  while (target->is_locking) wmpi_await_event();
  if (target->lock != 0) return;
  target->is_locking = true;
  await(win, give_order(win, rank, ORDER_LOCK, type));
  target->is_locking = false;
  target->lock = type;
  wmpi_wake_threads();
}

static void release(MPI_Win win, int rank) {
  if (win->targets[rank].lock != 0) give_order(win, rank, ORDER_UNLOCK, 0);
  win->targets[rank].lock = 0;
}

int wmpi_gain_access(MPI_Win win, int rank) {
  if (win->epoch == EPOCH_LOCK_ALL) acquire(win, rank, MPI_LOCK_SHARED);
  if (win->epoch == EPOCH_LOCK_ALL || win->epoch == EPOCH_LOCK_ALL_UNCHECKED) return MPI_SUCCESS;
  return (win->epoch == EPOCH_NONE ? win->is_after_fence : win->targets[rank].is_in_epoch) ? MPI_SUCCESS
                                                                                           : MPI_ERR_RMA_SYNC;
}

static int check_assertion(int assertion, int allowed) { return assertion & ~allowed ? MPI_ERR_ASSERT : MPI_SUCCESS; }

int wmpi_Win_fence(int assertion, MPI_Win win) {
  TRY(check_assertion(assertion, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
  REQUIRE(win->epoch == EPOCH_NONE && win->completions == NULL, MPI_ERR_RMA_SYNC);
  const int error = wmpi_flush_targets(win);
  win->is_after_fence = !(assertion & MPI_MODE_NOSUCCEED);
  return wmpi_barrier(win->comm) ?: error;
}

static int rank_in_window(MPI_Win win, MPI_Group group, int i) {
  return wmpi_rank_in(win->comm->group, wmpi_member(group, i));
}

static int check_group(MPI_Win win, MPI_Group group) {
  for (int i = 0; i < group->size; i++) REQUIRE(rank_in_window(win, group, i) != MPI_UNDEFINED, MPI_ERR_GROUP);
  return MPI_SUCCESS;
}

static MPI_Request begin_signal(enum mode mode, MPI_Win win, MPI_Group group, int i, int tag) {
  return wmpi_begin(mode, raw_span(NULL, 0), within(win, rank_in_window(win, group, i), tag, CHANNEL_PRIVATE));
}

int wmpi_Win_post(MPI_Group group, int assertion, MPI_Win win) {
  TRY(check_assertion(assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT) ?: check_group(win, group));
  REQUIRE(win->completions == NULL, MPI_ERR_RMA_SYNC);
  win->completions = wmpi_allocate(group->size * sizeof(MPI_Request));
  win->completion_count = group->size;
  for (int i = 0; i < group->size && !(assertion & MPI_MODE_NOCHECK); i++)
    wmpi_free_request(begin_signal(MODE_STANDARD, win, group, i, TAG_POSTED));
  for (int i = 0; i < group->size; i++) win->completions[i] = begin_signal(MODE_RECEIVE, win, group, i, TAG_COMPLETED);
  return MPI_SUCCESS;
}

int wmpi_Win_start(MPI_Group group, int assertion, MPI_Win win) {
  TRY(check_assertion(assertion, MPI_MODE_NOCHECK) ?: check_group(win, group));
  REQUIRE(win->epoch == EPOCH_NONE, MPI_ERR_RMA_SYNC);
  win->epoch = EPOCH_START;
  win->started = RETAIN(group);
  for (int i = 0; i < group->size; i++) {
    if (!(assertion & MPI_MODE_NOCHECK)) await(win, begin_signal(MODE_RECEIVE, win, group, i, TAG_POSTED));
    win->targets[rank_in_window(win, group, i)].is_in_epoch = true;
  }
  return take_error(win);
}

int wmpi_Win_complete(MPI_Win win) {
  REQUIRE(win->epoch == EPOCH_START, MPI_ERR_RMA_SYNC);
  const int error = wmpi_flush_targets(win);
  for (int i = 0; i < win->started->size; i++) {
    wmpi_free_request(begin_signal(MODE_STANDARD, win, win->started, i, TAG_COMPLETED));
    win->targets[rank_in_window(win, win->started, i)].is_in_epoch = false;
  }
  wmpi_release_group(win->started);
  win->epoch = EPOCH_NONE;
  return error;
}

int wmpi_Win_wait(MPI_Win win) {
  REQUIRE(win->completions != NULL, MPI_ERR_RMA_SYNC);
  for (int i = 0; i < win->completion_count; i++) await(win, win->completions[i]);
  free(win->completions);
  win->completions = NULL;
  return take_error(win);
}

int wmpi_Win_test(MPI_Win win, int* done) {
  REQUIRE(win->completions != NULL, MPI_ERR_RMA_SYNC);
  wmpi_poll();
  *done = true;
  for (int i = 0; i < win->completion_count; i++) *done &= win->completions[i]->awaited == 0;
  if (!*done) wmpi_pause();
  return *done ? wmpi_Win_wait(win) : MPI_SUCCESS;
}

static int check_rank(MPI_Win win, int rank) {
  return rank >= 0 && rank < win->comm->group->size ? MPI_SUCCESS : MPI_ERR_RANK;
}

int wmpi_Win_lock(int type, int rank, int assertion, MPI_Win win) {
  REQUIRE(type == MPI_LOCK_EXCLUSIVE || type == MPI_LOCK_SHARED, MPI_ERR_LOCKTYPE);
  if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
  TRY(check_assertion(assertion, MPI_MODE_NOCHECK) ?: check_rank(win, rank));
  REQUIRE((win->epoch == EPOCH_NONE || win->epoch == EPOCH_LOCKS) && !win->targets[rank].is_in_epoch, MPI_ERR_RMA_SYNC);
  win->epoch = EPOCH_LOCKS;
  win->locked_count++;
  win->targets[rank].is_in_epoch = true;
  if (!(assertion & MPI_MODE_NOCHECK)) acquire(win, rank, type);
  return take_error(win);
}

int wmpi_Win_unlock(int rank, MPI_Win win) {
  if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
  TRY(check_rank(win, rank));
  REQUIRE(win->epoch == EPOCH_LOCKS && win->targets[rank].is_in_epoch, MPI_ERR_RMA_SYNC);
  flush(win, rank);
  release(win, rank);
  win->targets[rank].is_in_epoch = false;
  if (--win->locked_count == 0) win->epoch = EPOCH_NONE;
  return take_error(win);
}

// Another rank's lock is taken when it is first needed. Our own is taken now, since loads and stores need it too.
int wmpi_Win_lock_all(int assertion, MPI_Win win) {
  TRY(check_assertion(assertion, MPI_MODE_NOCHECK));
  REQUIRE(win->epoch == EPOCH_NONE, MPI_ERR_RMA_SYNC);
  win->epoch = assertion & MPI_MODE_NOCHECK ? EPOCH_LOCK_ALL_UNCHECKED : EPOCH_LOCK_ALL;
  return wmpi_gain_access(win, win->comm->group->rank) ?: take_error(win);
}

int wmpi_Win_unlock_all(MPI_Win win) {
  REQUIRE(win->epoch == EPOCH_LOCK_ALL || win->epoch == EPOCH_LOCK_ALL_UNCHECKED, MPI_ERR_RMA_SYNC);
  const int error = wmpi_flush_targets(win);
  for (int rank = 0; win->epoch == EPOCH_LOCK_ALL && rank < win->comm->group->size; rank++) release(win, rank);
  win->epoch = EPOCH_NONE;
  return error ?: take_error(win);
}

static int check_passive(MPI_Win win, int rank) {
  if (rank != ALL_TARGETS) TRY(check_rank(win, rank));
  const bool is_locked = win->epoch == EPOCH_LOCKS && (rank == ALL_TARGETS || win->targets[rank].is_in_epoch);
  return is_locked || win->epoch == EPOCH_LOCK_ALL || win->epoch == EPOCH_LOCK_ALL_UNCHECKED ? MPI_SUCCESS
                                                                                             : MPI_ERR_RMA_SYNC;
}

int wmpi_Win_flush(int rank, MPI_Win win) {
  if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
  TRY(check_passive(win, rank));
  flush(win, rank);
  return take_error(win);
}

int wmpi_Win_flush_all(MPI_Win win) { return check_passive(win, ALL_TARGETS) ?: wmpi_flush_targets(win); }

int wmpi_Win_flush_local(int rank, MPI_Win win) {
  if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
  TRY(check_passive(win, rank));
  finish_locally(win, rank);
  return take_error(win);
}

int wmpi_Win_flush_local_all(MPI_Win win) {
  TRY(check_passive(win, ALL_TARGETS));
  finish_locally(win, ALL_TARGETS);
  return take_error(win);
}

// A window has one copy. But a program may spin on this call, while it waits for another rank's operation.
int wmpi_Win_sync(MPI_Win win) {
  (void)win;
  wmpi_poll();
  if (weir_process->ranks_per_node > 1 || wmpi_has_other_threads()) wmpi_pause();
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return MPI_SUCCESS;
}
