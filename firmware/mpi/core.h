// The objects behind MPI's handles. interface/calls.txt says how a program's call reaches the wmpi_ function of its
// name.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include <weir/common.h>

// MPI-1's calls for attributes take Fortran's plain integers, and the later ones take integers as wide as an address.
enum wmpi_language { LANGUAGE_C, LANGUAGE_FORTRAN, LANGUAGE_FORTRAN_77 };

// Which variant of a call the program made. A blocking one has no request.
struct wmpi_form {
  MPI_Request* request;
  bool is_persistent;
};

#include <weir/mpi_library.h>

// A program's function, until it is cast back to the type that it has in its language.
typedef void wmpi_callback(void);

// An object that is predefined has no references, and has a number, which is its handle in Fortran.
#define RETAIN(object) ((object)->references += (object)->references != 0, (object))
#define IS_LAST_RELEASE(object) ((object)->references != 0 && --(object)->references == 0)
#define ADDRESS_OF(object) ((MPI_Fint)(uintptr_t)(object))
#define NUMBER_OF(object) ((object) != NULL && (object)->number != 0 ? (object)->number : ADDRESS_OF(object))

extern enum wmpi_stage { BEFORE_INIT, RUNNING, FINALIZED } wmpi_stage;

// These never fail. The first gives memory that is zero.
void* wmpi_allocate(size_t bytes);
void* wmpi_allocate_unset(size_t bytes);
void* wmpi_duplicate(const void* data, size_t bytes);
// A number from the environment.
size_t wmpi_setting(const char* name, size_t usual, size_t most);

// Errors. The library's functions return a code, and the entry point raises it.

#define TRY(expression)               \
  do {                                \
    const int failure = (expression); \
    if (failure != 0) return failure; \
  } while (0)
#define REQUIRE(condition, code) TRY((condition) ? MPI_SUCCESS : (code))

// Codes that say more than their class does.
enum {
  ERR_NOT_RUNNING = 64,
  ERR_UNREACHABLE,
  ERR_NO_CONTEXT,
  ERR_BSEND_FULL,
  ERR_UNCOMMITTED,
  ERR_INTERCOMM,
  ERR_BAD_VIEW,
  ERR_END
};

enum wmpi_object { OBJECT_COMM, OBJECT_TYPE, OBJECT_WIN, OBJECT_FILE };

struct wmpi_errhandler {
  int references, number;
  enum wmpi_object serves;
  enum wmpi_language language;
  wmpi_callback* function;
};

_Noreturn void wmpi_fatal(const char* format, ...) __attribute__((format(printf, 1, 2)));
int wmpi_raise(MPI_Errhandler handler, void* object, MPI_Fint number, int code, const char* call);
int wmpi_raise_Comm(MPI_Comm comm, int code, const char* call);
// Makes the present call raise its error on this communicator, although that is none of its arguments.
void wmpi_blame(MPI_Comm comm);
extern int wmpi_last_error_code;

int wmpi_make_errhandler(enum wmpi_object serves, wmpi_callback* function, enum wmpi_language language,
                         MPI_Errhandler* handler);
int wmpi_replace_errhandler(enum wmpi_object object, MPI_Errhandler* place, MPI_Errhandler handler);
void wmpi_release_errhandler(MPI_Errhandler handler);

// Attributes and names

// A communicator, datatype or window, as its attributes see it.
struct holder {
  enum wmpi_object kind;
  void* handle;
  MPI_Fint number;
  struct wmpi_attribute** attributes;
};

#define HOLDER(kind, object) ((struct holder){kind, object, NUMBER_OF(object), &(object)->attributes})

int wmpi_make_key(enum wmpi_object kind, wmpi_callback* copy, wmpi_callback* discard, int* number, void* state,
                  enum wmpi_language language);
int wmpi_free_key(enum wmpi_object kind, int* number);
int wmpi_set_attribute(struct holder holder, int number, void* value, enum wmpi_language language);
int wmpi_get_attribute(struct holder holder, int number, void* value, int* found, enum wmpi_language language);
int wmpi_delete_attribute(struct holder holder, int number);
int wmpi_copy_attributes(struct holder from, struct holder to);
int wmpi_delete_attributes(struct holder holder);
// Gives a value as a call in that language expects it: to C as the pointer, and to Fortran as the integer.
int wmpi_give_attribute(void* for_c, MPI_Aint for_fortran, void* value, int* found, enum wmpi_language language);

// Copies as much as fits in `room`, with a terminator, and gives the length of that.
int wmpi_copy_text(char* to, int room, const char* from);

struct wmpi_info {
  int number;
  int count;
  struct wmpi_hint {
    char *key, *value;
  }* hints;
};

// Null if the key is not set, or the info is null.
const char* wmpi_hint(MPI_Info info, const char* key);

// Groups and communicators

struct wmpi_group {
  int references, number;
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
  int references, number;
  int context;
  int tag;               // of its blocking collectives
  unsigned tasks_begun;  // which gives each non-blocking one a tag of its own
  bool is_inter;
  MPI_Group group;
  MPI_Group peers;              // whom ranks name: the group itself, or an inter-communicator's remote one
  size_t unsynchronized_bytes;  // see wmpi_pace()
  MPI_Errhandler errhandler;
  struct wmpi_attribute* attributes;
  struct wmpi_topology* topology;
  struct wmpi_offload* offload;  // null until offload.c has state for it
  char name[MPI_MAX_OBJECT_NAME];
};

static inline int wmpi_check_intracomm(MPI_Comm comm) { return comm->is_inter ? ERR_INTERCOMM : MPI_SUCCESS; }

void wmpi_destroy_comm(MPI_Comm comm);
static inline void wmpi_release_comm(MPI_Comm comm) {
  if (IS_LAST_RELEASE(comm)) wmpi_destroy_comm(comm);
}

void wmpi_offload_release(MPI_Comm comm);
// Collective. Makes a communicator of the first ranks, with no attributes, and gives the others MPI_COMM_NULL.
int wmpi_comm_of_first(MPI_Comm comm, int size, MPI_Comm* result);

// What a matched probe has taken.
struct wmpi_message {
  int number;
  MPI_Comm comm;
  struct message* message;
};

// Datatypes and operations

// In the order of the operations' numbers.
#define OPERATION_NAME(NAME) OP_##NAME,
enum wmpi_operation { OPERATIONS(OPERATION_NAME) };

struct wmpi_op {
  int references, number;
  enum wmpi_operation operation;  // unless it has a function
  bool commutes;
  enum wmpi_language language;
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
  int references, number;
  int handles;  // those of the references that the program holds
  enum wmpi_kind kind;
  bool committed;
  bool is_dense;  // its data is one run of bytes from true_lb, in order
  bool has_lb_marker, has_ub_marker;
  bool owns_name;
  size_t size, external_size, elements, alignment;
  MPI_Aint lb, ub, true_lb, true_ub;
  size_t repeats;
  MPI_Aint stride;
  size_t block_count;
  struct wmpi_block* blocks;
  MPI_Datatype item;  // the predefined type that all of its data has, if there is one
  // Returns false if the operation is not defined for the type. Only predefined types have it.
  bool (*combine)(enum wmpi_operation operation, const void* in, void* inout, size_t count);
  struct wmpi_recipe* recipe;  // null for a named type
  struct wmpi_attribute* attributes;
  const char* name;
};

static inline MPI_Aint wmpi_extent(MPI_Datatype type) { return type->ub - type->lb; }

void wmpi_destroy_type(MPI_Datatype type);
static inline void wmpi_release_type(MPI_Datatype type) {
  if (IS_LAST_RELEASE(type)) wmpi_destroy_type(type);
}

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

static inline int wmpi_check_items(MPI_Aint count, MPI_Datatype type) {
  if (count < 0) return MPI_ERR_COUNT;
  if (type == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  return type->committed ? MPI_SUCCESS : ERR_UNCOMMITTED;
}

static inline int wmpi_check_span(struct span span) {
  TRY(wmpi_check_items(span.count, span.type));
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
void wmpi_release_op(MPI_Op op);
