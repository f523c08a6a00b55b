/* The types and constants of <mpi.h>. Both files are C89, as some MPI programs still are. */
#pragma once

#include <stddef.h>

#define MPI_VERSION 1
#define MPI_SUBVERSION 3

typedef struct wmpi_comm* MPI_Comm;
typedef struct wmpi_type* MPI_Datatype;
typedef struct wmpi_errhandler* MPI_Errhandler;
typedef struct wmpi_group* MPI_Group;
typedef struct wmpi_op* MPI_Op;
typedef struct wmpi_request* MPI_Request;
/* No call makes these. They let a program compile that uses them only in functions which it never calls. */
typedef struct wmpi_file* MPI_File;
typedef struct wmpi_info* MPI_Info;
typedef struct wmpi_win* MPI_Win;

typedef long MPI_Aint;
typedef long MPI_Count;
typedef long MPI_Offset;

typedef struct {
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  int wmpi_cancelled;
  size_t wmpi_bytes;
} MPI_Status;

typedef void MPI_User_function(void* in, void* inout, int* count, MPI_Datatype* type);
typedef void MPI_Handler_function(MPI_Comm* comm, int* code, ...);
typedef int MPI_Copy_function(MPI_Comm comm, int key, void* state, void* value, void* copy, int* keep);
typedef int MPI_Delete_function(MPI_Comm comm, int key, void* value, void* state);
typedef MPI_Handler_function MPI_Comm_errhandler_function;
typedef MPI_Copy_function MPI_Comm_copy_attr_function;
typedef MPI_Delete_function MPI_Comm_delete_attr_function;

#define MPI_COMM_NULL ((MPI_Comm)0)
#define MPI_DATATYPE_NULL ((MPI_Datatype)0)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)0)
#define MPI_FILE_NULL ((MPI_File)0)
#define MPI_GROUP_NULL ((MPI_Group)0)
#define MPI_INFO_NULL ((MPI_Info)0)
#define MPI_OP_NULL ((MPI_Op)0)
#define MPI_REQUEST_NULL ((MPI_Request)0)
#define MPI_WIN_NULL ((MPI_Win)0)

#define MPI_BOTTOM ((void*)0)
#define MPI_IN_PLACE ((void*)1)
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE ((MPI_Status*)0)

#define MPI_ANY_SOURCE (-2)
#define MPI_ANY_TAG (-1)
#define MPI_PROC_NULL (-1)
#define MPI_UNDEFINED (-32766)
#define MPI_BSEND_OVERHEAD 48
#define MPI_MAX_ERROR_STRING 256
#define MPI_MAX_LIBRARY_VERSION_STRING 64
#define MPI_MAX_OBJECT_NAME 64
#define MPI_MAX_PROCESSOR_NAME 256

enum { MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL };
enum { MPI_ORDER_C = 1, MPI_ORDER_FORTRAN };
enum { MPI_GRAPH = 1, MPI_CART };
enum { MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE };
enum { MPI_KEYVAL_INVALID, MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_UNIVERSE_SIZE };

#define MPI_SUCCESS 0
enum {
  MPI_ERR_BUFFER = 1,
  MPI_ERR_COUNT,
  MPI_ERR_TYPE,
  MPI_ERR_TAG,
  MPI_ERR_COMM,
  MPI_ERR_RANK,
  MPI_ERR_REQUEST,
  MPI_ERR_ROOT,
  MPI_ERR_GROUP,
  MPI_ERR_OP,
  MPI_ERR_TOPOLOGY,
  MPI_ERR_DIMS,
  MPI_ERR_ARG,
  MPI_ERR_UNKNOWN,
  MPI_ERR_TRUNCATE,
  MPI_ERR_OTHER,
  MPI_ERR_INTERN,
  MPI_ERR_IN_STATUS,
  MPI_ERR_PENDING,
  MPI_ERR_KEYVAL,
  MPI_ERR_NO_MEM,
  MPI_ERR_LASTCODE = 255
};

extern struct wmpi_comm wmpi_world, wmpi_self;
extern struct wmpi_group wmpi_no_one;
extern struct wmpi_errhandler wmpi_errors_are_fatal, wmpi_errors_return;
#define MPI_COMM_WORLD (&wmpi_world)
#define MPI_COMM_SELF (&wmpi_self)
#define MPI_GROUP_EMPTY (&wmpi_no_one)
#define MPI_ERRORS_ARE_FATAL (&wmpi_errors_are_fatal)
#define MPI_ERRORS_RETURN (&wmpi_errors_return)

MPI_Copy_function MPI_NULL_COPY_FN, MPI_DUP_FN;
MPI_Delete_function MPI_NULL_DELETE_FN;
#define MPI_COMM_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_COMM_DUP_FN MPI_DUP_FN
#define MPI_COMM_NULL_DELETE_FN MPI_NULL_DELETE_FN

extern struct wmpi_op wmpi_MAX, wmpi_MIN, wmpi_SUM, wmpi_PROD, wmpi_LAND, wmpi_LOR, wmpi_LXOR, wmpi_BAND, wmpi_BOR,
    wmpi_BXOR, wmpi_MAXLOC, wmpi_MINLOC;
#define MPI_MAX (&wmpi_MAX)
#define MPI_MIN (&wmpi_MIN)
#define MPI_SUM (&wmpi_SUM)
#define MPI_PROD (&wmpi_PROD)
#define MPI_LAND (&wmpi_LAND)
#define MPI_LOR (&wmpi_LOR)
#define MPI_LXOR (&wmpi_LXOR)
#define MPI_BAND (&wmpi_BAND)
#define MPI_BOR (&wmpi_BOR)
#define MPI_BXOR (&wmpi_BXOR)
#define MPI_MAXLOC (&wmpi_MAXLOC)
#define MPI_MINLOC (&wmpi_MINLOC)

extern struct wmpi_type wmpi_CHAR, wmpi_SIGNED_CHAR, wmpi_UNSIGNED_CHAR, wmpi_WCHAR, wmpi_SHORT, wmpi_UNSIGNED_SHORT,
    wmpi_INT, wmpi_UNSIGNED, wmpi_LONG, wmpi_UNSIGNED_LONG, wmpi_LONG_LONG_INT, wmpi_UNSIGNED_LONG_LONG, wmpi_INT8_T,
    wmpi_INT16_T, wmpi_INT32_T, wmpi_INT64_T, wmpi_UINT8_T, wmpi_UINT16_T, wmpi_UINT32_T, wmpi_UINT64_T, wmpi_AINT,
    wmpi_COUNT, wmpi_OFFSET, wmpi_C_BOOL, wmpi_FLOAT, wmpi_DOUBLE, wmpi_LONG_DOUBLE, wmpi_C_FLOAT_COMPLEX,
    wmpi_C_DOUBLE_COMPLEX, wmpi_C_LONG_DOUBLE_COMPLEX, wmpi_BYTE, wmpi_PACKED, wmpi_FLOAT_INT, wmpi_DOUBLE_INT,
    wmpi_LONG_INT, wmpi_2INT, wmpi_SHORT_INT, wmpi_LONG_DOUBLE_INT, wmpi_LB, wmpi_UB;
#define MPI_CHAR (&wmpi_CHAR)
#define MPI_SIGNED_CHAR (&wmpi_SIGNED_CHAR)
#define MPI_UNSIGNED_CHAR (&wmpi_UNSIGNED_CHAR)
#define MPI_WCHAR (&wmpi_WCHAR)
#define MPI_SHORT (&wmpi_SHORT)
#define MPI_UNSIGNED_SHORT (&wmpi_UNSIGNED_SHORT)
#define MPI_INT (&wmpi_INT)
#define MPI_UNSIGNED (&wmpi_UNSIGNED)
#define MPI_LONG (&wmpi_LONG)
#define MPI_UNSIGNED_LONG (&wmpi_UNSIGNED_LONG)
#define MPI_LONG_LONG_INT (&wmpi_LONG_LONG_INT)
#define MPI_UNSIGNED_LONG_LONG (&wmpi_UNSIGNED_LONG_LONG)
#define MPI_INT8_T (&wmpi_INT8_T)
#define MPI_INT16_T (&wmpi_INT16_T)
#define MPI_INT32_T (&wmpi_INT32_T)
#define MPI_INT64_T (&wmpi_INT64_T)
#define MPI_UINT8_T (&wmpi_UINT8_T)
#define MPI_UINT16_T (&wmpi_UINT16_T)
#define MPI_UINT32_T (&wmpi_UINT32_T)
#define MPI_UINT64_T (&wmpi_UINT64_T)
#define MPI_AINT (&wmpi_AINT)
#define MPI_COUNT (&wmpi_COUNT)
#define MPI_OFFSET (&wmpi_OFFSET)
#define MPI_C_BOOL (&wmpi_C_BOOL)
#define MPI_FLOAT (&wmpi_FLOAT)
#define MPI_DOUBLE (&wmpi_DOUBLE)
#define MPI_LONG_DOUBLE (&wmpi_LONG_DOUBLE)
#define MPI_C_FLOAT_COMPLEX (&wmpi_C_FLOAT_COMPLEX)
#define MPI_C_DOUBLE_COMPLEX (&wmpi_C_DOUBLE_COMPLEX)
#define MPI_C_LONG_DOUBLE_COMPLEX (&wmpi_C_LONG_DOUBLE_COMPLEX)
#define MPI_BYTE (&wmpi_BYTE)
#define MPI_PACKED (&wmpi_PACKED)
#define MPI_FLOAT_INT (&wmpi_FLOAT_INT)
#define MPI_DOUBLE_INT (&wmpi_DOUBLE_INT)
#define MPI_LONG_INT (&wmpi_LONG_INT)
#define MPI_2INT (&wmpi_2INT)
#define MPI_SHORT_INT (&wmpi_SHORT_INT)
#define MPI_LONG_DOUBLE_INT (&wmpi_LONG_DOUBLE_INT)
#define MPI_LB (&wmpi_LB)
#define MPI_UB (&wmpi_UB)
#define MPI_LONG_LONG MPI_LONG_LONG_INT
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX
