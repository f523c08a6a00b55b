// Posting receives. Those for which Portals has no room wait in the library, and match messages as these come
// unexpected.
#include "network.h"

static ptl_handle_me_t end_of_posted;
static MPI_Request waiting, *end_of_waiting = &waiting;

void wmpi_open_receives(void) { end_of_posted = wmpi_open_unexpected(); }

// Refused, with nothing left behind, if an unexpected message has come since the last look.
static int post(MPI_Request receive) {
  const size_t bytes = span_bytes(receive->span);
  const ptl_md_t md = {.start = bytes == 0 ? receive->copy : receive->staging ?: span_start(receive->span), .length = bytes, .threshold = 1,
                       .options = PTL_MD_OP_PUT | PTL_MD_TRUNCATE | PTL_MD_EVENT_UNLINK_DISABLE | (bytes > wmpi_network.eager_limit ? 0 : PTL_MD_EVENT_START_DISABLE),
                       .user_ptr = receive, .eq_handle = wmpi_network.queues[EXPECTED]};
  const struct envelope from = receive->envelope;
  return PtlMEMDPost(wmpi_network.interface, end_of_posted, ANY_PROCESS, match_bits(from, from.rank), ignore_bits(from),
                     PTL_UNLINK, PTL_INS_BEFORE, md, PTL_UNLINK, &receive->entry, &(ptl_handle_md_t){0},
                     wmpi_network.queues[UNEXPECTED]);
}

void wmpi_start_receive(MPI_Request receive) {
  receive->awaited = 1;
  int code = PTL_OK;
  do {
    receive->entry = PTL_INVALID_HANDLE;
    wmpi_drain_unexpected();
    if (wmpi_take_unexpected(receive)) return;
    code = waiting != NULL ? PTL_NO_SPACE : post(receive);  // it must not overtake one that waits
  } while (code == PTL_MD_NO_UPDATE);
  if (code == PTL_OK) return;
  if (code == PTL_MD_ILLEGAL)
    wmpi_fatal("MPI cannot receive %zu bytes at %p, which it may not write", span_bytes(receive->span),
               (void*)span_start(receive->span));
  if (code != PTL_NO_SPACE && code != PTL_ME_LIST_TOO_LONG) wmpi_expect_ok(code, "post a receive");
  receive->entry = PTL_INVALID_HANDLE;
  receive->next = NULL;
  *end_of_waiting = receive;
  end_of_waiting = &receive->next;
}

static MPI_Request unlink_waiting(MPI_Request* link) {
  MPI_Request receive = *link;
  if (receive == NULL) return NULL;
  *link = receive->next;
  if (*link == NULL) end_of_waiting = link;
  return receive;
}

MPI_Request wmpi_take_waiting(uint64_t bits) {
  MPI_Request* link = &waiting;
  while (*link != NULL && !matches((*link)->envelope, bits)) link = &(*link)->next;
  return unlink_waiting(link);
}

void wmpi_note_match(MPI_Request receive, uint64_t bits, size_t length) {
  receive->status = status_of(bits, weir_min(length, span_bytes(receive->span)));
  if (length > receive->status.wmpi_bytes) receive->status.MPI_ERROR = MPI_ERR_TRUNCATE;
}

void wmpi_cancel_receive(MPI_Request receive) {
  MPI_Request* link = &waiting;
  while (*link != NULL && *link != receive) link = &(*link)->next;
  // An entry that has matched is in use or gone, and cannot be unlinked.
  if (unlink_waiting(link) == NULL && (receive->entry == PTL_INVALID_HANDLE || PtlMEUnlink(receive->entry) != PTL_OK))
    return;
  receive->status.wmpi_cancelled = true;
  wmpi_advance(receive);
}
