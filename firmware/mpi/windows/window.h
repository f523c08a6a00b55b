// One-sided communication. Portals' puts and gets move data with no help from the target. Locks, accumulations and data
// in many small pieces are orders to a task at the target, which serves them in turn while its rank is in MPI.
#pragma once

#include "../collectives.h"

// What each rank tells the others of its part of a window.
struct exposure {
  int64_t readable, writable;  // the offsets of its base from where its rank's memory is so
  int64_t bytes;
  int32_t unit;
  uint32_t window;  // its address there
};

// What this rank is doing at another.
struct target {
  int unfinished;       // operations whose local end has not come
  bool is_unconfirmed;  // It has been sent an order since the last one that it answered.
  bool is_in_use;       // so it is in the window's list
  bool is_in_epoch;     // of MPI_Win_lock or MPI_Win_start
  bool is_locking;
  int lock;     // the type of lock that it has granted, or 0
  int leaving;  // messages of orders whose sends are not complete
  uint32_t parcel_bytes;
  char* parcel;  // orders that wait for those, or null
  MPI_Win win;
};

enum epoch { EPOCH_NONE, EPOCH_LOCKS, EPOCH_LOCK_ALL, EPOCH_LOCK_ALL_UNCHECKED, EPOCH_START };

struct wmpi_win {
  int number;
  MPI_Comm comm;  // of its own
  char* base;
  MPI_Aint bytes;
  int unit, flavour;
  struct exposure* exposures;
  struct target* targets;
  int *in_use, in_use_count;  // the targets that may have something to flush
  int unfinished;             // the sum over those
  int error;                  // of an operation, until a call returns it
  enum epoch epoch;
  bool is_after_fence;
  int locked_count;
  MPI_Group started;         // during EPOCH_START
  MPI_Request* completions;  // that MPI_Win_post awaits; null if it has not been called
  int completion_count;
  int holders;  // of this rank's lock: the number that share it, or -1
  struct list contenders;
  struct list attached;
  MPI_Errhandler errhandler;
  struct wmpi_attribute* attributes;
  MPI_Info hints;
};

enum order_kind { ORDER_LOCK, ORDER_UNLOCK, ORDER_FLUSH, ORDER_UPDATE, ORDER_SWAP_IF_EQUAL };
enum { NO_ANSWER, TAG_POSTED, TAG_COMPLETED, FIRST_ANSWER_TAG };

// It is followed by its runs, and then by their packed data.
struct order {
  uint32_t window;
  int32_t tag;  // of its answer, which has the data that was there before
  uint8_t kind;
  uint8_t detail;  // the type of lock, or the operation's number
  uint8_t type;    // its number
  uint8_t unused;
  uint16_t run_count;
  uint16_t bytes;  // up to the next order in its message
};

struct run {
  uint32_t offset;  // from where the target's memory is readable
  uint32_t count;
};

static inline struct envelope within(MPI_Win win, int rank, int tag, enum channel channel) {
  return (struct envelope){win->comm, wmpi_member(win->comm->group, rank), tag, channel};
}

void wmpi_start_window_server(void);

// Notes that the target may have something to flush.
struct target* wmpi_use_target(MPI_Win win, int rank);
// Returns the tag for the answer to an order.
int wmpi_next_answer_tag(void);
// Copies the order, with its runs and their data.
void wmpi_send_order(MPI_Win win, int rank, struct order order, const struct run* runs, const void* data, size_t bytes);
// Checks that the epoch lets this rank access the target, and takes the lock that MPI_Win_lock_all has left for now.
int wmpi_gain_access(MPI_Win win, int rank);
// Completes all operations, at their targets too.
int wmpi_flush_targets(MPI_Win win);
