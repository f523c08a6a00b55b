// Sending, and what each event means.
#include "network.h"

#include <stdlib.h>

#include <weir/process.h>

#define EXPECTED_EVENTS 32768

struct network wmpi_network;

void wmpi_expect_ok(int code, const char* what) {
  if (code != PTL_OK) wmpi_fatal("MPI cannot %s: %s", what, PtlErrorStr(code));
}

size_t wmpi_setting(const char* name, size_t usual, size_t most) {
  const char* text = getenv(name);
  if (text == NULL) return usual;
  char* end = NULL;
  const unsigned long value = strtoul(text, &end, 10);
  if (end == text || *end != '\0' || value > most)
    wmpi_fatal("%s must be a number from 0 to %zu, not '%s'", name, most, text);
  return value;
}

static ptl_handle_md_t expose(enum portal portal, ptl_md_t md) {
  ptl_handle_me_t entry = 0;
  ptl_handle_md_t handle = 0;
  wmpi_expect_ok(
      PtlMEAttach(wmpi_network.interface, portal, ANY_PROCESS, 0, UINT64_MAX, PTL_RETAIN, PTL_INS_AFTER, &entry)
          ?: PtlMDAttach(entry, md, PTL_RETAIN, &handle),
      "open a portal");
  return handle;
}

static ptl_md_t memory_from(uint32_t start, unsigned options) {
  return (ptl_md_t){.start = (void*)(uintptr_t)start,
                    .length = weir_process->end - start,
                    .threshold = PTL_MD_THRESH_INF,
                    .options = options | PTL_MD_EVENT_START_DISABLE,
                    .eq_handle = wmpi_network.queues[EXPECTED]};
}

void wmpi_open_network(void) {
  if (weir_process->ranks > MOST_RANKS) wmpi_fatal("MPI allows at most %d ranks", MOST_RANKS);
  wmpi_network.eager_limit = wmpi_setting("WEIR_MPI_EAGER_LIMIT", 128 << 10, 16 << 20);
  wmpi_expect_ok(PtlInit(&(int){0}) ?: PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, NULL, &wmpi_network.interface),
                 "open Portals");
  wmpi_expect_ok(
      PtlEQAlloc(wmpi_network.interface, EXPECTED_EVENTS, PTL_EQ_HANDLER_NONE, &wmpi_network.queues[EXPECTED]),
      "make an event queue");
  wmpi_network.outgoing = expose(PORTAL_READS, memory_from(weir_process->start, PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE));
  // Notices have no data, so the descriptor that takes them serves for gets too.
  wmpi_network.incoming = expose(PORTAL_NOTICES, memory_from(weir_process->writable, PTL_MD_OP_PUT));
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

// The collectives that the library runs on an inter-communicator stay within its local group.
static ptl_process_id_t target_of(MPI_Request send) {
  const struct envelope* to = &send->envelope;
  return weir_id_of_rank(wmpi_member(to->channel == CHANNEL_COLLECTIVE ? to->comm->group : to->comm->peers, to->rank));
}

static bool is_long(MPI_Request send) { return span_bytes(send->span) > wmpi_network.eager_limit; }

// A long or synchronous send awaits, beside its own end, an ack from a posted receive or a get or notice from a late
// one.
void wmpi_start_send(MPI_Request send) {
  const size_t bytes = span_bytes(send->span);
  if (send->staging != NULL) wmpi_pack(send->span, send->staging);
  const uint32_t offset =
      bytes == 0 ? 0 : (uint32_t)((uintptr_t)(send->staging ?: span_start(send->span)) - weir_process->start);
  if (offset + bytes > weir_process->end - weir_process->start)
    wmpi_fatal("MPI cannot send %zu bytes at %p, which are outside its memory", bytes, (void*)span_start(send->span));
  const uint64_t protocol = is_long(send) ? BIT_LONG : send->mode == MODE_SYNCHRONOUS ? BIT_SYNCHRONOUS : 0;
  send->awaited = protocol != 0 ? 2 : 1;
  INITIATE(PtlPutRegion(wmpi_network.outgoing, offset, bytes, protocol != 0 ? PTL_ACK_REQ : PTL_NO_ACK_REQ,
                        target_of(send), PORTAL_MESSAGES, 0,
                        protocol | match_bits(send->envelope, send->envelope.comm->group->rank), 0,
                        pair_of(offset, name_of(send))));
}

void wmpi_notify(ptl_process_id_t whom, enum notice notice, uint32_t send) {
  INITIATE(
      PtlPutRegion(wmpi_network.outgoing, 0, 0, PTL_NO_ACK_REQ, whom, PORTAL_NOTICES, 0, pair_of(notice, send), 0, 0));
}

void wmpi_pull(MPI_Request receive, const struct message* message) {
  const size_t bytes = receive->status.wmpi_bytes;
  const uintptr_t offset =
      bytes == 0 ? 0 : (uintptr_t)(receive->staging ?: span_start(receive->span)) - weir_process->writable;
  INITIATE(PtlGetRegion(wmpi_network.incoming, offset, bytes, message->sender, PORTAL_READS, 0,
                        pair_of(name_of(receive), (uint32_t)message->header_data), message->header_data >> 32));
}

// A short standard send completes whatever the receiver does, so it is never cancelled.
void wmpi_cancel_send(MPI_Request send) {
  if (is_long(send) || send->mode == MODE_SYNCHRONOUS) wmpi_notify(target_of(send), NOTICE_CANCEL, name_of(send));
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
  const uint32_t send = (uint32_t)event->match_bits;
  if (notice == NOTICE_CANCEL) {
    if (wmpi_withdraw_unexpected(event->initiator, send)) wmpi_notify(event->initiator, NOTICE_CANCELLED, send);
    return;
  }
  if (notice == NOTICE_LANDING && !is_first_news(request_named(send), 1)) return;
  request_named(send)->status.wmpi_cancelled = notice == NOTICE_CANCELLED;
  wmpi_advance(request_named(send));
}

static void handle_expected(const ptl_event_t* event) {
  const bool lands_long = event->mlength > wmpi_network.eager_limit;
  if (event->type == PTL_EVENT_PUT_START) {
    if (lands_long) wmpi_notify(event->initiator, NOTICE_LANDING, (uint32_t)event->hdr_data);
    return;
  }
  if (event->type == PTL_EVENT_ACK && lands_long && !is_first_news(request_named(event->hdr_data), -1)) return;
  MPI_Request request = event->type == PTL_EVENT_PUT_END     ? event->md.user_ptr
                        : event->type == PTL_EVENT_GET_END   ? request_named(event->match_bits)
                        : event->type == PTL_EVENT_REPLY_END ? request_named(event->match_bits >> 32)
                                                             : request_named(event->hdr_data);
  const bool failed = event->ni_fail_type != PTL_NI_OK;
  if (request == NULL) {
    if (failed) wmpi_raise(MPI_COMM_WORLD, ERR_UNREACHABLE, "MPI");
    if (!failed && event->type == PTL_EVENT_PUT_END) handle_notice(event);
    return;
  }
  if (request->awaited == 0) return;  // it has failed already
  if (event->type == PTL_EVENT_PUT_END) wmpi_note_match(request, event->match_bits, event->rlength);
  if (failed) {
    request->status.MPI_ERROR = ERR_UNREACHABLE;
    request->awaited = 1;
  }
  wmpi_advance(request);
}

static bool handle_next(ptl_time_t patience) {
  ptl_event_t event;
  int queue = 0;
  const int code = PtlEQPoll(wmpi_network.queues, QUEUES, patience, &event, &queue);
  if (code == PTL_EQ_EMPTY) return false;
  if (queue == UNEXPECTED) {
    wmpi_handle_unexpected(code == PTL_OK ? &event : NULL);
  } else {
    if (code != PTL_OK) wmpi_fatal("more than %d MPI requests completed between two calls", EXPECTED_EVENTS / 2);
    handle_expected(&event);
  }
  return true;
}

size_t wmpi_eager_limit(void) { return wmpi_network.eager_limit; }

void wmpi_await_event(void) { handle_next(PTL_TIME_FOREVER); }

void wmpi_poll(void) {
  while (handle_next(0)) continue;
}
