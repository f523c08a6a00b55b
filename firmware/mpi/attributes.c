// Values that a program caches on a communicator, a datatype or a window.
#include <stdlib.h>

#include "tasks.h"

// A key's number is never used again, and its record lasts as long as an attribute has it.
struct key {
  struct key* next;
  int references;
  int number;
  bool is_freed;
  enum wmpi_object kind;
  enum wmpi_language language;
  wmpi_callback *copy, *discard;  // either may be null
  void* state;
};

// The machine is little-endian, so a pointer to a value is also one to a Fortran integer of either width.
struct wmpi_attribute {
  struct wmpi_attribute* next;  // the newest is first
  struct key* key;
  void* value;
  enum wmpi_language language;
};

typedef int c_copy(void* handle, int key, void* state, void* value, void* copy, int* keep);
typedef int c_discard(void* handle, int key, void* value, void* state);
typedef void fortran_copy(MPI_Fint* handle, int* key, void* state, void* value, void* copy, int* keep, int* error);
typedef void fortran_discard(MPI_Fint* handle, int* key, void* value, void* state, int* error);

static struct key* keys;
static int last_number = MPI_WIN_MODEL;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define PREDEFINED_CALLBACKS(KIND, Handle)                                                                 \
  int MPI_##KIND##_NULL_COPY_FN(Handle handle, int key, void* state, void* value, void* copy, int* keep) { \
    (void)handle, (void)key, (void)state, (void)value, (void)copy;                                         \
    *keep = false;                                                                                         \
    return MPI_SUCCESS;                                                                                    \
  }                                                                                                        \
  int MPI_##KIND##_DUP_FN(Handle handle, int key, void* state, void* value, void* copy, int* keep) {       \
    (void)handle, (void)key, (void)state;                                                                  \
    *(void**)copy = value;                                                                                 \
    *keep = true;                                                                                          \
    return MPI_SUCCESS;                                                                                    \
  }                                                                                                        \
  int MPI_##KIND##_NULL_DELETE_FN(Handle handle, int key, void* value, void* state) {                      \
    (void)handle, (void)key, (void)value, (void)state;                                                     \
    return MPI_SUCCESS;                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

PREDEFINED_CALLBACKS(COMM, MPI_Comm)
PREDEFINED_CALLBACKS(TYPE, MPI_Datatype)
PREDEFINED_CALLBACKS(WIN, MPI_Win)

static struct key** find_key(enum wmpi_object kind, int number) {
  struct key** link = &keys;
  while (*link != NULL && ((*link)->number != number || (*link)->kind != kind)) link = &(*link)->next;
  return link;
}

static void release_key(struct key* key) {
  if (!IS_LAST_RELEASE(key)) return;
  *find_key(key->kind, key->number) = key->next;
  free(key);
}

int wmpi_make_key(enum wmpi_object kind, wmpi_callback* copy, wmpi_callback* discard, int* number, void* state,
                  enum wmpi_language language) {
  keys =
      wmpi_duplicate(&(struct key){keys, 1, ++last_number, false, kind, language, copy, discard, state}, sizeof *keys);
  *number = keys->number;
  return MPI_SUCCESS;
}

int wmpi_free_key(enum wmpi_object kind, int* number) {
  struct key* key = *find_key(kind, *number);
  REQUIRE(key != NULL, MPI_ERR_KEYVAL);
  const bool was_freed = key->is_freed;
  key->is_freed = true;
  if (!was_freed) release_key(key);
  *number = MPI_KEYVAL_INVALID;
  return MPI_SUCCESS;
}

static struct wmpi_attribute** find_attribute(struct holder holder, const struct key* key) {
  struct wmpi_attribute** link = holder.attributes;
  while (*link != NULL && (*link)->key != key) link = &(*link)->next;
  return link;
}

static void insert(struct wmpi_attribute** link, struct key* key, void* value, enum wmpi_language language) {
  *link = wmpi_duplicate(&(struct wmpi_attribute){*link, RETAIN(key), value, language}, sizeof **link);
}

// C sees what Fortran has set through a pointer.
static void* value_for_c(struct wmpi_attribute* attribute) {
  return attribute->language == LANGUAGE_C ? attribute->value : (void*)&attribute->value;
}

static int call_discard(struct holder holder, struct wmpi_attribute* attribute) {
  struct key key = *attribute->key;
  if (key.discard == NULL) return MPI_SUCCESS;
  if (key.language == LANGUAGE_C)
    return ((c_discard*)key.discard)(holder.handle, key.number, value_for_c(attribute), key.state);
  int error = MPI_SUCCESS;
  ((fortran_discard*)key.discard)(&holder.number, &key.number, &(void*){attribute->value}, &key.state, &error);
  return error;
}

static int remove_attribute(struct holder holder, struct key* key) {
  struct wmpi_attribute* attribute = *find_attribute(holder, key);
  if (attribute == NULL) return MPI_SUCCESS;
  TRY(call_discard(holder, attribute));
  struct wmpi_attribute** link = find_attribute(holder, key);  // again, since the callback may have changed the list
  if (*link == NULL) return MPI_SUCCESS;
  attribute = *link;
  *link = attribute->next;
  free(attribute);
  release_key(key);
  return MPI_SUCCESS;
}

int wmpi_delete_attribute(struct holder holder, int number) {
  struct key* key = *find_key(holder.kind, number);
  return key == NULL ? MPI_ERR_KEYVAL : remove_attribute(holder, key);
}

int wmpi_delete_attributes(struct holder holder) {
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the attribute that is freed has left the list.
  while (*holder.attributes != NULL) TRY(remove_attribute(holder, (*holder.attributes)->key));
  return MPI_SUCCESS;
}

static int copy_attribute(struct holder from, struct wmpi_attribute* attribute, struct holder to) {
  struct key key = *attribute->key;
  void* copy = NULL;
  int keep = false, error = MPI_SUCCESS;
  if (key.copy == NULL) return MPI_SUCCESS;
  if (key.language == LANGUAGE_C) {
    error = ((c_copy*)key.copy)(from.handle, key.number, key.state, value_for_c(attribute), &copy, &keep);
  } else {
    ((fortran_copy*)key.copy)(&from.number, &key.number, &key.state, &(void*){attribute->value}, &copy, &keep, &error);
  }
  if (key.language == LANGUAGE_FORTRAN_77) copy = (void*)(MPI_Aint)ADDRESS_OF(copy);
  if (copy == &attribute->value) {  // which will not outlive the original
    copy = attribute->value;
    key.language = attribute->language;
  }
  if (keep && error == MPI_SUCCESS) insert(find_attribute(to, attribute->key), attribute->key, copy, key.language);
  return error;
}

struct copying {
  struct holder from, to;
  int error;
};

static void copy_all(void* argument) {
  struct copying* copying = argument;
  for (struct wmpi_attribute* one = *copying->from.attributes; one != NULL && !copying->error; one = one->next)
    copying->error = copy_attribute(copying->from, one, copying->to);
}

int wmpi_copy_attributes(struct holder from, struct holder to) {
  struct copying copying = {from, to, MPI_SUCCESS};
  wmpi_run_with_room(copy_all, &copying);
  return copying.error;
}

int wmpi_set_attribute(struct holder holder, int number, void* value, enum wmpi_language language) {
  struct key* key = *find_key(holder.kind, number);
  REQUIRE(key != NULL, MPI_ERR_KEYVAL);
  struct wmpi_attribute* old = *find_attribute(holder, key);
  if (old == NULL) {
    insert(holder.attributes, key, value, language);
  } else {
    TRY(call_discard(holder, old));
    old->value = value;
    old->language = language;
  }
  return MPI_SUCCESS;
}

int wmpi_give_attribute(void* for_c, MPI_Aint for_fortran, void* value, int* found, enum wmpi_language language) {
  if (language == LANGUAGE_C) *(void**)value = for_c;
  if (language == LANGUAGE_FORTRAN) *(MPI_Aint*)value = for_fortran;
  if (language == LANGUAGE_FORTRAN_77) *(MPI_Fint*)value = (MPI_Fint)for_fortran;
  *found = true;
  return MPI_SUCCESS;
}

int wmpi_get_attribute(struct holder holder, int number, void* value, int* found, enum wmpi_language language) {
  const struct key* key = *find_key(holder.kind, number);
  REQUIRE(key != NULL, MPI_ERR_KEYVAL);
  struct wmpi_attribute* attribute = *find_attribute(holder, key);
  *found = false;
  if (attribute == NULL) return MPI_SUCCESS;
  return wmpi_give_attribute(value_for_c(attribute), (MPI_Aint)attribute->value, value, found, language);
}
