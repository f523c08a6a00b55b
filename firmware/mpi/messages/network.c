// Puts and gets, and what each event means.
#include "network.h"

#include <weir/process.h>

#include "../../runtime/process/calls.h"
#include "../threads.h"

#define EXPECTED_EVENTS 32768
#define LATE_READ_EVENTS (1 << 20)

struct network wmpi_network;
static int unanswered;  // sends whose data a receiver may yet get

void wmpi_expect_ok(int code, const char* what) {
  if (code != PTL_OK) wmpi_fatal("MPI cannot %s: %s", what, PtlErrorStr(code));
}

// The newest entry of a portal is tried first.
static ptl_handle_md_t expose(enum portal portal, uint64_t bits, ptl_handle_eq_t queue, unsigned options) {
  const uint32_t start = portal == PORTAL_READS ? weir_process->start : weir_process->writable;
  const ptl_md_t md = {.start = (void*)(uintptr_t)start,
                       .length = weir_process->end - start,
                       .threshold = PTL_MD_THRESH_INF,
                       .options = options | PTL_MD_EVENT_START_DISABLE,
                       .eq_handle = queue};
  ptl_handle_me_t entry = 0;
  ptl_handle_md_t handle = 0;
  wmpi_expect_ok(PtlMEAttach(wmpi_network.interface, portal, ANY_PROCESS, bits, ~(uint64_t)BIT_ONE_SIDED, PTL_RETAIN,
                             PTL_INS_BEFORE, &entry)
                     ?: PtlMDAttach(entry, md, PTL_RETAIN, &handle),
                 "open a portal");
  return handle;
}

static ptl_handle_md_t serve_reads(int queue, size_t events) {
  wmpi_expect_ok(PtlEQAlloc(wmpi_network.interface, events, PTL_EQ_HANDLER_NONE, &wmpi_network.queues[queue]),
                 "make an event queue");
  return expose(PORTAL_READS, 0, wmpi_network.queues[queue], PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE);
}

void wmpi_expose_memory(void) {
  expose(PORTAL_READS, BIT_ONE_SIDED, PTL_EQ_NONE, PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE | PTL_MD_TRUNCATE);
  expose(PORTAL_NOTICES, BIT_ONE_SIDED, PTL_EQ_NONE, PTL_MD_OP_PUT | PTL_MD_MANAGE_REMOTE | PTL_MD_TRUNCATE);
}

void wmpi_open_network(void) {
  if (weir_process->ranks > MOST_RANKS) wmpi_fatal("MPI allows at most %d ranks", MOST_RANKS);
  wmpi_network.eager_limit = wmpi_setting("WEIR_MPI_EAGER_LIMIT", 128 << 10, 16 << 20);
  wmpi_expect_ok(PtlInit(&(int){0}) ?: PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, NULL, &wmpi_network.interface),
                 "open Portals");
  wmpi_network.outgoing = serve_reads(EXPECTED, EXPECTED_EVENTS);
  // Notices have no data, so the descriptor that takes them serves for gets too.
  wmpi_network.incoming = expose(PORTAL_NOTICES, 0, wmpi_network.queues[EXPECTED], PTL_MD_OP_PUT);
  wmpi_network.queue_count = LATE_READS;
  wmpi_open_credit();
  wmpi_open_receives();
  weir_job_barrier();  // a message to a rank that has no entries yet would be dropped
}

// Portals may be out of room until earlier sends have left.
#define INITIATE(call)                                                               \
  do {                                                                               \
    int code = PTL_OK;                                                               \
    while ((code = (call)) == PTL_NO_SPACE) weir_sleep_until(weir_time_ns() + 1000); \
    wmpi_expect_ok(code, "send, perhaps from a buffer outside its memory");          \
  } while (0)

static uint32_t offset_in_memory(const char* data, size_t bytes, uint32_t start) {
  if (bytes == 0) return 0;
  const uintptr_t offset = (uintptr_t)data - start, room = weir_process->end - start;
  if (offset > room || bytes > room - offset)
    wmpi_fatal("MPI cannot %s %zu bytes at %p, which are outside its memory",
               start == weir_process->start ? "send" : "receive", bytes, (void*)data);
  return (uint32_t)offset;
}

// A long or guarded send awaits, beside its own end, an ack from where it landed or a get from a late receiver.
void wmpi_put_message(MPI_Request send, uint64_t protocol, bool asks_for_credit) {
  const size_t bytes = span_bytes(send->span);
  const uint32_t offset = offset_in_memory(send->staging ?: span_start(send->span), bytes, weir_process->start);
  const struct envelope to = send->envelope;
  const int source = to.channel == CHANNEL_USER ? to.comm->group->rank : (int)weir_process->rank;
  if (protocol != 0) {
    send->awaited++;
    // Receivers may get all of them while this rank computes. The usual queue is kept small, since it is all touched.
    if (++unanswered == EXPECTED_EVENTS / 4 && wmpi_network.queue_count == LATE_READS)
      serve_reads(wmpi_network.queue_count++, LATE_READ_EVENTS);
  }
  INITIATE(PtlPutRegion(wmpi_network.outgoing, offset, bytes, protocol != 0 ? PTL_ACK_REQ : PTL_NO_ACK_REQ,
                        weir_id_of_rank(world_rank_of(to)), PORTAL_MESSAGES, 0, protocol | match_bits(to, source), 0,
                        pair_of(offset, name_of(send) | (asks_for_credit ? DATA_ASKS_FOR_CREDIT : 0))));
}

void wmpi_notify(ptl_process_id_t whom, enum notice notice, uint32_t send) {
  INITIATE(PtlPutRegion(wmpi_network.outgoing, 0, 0, PTL_NO_ACK_REQ, whom, PORTAL_NOTICES, 0,
                        pair_of(notice, name_of(request_named(send))), 0, 0));
}

static void get(MPI_Request request, char* data, size_t bytes, ptl_process_id_t from, uint32_t bits, uint32_t offset) {
  INITIATE(PtlGetRegion(wmpi_network.incoming, offset_in_memory(data, bytes, weir_process->writable), bytes, from,
                        PORTAL_READS, 0, pair_of(name_of(request), bits), offset));
}

void wmpi_pull(MPI_Request receive, const struct message* message) {
  get(receive, receive->staging ?: span_start(receive->span), receive->status.wmpi_bytes, message->sender,
      name_of(message->send), message->offset);
}

void wmpi_put(MPI_Request request, const char* data, size_t bytes, int world_rank, uint32_t offset) {
  request->awaited += 2;
  INITIATE(PtlPutRegion(wmpi_network.outgoing, offset_in_memory(data, bytes, weir_process->start), bytes, PTL_ACK_REQ,
                        weir_id_of_rank(world_rank), PORTAL_NOTICES, 0, BIT_ONE_SIDED, offset, name_of(request)));
}

void wmpi_get(MPI_Request request, char* data, size_t bytes, int world_rank, uint32_t offset) {
  request->awaited++;
  get(request, data, bytes, weir_id_of_rank(world_rank), BIT_ONE_SIDED, offset);
}

// The ack of a long message comes only when all of it has landed. By then the answer may be on its way, too soon for
// the sender to post a receive, and would be sent twice. So a receiver that sees one begin to land says so at once.
// Each such message has both a notice and an ack, and the later of the two means nothing.
static bool is_first_news(MPI_Request send, int notices) {
  const bool is_first = send->notices_ahead * notices >= 0;
  send->notices_ahead += notices;
  return is_first;
}

static void handle_notice(const ptl_event_t* event) {
  const enum notice notice = event->match_bits >> 32;
  MPI_Request send = request_named(event->match_bits);
  if (notice == NOTICE_WAKE) return;
  if (notice == NOTICE_ROOM || notice == NOTICE_FULL) {
    wmpi_renew_credit((int)weir_rank_of_id(event->initiator), notice == NOTICE_FULL);
  } else if (notice == NOTICE_CANCEL) {
    if (wmpi_withdraw_unexpected(event->initiator, send))
      wmpi_notify(event->initiator, NOTICE_CANCELLED, name_of(send));
  } else if (notice == NOTICE_CANCELLED || is_first_news(send, 1)) {
    send->status.wmpi_cancelled = notice == NOTICE_CANCELLED;
    unanswered--;
    wmpi_advance(send);
  }
}

static void handle_expected(const ptl_event_t* event) {
  const bool lands_long = event->mlength > wmpi_network.eager_limit;
  if (event->type == PTL_EVENT_PUT_START) {
    if (lands_long) wmpi_notify(event->initiator, NOTICE_LANDING, (uint32_t)event->hdr_data);
    return;
  }
  const bool acks_message = event->type == PTL_EVENT_ACK && event->pt_index == PORTAL_MESSAGES;
  if (acks_message && lands_long && !is_first_news(request_named(event->hdr_data), -1)) return;
  unanswered -= acks_message || event->type == PTL_EVENT_GET_END;
  MPI_Request request = event->type == PTL_EVENT_PUT_END     ? event->md.user_ptr
                        : event->type == PTL_EVENT_GET_END   ? request_named(event->match_bits)
                        : event->type == PTL_EVENT_REPLY_END ? request_named(event->match_bits >> 32)
                                                             : request_named(event->hdr_data);
  const bool failed = event->ni_fail_type != PTL_NI_OK;
  if (request == NULL) {
    if (failed) wmpi_raise_Comm(MPI_COMM_WORLD, ERR_UNREACHABLE, "MPI");
    if (!failed && event->type == PTL_EVENT_PUT_END) handle_notice(event);
    return;
  }
  if (request->awaited == 0) return;  // it has failed already
  if (event->type == PTL_EVENT_PUT_END) {
    wmpi_note_match(request, event->match_bits, event->rlength);
    if (event->hdr_data & DATA_ASKS_FOR_CREDIT) {
      wmpi_drain_unexpected();
      wmpi_grant_credit(event->initiator);
    }
  } else if (event->mlength != event->rlength && event->pt_index != PORTAL_MESSAGES) {
    request->status.MPI_ERROR = MPI_ERR_RMA_RANGE;
  }
  if (failed) {
    request->status.MPI_ERROR = ERR_UNREACHABLE;
    request->awaited = 1;
  }
  wmpi_advance(request);
}

static bool handle_next(ptl_time_t patience) {
  ptl_event_t event;
  int queue = 0;
  const int code = PtlEQPoll(wmpi_network.queues, wmpi_network.queue_count, patience, &event, &queue);
  if (code == PTL_EQ_EMPTY) return false;
  if (queue == UNEXPECTED) {
    wmpi_handle_unexpected(code, &event);
  } else {
    if (code != PTL_OK) wmpi_fatal("more than %d MPI requests completed between two calls", EXPECTED_EVENTS / 2);
    handle_expected(&event);
  }
  return true;
}

size_t wmpi_eager_limit(void) { return wmpi_network.eager_limit; }

void wmpi_await_event(void) {
  if (wmpi_ready_tasks.first == NULL && !handle_next(wmpi_has_other_threads() ? 0 : PTL_TIME_FOREVER)) wmpi_sleep();
  if (wmpi_ready_tasks.first != NULL) wmpi_run_tasks();
}

void wmpi_poll(void) {
  do {
    if (wmpi_ready_tasks.first != NULL) wmpi_run_tasks();
  } while (handle_next(0));
}

// Handling an event may end the reservation, so the core sleeps only after a look that has found none.
void wmpi_await_change(const volatile uint32_t* word, uint32_t value) {
  for (;;) {
    wmpi_run_tasks();
    read_and_reserve((const uint32_t*)(uintptr_t)weir_process->doorbell);
    if (*word != value) return;
    if (handle_next(0)) continue;
    weir_process->waits_in_kernel ? (void)system_call(CALL_WAIT, NO_DEADLINE, 0) : wait_for_write();
  }
}
