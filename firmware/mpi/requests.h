// Sends and receives, as all the library's calls see them.
#pragma once

#include <portals3.h>

#include "tasks.h"

// A blocking send of up to this much is copied, so that it returns before the NIC has read it.
#define COPIED_BYTES 256

// Messages of different channels never match, even in one communicator.
enum channel { CHANNEL_USER, CHANNEL_COLLECTIVE, CHANNEL_PRIVATE, CHANNEL_WINDOWS };

// Among collectives, a blocking one has the tag 0 and tasks have the next ones. The rest are MPI_Comm_create_group's.
#define FIRST_GROUP_TAG (1 << 30)

struct envelope {
  MPI_Comm comm;
  int rank;  // among the communicator's peers in the user's channel, and in the world in the others
  int tag;
  enum channel channel;
};

enum mode { MODE_RECEIVE, MODE_STANDARD, MODE_SYNCHRONOUS, MODE_BUFFERED, MODE_GENERALIZED, MODE_OTHER };

struct wmpi_request {
  MPI_Request next;  // among the spare ones
  struct span span;
  struct envelope envelope;
  enum mode mode;
  int awaited;            // events until it is complete
  int notices_ahead;      // of acks; see is_first_news(). It lasts from one use of the request to the next
  ptl_handle_me_t entry;  // of a receive that is posted with Portals
  bool is_persistent;
  bool is_active;    // started, and not yet waited for
  bool is_detached;  // no handle is left, so it frees itself when complete
  bool is_waiting;   // in the library: a receive for room in Portals, or a send for credit
  char* staging;     // packed data on the heap, if the span is not contiguous
  void (*on_complete)(MPI_Request request);
  void* owner;  // for that function
  MPI_Status status;
  union {
    _Alignas(8) char copy[COPIED_BYTES];
    struct {  // while it waits in the library
      struct node among_waiting;
      uint64_t order;
    };
    struct {  // of a generalized request
      wmpi_callback *query, *discard, *cancel;
      enum wmpi_language language;
    };
  };
};

static inline MPI_Status empty_status(int source) { return (MPI_Status){.MPI_SOURCE = source, .MPI_TAG = MPI_ANY_TAG}; }

// MPI_ERROR is left alone, as the standard wants of calls that return the error.
static inline void report_status(MPI_Status* to, MPI_Status from) {
  if (to == MPI_STATUS_IGNORE) return;
  from.MPI_ERROR = to->MPI_ERROR;
  *to = from;
}

MPI_Request wmpi_make_request(enum mode mode, struct span span, struct envelope envelope);
// Only a buffered send can fail to start.
int wmpi_start(MPI_Request request);
// Both of those.
MPI_Request wmpi_begin(enum mode mode, struct span span, struct envelope envelope);
// An active request that is not posted or sent, and awaits one event.
MPI_Request wmpi_make_pending(enum mode mode, struct span span, MPI_Comm comm);
// Counts one of the awaited events.
void wmpi_advance(MPI_Request request);
// Waits, frees the request, and returns its error.
int wmpi_finish(MPI_Request request, MPI_Status* status);
// At once, or when it is complete.
void wmpi_free_request(MPI_Request request);
void wmpi_await_detached_sends(void);

// These block.
int wmpi_send(enum mode mode, struct span span, struct envelope to);
int wmpi_receive(struct span span, struct envelope from, MPI_Status* status);
int wmpi_send_receive(struct span sent, struct envelope to, struct span received, struct envelope from,
                      MPI_Status* status);

int wmpi_send_buffered(struct span span, struct envelope to);

// Each calls the program's function, and returns its error.
int wmpi_query_generalized(MPI_Request request);
int wmpi_cancel_generalized(MPI_Request request);
int wmpi_free_generalized(MPI_Request request);

// What lies below, over Portals.

void wmpi_open_network(void);
// Bytes up to which a message is short.
size_t wmpi_eager_limit(void);
// Handle one event, or all that have come, and run the tasks that can go on. Neither is for a task to call.
void wmpi_await_event(void);
void wmpi_poll(void);
// As weir_wait_for_change(), but messages and tasks go on meanwhile.
void wmpi_await_change(const volatile uint32_t* word, uint32_t value);

void wmpi_start_send(MPI_Request request);
void wmpi_start_receive(MPI_Request request);
void wmpi_cancel_send(MPI_Request request);
void wmpi_cancel_receive(MPI_Request request);

// Finds the first unexpected message that fits. If it `takes` that, no receive can match it but the one that it is
// given.
struct message* wmpi_probe(struct envelope from, bool takes, MPI_Status* status);
MPI_Request wmpi_begin_matched(struct message* message, struct span span, MPI_Comm comm);
// Sets the task aside until it can take a message of the windows' channel.
struct message* wmpi_await_window_message(MPI_Status* status);
