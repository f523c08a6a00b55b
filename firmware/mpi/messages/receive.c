// Posting receives. Those for which Portals has no room wait in the library, and match messages as these come
// unexpected.
#include "network.h"

static ptl_handle_me_t end_of_posted;

// A receive waits in the bucket of the bits that it compares.
static struct list* buckets;
static size_t waiting;
static uint64_t have_waited;

static struct list* bucket_for(struct envelope from) {
  return bucket_in(&buckets, match_bits(from, from.rank) & ~ignore_bits(from));
}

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
    code = waiting != 0 ? PTL_NO_SPACE : post(receive);  // it must not overtake one that waits
  } while (code == PTL_MD_NO_UPDATE);
  if (code == PTL_OK) return;
  if (code == PTL_MD_ILLEGAL)
    wmpi_fatal("MPI cannot receive %zu bytes at %p, which it may not write", span_bytes(receive->span),
               (void*)span_start(receive->span));
  if (code != PTL_NO_SPACE && code != PTL_ME_LIST_TOO_LONG) wmpi_expect_ok(code, "post a receive");
  receive->entry = PTL_INVALID_HANDLE;
  receive->is_waiting = true;
  receive->order = have_waited++;
  list_append(bucket_for(receive->envelope), &receive->among_waiting);
  waiting++;
}

static void stop_waiting(MPI_Request receive) {
  receive->is_waiting = false;
  list_remove(bucket_for(receive->envelope), &receive->among_waiting);
  waiting--;
}

static MPI_Request first_waiting_for(uint64_t bits, uint64_t ignored) {
  for (struct node* node = bucket_in(&buckets, bits & ~ignored)->first; node != NULL; node = node->next) {
    MPI_Request receive = ITEM_OF(node, struct wmpi_request, among_waiting);
    if (matches(receive->envelope, bits)) return receive;
  }
  return NULL;
}

MPI_Request wmpi_take_waiting(uint64_t bits) {
  static const uint64_t wildcards[] = {0, SOURCE_BITS, TAG_BITS, SOURCE_BITS | TAG_BITS};
  if (waiting == 0) return NULL;
  MPI_Request first = NULL;
  for (size_t i = 0; i < sizeof wildcards / sizeof wildcards[0]; i++) {
    MPI_Request receive = first_waiting_for(bits, wildcards[i]);
    if (receive != NULL && (first == NULL || receive->order < first->order)) first = receive;
  }
  if (first != NULL) stop_waiting(first);
  return first;
}

void wmpi_note_match(MPI_Request receive, uint64_t bits, size_t length) {
  receive->status = status_of(bits, weir_min(length, span_bytes(receive->span)));
  if (length > receive->status.wmpi_bytes) receive->status.MPI_ERROR = MPI_ERR_TRUNCATE;
}

void wmpi_cancel_receive(MPI_Request receive) {
  if (receive->is_waiting) {
    stop_waiting(receive);
  } else if (receive->entry == PTL_INVALID_HANDLE || PtlMEUnlink(receive->entry) != PTL_OK) {
    return;  // an entry that has matched is in use or gone, and cannot be unlinked
  }
  receive->status.wmpi_cancelled = true;
  wmpi_advance(receive);
}
