// Making and freeing windows, and what can be asked of them.
#include <stdlib.h>

#include <weir/process.h>

#include "../interface/entry.h"
#include "window.h"

struct region {
  struct node node;
  const void* base;
};

int wmpi_raise_Win(MPI_Win win, int code, const char* call) {
  if (win == MPI_WIN_NULL) return wmpi_raise_Comm(MPI_COMM_NULL, code, call);
  return wmpi_raise(win->errhandler, win, ADDRESS_OF(win), code, call);
}

// The standard's hints are kept, although the library always gives the strongest of what they describe.
int wmpi_Win_set_info(MPI_Win win, MPI_Info info) {
  static const char* const hints[][2] = {{"no_locks", "false"},
                                         {"accumulate_ordering", "rar,raw,war,waw"},
                                         {"accumulate_ops", "same_op_no_op"},
                                         {"same_size", "false"},
                                         {"same_disp_unit", "false"},
                                         {"alloc_shared_noncontig", "false"}};
  for (size_t i = 0; i < sizeof hints / sizeof *hints; i++) {
    const char* value = wmpi_hint(info, hints[i][0]);
    if (value != NULL || wmpi_hint(win->hints, hints[i][0]) == NULL)
      TRY(wmpi_Info_set(win->hints, hints[i][0], value ?: hints[i][1]));
  }
  return MPI_SUCCESS;
}

int wmpi_Win_get_info(MPI_Win win, MPI_Info* info) { return wmpi_Info_dup(win->hints, info); }

static void destroy(MPI_Win win) {
  while (win->attached.first != NULL) free(ITEM_OF(list_take_first(&win->attached), struct region, node));
  if (win->flavour == MPI_WIN_FLAVOR_ALLOCATE || win->flavour == MPI_WIN_FLAVOR_SHARED) wmpi_Free_mem(win->base);
  if (win->comm != MPI_COMM_NULL) wmpi_release_comm(win->comm);
  wmpi_release_errhandler(win->errhandler);
  wmpi_Info_free(&win->hints);
  free(win->exposures);
  free(win->targets);
  free(win->in_use);
  free(win);
}

static int create(int flavour, char* base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* result) {
  TRY(wmpi_check_intracomm(comm));
  REQUIRE(bytes >= 0, MPI_ERR_SIZE);
  REQUIRE(unit > 0, MPI_ERR_DISP);
  REQUIRE(flavour != MPI_WIN_FLAVOR_SHARED || comm->group->size == 1, MPI_ERR_RMA_SHARED);
  if (flavour == MPI_WIN_FLAVOR_ALLOCATE || flavour == MPI_WIN_FLAVOR_SHARED) TRY(wmpi_Alloc_mem(bytes, info, &base));
  const MPI_Aint address = (MPI_Aint)base, start = (MPI_Aint)weir_process->start, end = (MPI_Aint)weir_process->end;
  REQUIRE(bytes == 0 || (address >= start && bytes <= end - address), MPI_ERR_BASE);
  wmpi_start_window_server();
  const int size = comm->group->size;
  MPI_Win win = *result = wmpi_allocate(sizeof *win);
  *win = (struct wmpi_win){.base = base,
                           .bytes = bytes,
                           .unit = unit,
                           .flavour = flavour,
                           .exposures = wmpi_allocate_unset(size * sizeof(struct exposure)),
                           .targets = wmpi_allocate(size * sizeof(struct target)),
                           .in_use = wmpi_allocate_unset(size * sizeof(int)),
                           .errhandler = MPI_ERRORS_ARE_FATAL};
  // A dynamic window is all of memory, from address 0.
  win->exposures[comm->group->rank] =
      (struct exposure){address - start, address - (MPI_Aint)weir_process->writable,
                        flavour == MPI_WIN_FLAVOR_DYNAMIC ? end : bytes, unit, ADDRESS_OF(win)};
  int error = wmpi_Info_create(&win->hints) ?: wmpi_Win_set_info(win, info) ?: wmpi_comm_of_first(comm, size, &win->comm);
  error = error ?: wmpi_Win_set_errhandler(win, MPI_ERRORS_ARE_FATAL);
  error =
      error ?: wmpi_allgather((struct layout){.each = raw_span(win->exposures, sizeof(struct exposure))}, win->comm);
  if (error == MPI_SUCCESS) return MPI_SUCCESS;
  destroy(win);
  *result = MPI_WIN_NULL;
  return error;
}

int wmpi_Win_create(void* base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return create(MPI_WIN_FLAVOR_CREATE, base, bytes, unit, info, comm, win);
}

static int allocate(int flavour, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void** base, MPI_Win* win) {
  TRY(create(flavour, NULL, bytes, unit, info, comm, win));
  *base = (*win)->base;
  return MPI_SUCCESS;
}

int wmpi_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void* base, MPI_Win* win) {
  return allocate(MPI_WIN_FLAVOR_ALLOCATE, bytes, unit, info, comm, base, win);
}

int wmpi_Win_allocate_shared(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void* base, MPI_Win* win) {
  return allocate(MPI_WIN_FLAVOR_SHARED, bytes, unit, info, comm, base, win);
}

int wmpi_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return create(MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm, win);
}

int wmpi_Win_shared_query(MPI_Win win, int rank, MPI_Aint* bytes, int* unit, void* base) {
  REQUIRE(win->flavour == MPI_WIN_FLAVOR_SHARED, MPI_ERR_RMA_FLAVOR);
  REQUIRE(rank == 0 || rank == MPI_PROC_NULL, MPI_ERR_RANK);
  *bytes = win->bytes;
  *unit = win->unit;
  *(void**)base = win->base;
  return MPI_SUCCESS;
}

int wmpi_Win_attach(MPI_Win win, void* base, MPI_Aint bytes) {
  REQUIRE(win->flavour == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR);
  REQUIRE(bytes >= 0, MPI_ERR_SIZE);
  struct region* region = wmpi_duplicate(&(struct region){.base = base}, sizeof *region);
  list_append(&win->attached, &region->node);
  return MPI_SUCCESS;
}

int wmpi_Win_detach(MPI_Win win, const void* base) {
  REQUIRE(win->flavour == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR);
  struct node* node = win->attached.first;
  while (node != NULL && ITEM_OF(node, struct region, node)->base != base) node = node->next;
  REQUIRE(node != NULL, MPI_ERR_RMA_ATTACH);
  list_remove(&win->attached, node);
  free(ITEM_OF(node, struct region, node));
  return MPI_SUCCESS;
}

// After the flush and the barrier, no order for this window is on its way.
int wmpi_Win_free(MPI_Win* win) {
  REQUIRE((*win)->epoch == EPOCH_NONE && (*win)->completions == NULL, MPI_ERR_RMA_SYNC);
  TRY(wmpi_flush_targets(*win) ?: wmpi_barrier((*win)->comm) ?: wmpi_delete_attributes(HOLDER(OBJECT_WIN, *win)));
  destroy(*win);
  *win = MPI_WIN_NULL;
  return MPI_SUCCESS;
}

int wmpi_Win_get_group(MPI_Win win, MPI_Group* group) { return wmpi_Comm_group(win->comm, group); }

int wmpi_Win_set_name(MPI_Win win, const char* name) { return wmpi_Comm_set_name(win->comm, name); }

int wmpi_Win_get_name(MPI_Win win, char* name, int* length) { return wmpi_Comm_get_name(win->comm, name, length); }

int wmpi_Win_create_keyval(MPI_Win_copy_attr_function* copy, MPI_Win_delete_attr_function* discard, int* number,
                           void* state, enum wmpi_language language) {
  return wmpi_make_key(OBJECT_WIN, (wmpi_callback*)copy, (wmpi_callback*)discard, number, state, language);
}

int wmpi_Win_free_keyval(int* number) { return wmpi_free_key(OBJECT_WIN, number); }

int wmpi_Win_set_attr(MPI_Win win, int number, void* value, enum wmpi_language language) {
  return wmpi_set_attribute(HOLDER(OBJECT_WIN, win), number, value, language);
}

int wmpi_Win_get_attr(MPI_Win win, int number, void* value, int* found, enum wmpi_language language) {
  static int model = MPI_WIN_UNIFIED;
  switch (number) {
    case MPI_WIN_BASE:
      return wmpi_give_attribute(win->base, (MPI_Aint)win->base, value, found, language);
    case MPI_WIN_SIZE:
      return wmpi_give_attribute(&win->bytes, win->bytes, value, found, language);
    case MPI_WIN_DISP_UNIT:
      return wmpi_give_attribute(&win->unit, win->unit, value, found, language);
    case MPI_WIN_CREATE_FLAVOR:
      return wmpi_give_attribute(&win->flavour, win->flavour, value, found, language);
    case MPI_WIN_MODEL:
      return wmpi_give_attribute(&model, model, value, found, language);
    default:
      return wmpi_get_attribute(HOLDER(OBJECT_WIN, win), number, value, found, language);
  }
}

int wmpi_Win_delete_attr(MPI_Win win, int number) { return wmpi_delete_attribute(HOLDER(OBJECT_WIN, win), number); }

int wmpi_Win_create_errhandler(MPI_Win_errhandler_function* function, MPI_Errhandler* handler,
                               enum wmpi_language language) {
  return wmpi_make_errhandler(OBJECT_WIN, (wmpi_callback*)function, language, handler);
}

// The window's messages end the run only if its own errors do.
int wmpi_Win_set_errhandler(MPI_Win win, MPI_Errhandler handler) {
  TRY(wmpi_replace_errhandler(OBJECT_WIN, &win->errhandler, handler));
  return wmpi_Comm_set_errhandler(win->comm, handler == MPI_ERRORS_ARE_FATAL ? handler : MPI_ERRORS_RETURN);
}

int wmpi_Win_get_errhandler(MPI_Win win, MPI_Errhandler* handler) {
  *handler = RETAIN(win->errhandler);
  return MPI_SUCCESS;
}

int wmpi_Win_call_errhandler(MPI_Win win, int code) {
  wmpi_raise_Win(win, code, "MPI_Win_call_errhandler");
  return MPI_SUCCESS;
}
