// What the generated Fortran bindings use.
#pragma once

#include <stdlib.h>

#include "../communicators/topology.h"
#include "../interface/entry.h"

_Static_assert(sizeof(MPI_Status) == 6 * sizeof(MPI_Fint), "MPI_STATUS_SIZE");

// The common blocks of mpif.h.
extern MPI_Fint wmpi_f_bottom_[], wmpi_f_in_place_[], wmpi_f_status_ignore_[], wmpi_f_statuses_ignore_[];
wmpi_callback mpi_conversion_fn_null_;

static inline void* c_buffer(void* buffer) {
  return buffer == wmpi_f_bottom_ ? MPI_BOTTOM : buffer == wmpi_f_in_place_ ? MPI_IN_PLACE : buffer;
}

static inline MPI_Status* c_status(void* status) {
  return status == wmpi_f_status_ignore_ || status == wmpi_f_statuses_ignore_ ? MPI_STATUS_IGNORE : status;
}

static inline wmpi_callback* c_callback(wmpi_callback* function) {
  return function == mpi_conversion_fn_null_ ? NULL : function;
}

// With the module mpi_f08, a call may leave out its last argument.
#define ERROR_PLACE(ierror) ((ierror) ?: &(MPI_Fint){0})

// Of handles or addresses.
static inline void* make_array(int count) { return wmpi_allocate((count > 0 ? count : 0) * sizeof(void*)); }

static inline void count_from_1(MPI_Fint indices[], int count) {
  for (int i = 0; i < count; i++) indices[i] += indices[i] != MPI_UNDEFINED;
}

// The lengths of arrays of datatypes.
static inline int peer_count(MPI_Comm comm) { return comm ? comm->peers->size : 0; }
static inline int source_count(MPI_Comm comm) { return comm && comm->topology ? wmpi_sources(comm).count : 0; }
static inline int destination_count(MPI_Comm comm) {
  return comm && comm->topology ? wmpi_destinations(comm).count : 0;
}

// Gives a string from the heap, without the blanks at its end.
char* wmpi_c_string(const char* text, size_t length, bool trims_start);
// Room for a call to write a string. The second pads it into Fortran's, if the call did, and frees it.
char* wmpi_unset_string(int room);
void wmpi_give_string(char* string, char* text, size_t length);
