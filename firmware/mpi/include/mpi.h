/* MPI 3.1, without spawning and the tools interface; docs/mpi.md has the limits. This is C89, as some programs are. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wmpi_comm* MPI_Comm;
typedef struct wmpi_type* MPI_Datatype;
typedef struct wmpi_errhandler* MPI_Errhandler;
typedef struct wmpi_file* MPI_File;
typedef struct wmpi_group* MPI_Group;
typedef struct wmpi_info* MPI_Info;
typedef struct wmpi_message* MPI_Message;
typedef struct wmpi_op* MPI_Op;
typedef struct wmpi_request* MPI_Request;
typedef struct wmpi_win* MPI_Win;

typedef long MPI_Aint;
typedef long MPI_Count;
typedef long MPI_Offset;
typedef int MPI_Fint;

/* Fortran's array of six integers has the same layout, and so has its type MPI_Status. */
typedef struct MPI_Status {
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  int wmpi_cancelled;
  size_t wmpi_bytes __attribute__((__packed__, __aligned__(4)));
} MPI_Status, MPI_F08_status;

#define MPI_BOTTOM ((void*)0)
#define MPI_IN_PLACE ((void*)1)
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE ((MPI_Status*)0)
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function*)0)
extern int wmpi_f_unweighted_[], wmpi_f_weights_empty_[];
#define MPI_UNWEIGHTED (&wmpi_f_unweighted_[0])
#define MPI_WEIGHTS_EMPTY (&wmpi_f_weights_empty_[0])
extern MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
#define MPI_F08_STATUS_IGNORE ((MPI_F08_status*)MPI_F_STATUS_IGNORE)
#define MPI_F08_STATUSES_IGNORE ((MPI_F08_status*)MPI_F_STATUSES_IGNORE)

typedef void MPI_User_function(void* in, void* inout, int* count, MPI_Datatype* type);

typedef void MPI_Comm_errhandler_function(MPI_Comm* comm, int* code, ...);
typedef void MPI_File_errhandler_function(MPI_File* file, int* code, ...);
typedef void MPI_Win_errhandler_function(MPI_Win* win, int* code, ...);
typedef MPI_Comm_errhandler_function MPI_Comm_errhandler_fn, MPI_Handler_function;
typedef MPI_File_errhandler_function MPI_File_errhandler_fn;
typedef MPI_Win_errhandler_function MPI_Win_errhandler_fn;

typedef int MPI_Comm_copy_attr_function(MPI_Comm comm, int key, void* state, void* value, void* copy, int* keep);
typedef int MPI_Type_copy_attr_function(MPI_Datatype type, int key, void* state, void* value, void* copy, int* keep);
typedef int MPI_Win_copy_attr_function(MPI_Win win, int key, void* state, void* value, void* copy, int* keep);
typedef int MPI_Comm_delete_attr_function(MPI_Comm comm, int key, void* value, void* state);
typedef int MPI_Type_delete_attr_function(MPI_Datatype type, int key, void* value, void* state);
typedef int MPI_Win_delete_attr_function(MPI_Win win, int key, void* value, void* state);
typedef MPI_Comm_copy_attr_function MPI_Copy_function;
typedef MPI_Comm_delete_attr_function MPI_Delete_function;
MPI_Comm_copy_attr_function MPI_COMM_NULL_COPY_FN, MPI_COMM_DUP_FN;
MPI_Type_copy_attr_function MPI_TYPE_NULL_COPY_FN, MPI_TYPE_DUP_FN;
MPI_Win_copy_attr_function MPI_WIN_NULL_COPY_FN, MPI_WIN_DUP_FN;
MPI_Comm_delete_attr_function MPI_COMM_NULL_DELETE_FN;
MPI_Type_delete_attr_function MPI_TYPE_NULL_DELETE_FN;
MPI_Win_delete_attr_function MPI_WIN_NULL_DELETE_FN;
#define MPI_NULL_COPY_FN MPI_COMM_NULL_COPY_FN
#define MPI_DUP_FN MPI_COMM_DUP_FN
#define MPI_NULL_DELETE_FN MPI_COMM_NULL_DELETE_FN

typedef int MPI_Grequest_query_function(void* state, MPI_Status* status);
typedef int MPI_Grequest_free_function(void* state);
typedef int MPI_Grequest_cancel_function(void* state, int is_complete);

typedef int MPI_Datarep_extent_function(MPI_Datatype type, MPI_Aint* extent, void* state);
typedef int MPI_Datarep_conversion_function(void* buffer, MPI_Datatype type, int count, void* in_file,
                                            MPI_Offset position, void* state);

/* The other constants, and the calls. Each call is also PMPI_..., for a profiling library that replaces it. */
#include <weir/mpi_calls.h>

#ifdef __cplusplus
}
#endif
