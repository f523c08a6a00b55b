// Sending orders. One that has no answer waits while an earlier message to its target is still leaving, so that a
// stream of small accumulations shares a few messages.
#include <stdlib.h>
#include <string.h>

#include "window.h"

#define PARCEL_BYTES 4096
#define MOST_LEAVING 64

int wmpi_next_answer_tag(void) {
  static unsigned answers;
  return FIRST_ANSWER_TAG + (int)(answers++ % (1U << 30));
}

static void send_parcel(struct target* target);

static void end_parcel(MPI_Request send) {
  struct target* target = send->owner;
  MPI_Win win = target->win;
  win->error = win->error ?: send->status.MPI_ERROR;
  target->unfinished--;
  win->unfinished--;
  if (--target->leaving == 0) send_parcel(target);
}

// It may be called for an event, and so must not poll as wmpi_start() does.
static void send_parcel(struct target* target) {
  if (target->parcel == NULL) return;
  MPI_Win win = target->win;
  const struct envelope to = within(win, (int)(target - win->targets), 0, CHANNEL_WINDOWS);
  MPI_Request send = wmpi_make_request(MODE_STANDARD, raw_span(target->parcel, target->parcel_bytes), to);
  send->on_complete = end_parcel;
  send->owner = target;
  target->leaving++;
  target->unfinished++;
  win->unfinished++;
  wmpi_start_send(send);
  wmpi_free_request(send);
  send->staging = target->parcel;
  target->parcel = NULL;
  target->parcel_bytes = 0;
}

void wmpi_send_order(MPI_Win win, int rank, struct order order, const struct run* runs, const void* data,
                     size_t bytes) {
  while (win->targets[rank].leaving >= MOST_LEAVING) wmpi_await_event();
  struct target* target = wmpi_use_target(win, rank);
  const size_t run_bytes = order.run_count * sizeof *runs;
  order.bytes = (uint16_t)((sizeof order + run_bytes + bytes + 7) & ~7UL);
  if (target->parcel_bytes + order.bytes > PARCEL_BYTES) send_parcel(target);
  const bool waits =
      order.kind == ORDER_UPDATE && order.tag == NO_ANSWER && target->leaving != 0 && order.bytes < PARCEL_BYTES / 2;
  if (target->parcel == NULL) target->parcel = wmpi_allocate_unset(waits ? PARCEL_BYTES : order.bytes);
  char* place = target->parcel + target->parcel_bytes;
  memset(place + order.bytes - 8, 0, 8);  // its padding is sent too
  *(struct order*)place = order;
  if (run_bytes != 0) memcpy(place + sizeof order, runs, run_bytes);
  if (bytes != 0) memcpy(place + sizeof order + run_bytes, data, bytes);
  target->parcel_bytes += order.bytes;
  target->is_unconfirmed = order.tag == NO_ANSWER;
  if (!waits) send_parcel(target);
}
