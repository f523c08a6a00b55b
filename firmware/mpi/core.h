// The objects behind MPI's handles, and how a call reports an error.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include <weir/common.h>

// Errors. Internal functions return a code, and only the MPI call itself raises it.

struct wmpi_errhandler {
  int references;  // 0 for what is predefined, here and in the other objects
  MPI_Handler_function* function;
};

// Codes that say more than their class does.
enum { ERR_NOT_RUNNING = 64, ERR_UNREACHABLE, ERR_NO_CONTEXT, ERR_BSEND_FULL, ERR_UNCOMMITTED, ERR_INTERCOMM, ERR_END };

int wmpi_raise(MPI_Comm comm, int code, const char* call);
_Noreturn void wmpi_fatal(const char* format, ...) __attribute__((format(printf, 1, 2)));
// Never fails. The memory is zero.
void* wmpi_allocate(size_t bytes);
void wmpi_release_errhandler(MPI_Errhandler handler);

#define TRY(comm, expression)                                     \
  do {                                                            \
    const int failure = (expression);                             \
    if (failure != 0) return wmpi_raise(comm, failure, __func__); \
  } while (0)
#define REQUIRE(comm, condition, code) TRY(comm, (condition) ? MPI_SUCCESS : (code))

// For a call that MPI-2 renamed.
#define SECOND_NAME(name, original) __typeof__(original)(name) __attribute__((alias(#original)))

// Gives the calls of a file their PMPI_ names, and lets a program replace the plain ones. The library itself calls only
// the former.
#define PROFILED(...) __asm__(".irp call, " #__VA_ARGS__ "\n.weak \\call\n.global P\\call\n.set P\\call, \\call\n.endr")

#define RETAIN(object) ((object)->references += (object)->references != 0, (object))
#define IS_LAST_RELEASE(object) ((object)->references != 0 && --(object)->references == 0)

// Groups and communicators

struct wmpi_group {
  int references;
  int size;
  int rank;      // ours, or MPI_UNDEFINED
  int* members;  // their ranks in the world. NULL if they are the world's first, so that the world needs no table
  int* ranks;    // the inverse: by rank in the world, 1 more than the rank here, or 0. NULL until it is needed
};

static inline int wmpi_member(MPI_Group group, int rank) { return group->members ? group->members[rank] : rank; }
// Takes over `members`, which is from the heap.
MPI_Group wmpi_make_group(int size, int* members);
int wmpi_rank_in(MPI_Group group, int world_rank);
int wmpi_compare_groups(MPI_Group a, MPI_Group b);
void wmpi_release_group(MPI_Group group);

#define CONTEXTS 2048

struct wmpi_comm {
  int references;
  int context;
  MPI_Group group;
  MPI_Group peers;  // whom ranks name: the group itself, or an inter-communicator's remote one
  bool is_inter;
  size_t unsynchronized_bytes;  // see wmpi_pace()
  MPI_Errhandler errhandler;
  struct wmpi_attribute* attributes;
  struct wmpi_topology* topology;
  struct wmpi_offload* offload;  // null until offload.c has state for it
  char name[MPI_MAX_OBJECT_NAME];
};

// One allocation, so that it can be copied.
struct wmpi_topology {
  int kind;
  int size;  // dimensions or nodes
  int length;
  int values[];  // the dimensions and then whether each is periodic, or the graph's index and then its edges
};

extern enum wmpi_stage { BEFORE_INIT, RUNNING, FINALIZED } wmpi_stage;

static inline int wmpi_check_comm(MPI_Comm comm) {
  return wmpi_stage != RUNNING ? ERR_NOT_RUNNING : comm == MPI_COMM_NULL ? MPI_ERR_COMM : MPI_SUCCESS;
}

static inline int wmpi_check_intracomm(MPI_Comm comm) {
  return wmpi_check_comm(comm) ?: comm->is_inter ? ERR_INTERCOMM : MPI_SUCCESS;
}

void wmpi_release_comm(MPI_Comm comm);
void wmpi_offload_release(MPI_Comm comm);
// Collective. A colour of MPI_UNDEFINED gives MPI_COMM_NULL.
int wmpi_split(MPI_Comm comm, int colour, int key, MPI_Comm* result);
int wmpi_copy_attributes(MPI_Comm from, MPI_Comm to);
int wmpi_delete_attributes(MPI_Comm comm);

// Datatypes and operations

enum wmpi_operation {
  OP_MAX,
  OP_MIN,
  OP_SUM,
  OP_PROD,
  OP_LAND,
  OP_LOR,
  OP_LXOR,
  OP_BAND,
  OP_BOR,
  OP_BXOR,
  OP_MAXLOC,
  OP_MINLOC
};

struct wmpi_op {
  enum wmpi_operation operation;  // unless it has a function
  bool commutes;
  MPI_User_function* function;
};

struct wmpi_block {
  MPI_Aint offset;
  size_t count;
  MPI_Datatype type;
};

// What the items of a predefined type are. A derived type is KIND_OTHER.
enum wmpi_kind { KIND_OTHER, KIND_SIGNED, KIND_UNSIGNED, KIND_REAL, KIND_COMPLEX, KIND_LOGICAL, KIND_BYTE, KIND_PAIR };

// A basic type, which has no blocks; or some blocks, repeated at a stride.
struct wmpi_type {
  int references;
  enum wmpi_kind kind;
  bool committed;
  bool is_dense;  // its data is one run of bytes from true_lb, in order
  bool has_lb_marker, has_ub_marker;
  size_t size, elements, alignment;
  MPI_Aint lb, ub, true_lb, true_ub;
  size_t repeats;
  MPI_Aint stride;
  size_t block_count;
  struct wmpi_block* blocks;
  // Returns false if the operation is not defined for the type. Only predefined types have it.
  bool (*combine)(enum wmpi_operation operation, const void* in, void* inout, size_t count);
  const char* name;
};

static inline MPI_Aint wmpi_extent(MPI_Datatype type) { return type->ub - type->lb; }
void wmpi_release_type(MPI_Datatype type);

// A buffer, as a call describes it.
struct span {
  char* base;
  MPI_Aint count;
  MPI_Datatype type;
};

static inline struct span span_of(const void* base, MPI_Aint count, MPI_Datatype type) {
  return (struct span){(char*)base, count, type};
}
static inline struct span raw_span(const void* base, size_t bytes) { return span_of(base, (MPI_Aint)bytes, MPI_BYTE); }
static inline size_t span_bytes(struct span span) { return (size_t)span.count * span.type->size; }
static inline char* span_start(struct span span) { return span.base + span.type->true_lb; }

static inline bool is_contiguous(struct span span) {
  return span.type->is_dense && (span.count <= 1 || wmpi_extent(span.type) == (MPI_Aint)span.type->size);
}

static inline int wmpi_check_span(struct span span) {
  if (span.count < 0) return MPI_ERR_COUNT;
  if (span.type == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  if (!span.type->committed) return ERR_UNCOMMITTED;
  const bool is_nowhere = span.base == MPI_IN_PLACE || span_start(span) == NULL;
  return is_nowhere && span_bytes(span) != 0 ? MPI_ERR_BUFFER : MPI_SUCCESS;
}

void wmpi_pack(struct span from, void* to);
// `bytes` may be fewer than the span holds.
void wmpi_unpack(const void* from, size_t bytes, struct span to);
int wmpi_copy(struct span from, struct span to);

int wmpi_check_op(MPI_Op op, MPI_Datatype type);
// inout = in op inout
void wmpi_combine(MPI_Op op, const void* in, struct span inout);
