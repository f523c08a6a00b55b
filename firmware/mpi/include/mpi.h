/* MPI-1, and some later calls. docs/mpi.md has the limits. A call that is not here fails at link time. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <weir/mpi_constants.h>

/* Each call is also PMPI_..., for a profiling library that defines the plain name itself. */
#define WMPI_CALL(name, parameters) name parameters, P##name parameters

/* The environment */
int WMPI_CALL(MPI_Init, (int* argc, char*** argv));
int WMPI_CALL(MPI_Init_thread, (int* argc, char*** argv, int required, int* provided));
int WMPI_CALL(MPI_Finalize, (void));
int WMPI_CALL(MPI_Abort, (MPI_Comm comm, int code));
int WMPI_CALL(MPI_Initialized, (int* flag));
int WMPI_CALL(MPI_Finalized, (int* flag));
int WMPI_CALL(MPI_Query_thread, (int* provided));
int WMPI_CALL(MPI_Is_thread_main, (int* flag));
int WMPI_CALL(MPI_Get_version, (int* version, int* subversion));
int WMPI_CALL(MPI_Get_library_version, (char* text, int* length));
int WMPI_CALL(MPI_Get_processor_name, (char* name, int* length));
double WMPI_CALL(MPI_Wtime, (void));
double WMPI_CALL(MPI_Wtick, (void));
int WMPI_CALL(MPI_Pcontrol, (int level, ...));
int WMPI_CALL(MPI_Alloc_mem, (MPI_Aint bytes, MPI_Info info, void* result));
int WMPI_CALL(MPI_Free_mem, (void* memory));

/* Point to point */
int WMPI_CALL(MPI_Send, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm));
int WMPI_CALL(MPI_Rsend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm));
int WMPI_CALL(MPI_Ssend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm));
int WMPI_CALL(MPI_Bsend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm));
int WMPI_CALL(MPI_Isend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                          MPI_Request* request));
int WMPI_CALL(MPI_Irsend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                           MPI_Request* request));
int WMPI_CALL(MPI_Issend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                           MPI_Request* request));
int WMPI_CALL(MPI_Ibsend, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                           MPI_Request* request));
int WMPI_CALL(MPI_Irecv,
              (void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request));
int WMPI_CALL(MPI_Send_init, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                              MPI_Request* request));
int WMPI_CALL(MPI_Rsend_init, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                               MPI_Request* request));
int WMPI_CALL(MPI_Ssend_init, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                               MPI_Request* request));
int WMPI_CALL(MPI_Bsend_init, (const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                               MPI_Request* request));
int WMPI_CALL(MPI_Recv_init,
              (void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request));
int WMPI_CALL(MPI_Recv,
              (void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status* status));
int WMPI_CALL(MPI_Sendrecv, (const void* send, int send_count, MPI_Datatype send_type, int destination, int send_tag,
                             void* receive, int receive_count, MPI_Datatype receive_type, int source, int receive_tag,
                             MPI_Comm comm, MPI_Status* status));
int WMPI_CALL(MPI_Sendrecv_replace, (void* buffer, int count, MPI_Datatype type, int destination, int send_tag,
                                     int source, int receive_tag, MPI_Comm comm, MPI_Status* status));
int WMPI_CALL(MPI_Iprobe, (int rank, int tag, MPI_Comm comm, int* found, MPI_Status* status));
int WMPI_CALL(MPI_Probe, (int rank, int tag, MPI_Comm comm, MPI_Status* status));
int WMPI_CALL(MPI_Buffer_attach, (void* start, int bytes));
int WMPI_CALL(MPI_Buffer_detach, (void* start, int* bytes));
int WMPI_CALL(MPI_Wait, (MPI_Request * request, MPI_Status* status));
int WMPI_CALL(MPI_Test, (MPI_Request * request, int* done, MPI_Status* status));
int WMPI_CALL(MPI_Request_get_status, (MPI_Request request, int* done, MPI_Status* status));
int WMPI_CALL(MPI_Waitall, (int count, MPI_Request* requests, MPI_Status* statuses));
int WMPI_CALL(MPI_Testall, (int count, MPI_Request* requests, int* done, MPI_Status* statuses));
int WMPI_CALL(MPI_Waitany, (int count, MPI_Request* requests, int* index, MPI_Status* status));
int WMPI_CALL(MPI_Testany, (int count, MPI_Request* requests, int* index, int* done, MPI_Status* status));
int WMPI_CALL(MPI_Waitsome, (int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses));
int WMPI_CALL(MPI_Testsome, (int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses));
int WMPI_CALL(MPI_Start, (MPI_Request * request));
int WMPI_CALL(MPI_Startall, (int count, MPI_Request* requests));
int WMPI_CALL(MPI_Request_free, (MPI_Request * request));
int WMPI_CALL(MPI_Cancel, (MPI_Request * request));
int WMPI_CALL(MPI_Test_cancelled, (const MPI_Status* status, int* cancelled));

/* Datatypes */
int WMPI_CALL(MPI_Type_contiguous, (int count, MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_vector, (int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_indexed,
              (int count, const int lengths[], const int indices[], MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_hindexed,
              (int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_indexed_block,
              (int count, int length, const int indices[], MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_struct, (int count, const int lengths[], const MPI_Aint offsets[],
                                       const MPI_Datatype types[], MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_resized, (MPI_Datatype old, MPI_Aint lb, MPI_Aint extent, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_create_subarray, (int dimensions, const int sizes[], const int lengths[], const int starts[],
                                         int order, MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_dup, (MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_commit, (MPI_Datatype * type));
int WMPI_CALL(MPI_Type_free, (MPI_Datatype * type));
int WMPI_CALL(MPI_Type_size, (MPI_Datatype type, int* size));
int WMPI_CALL(MPI_Type_get_extent, (MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent));
int WMPI_CALL(MPI_Type_get_true_extent, (MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent));
int WMPI_CALL(MPI_Type_extent, (MPI_Datatype type, MPI_Aint* extent));
int WMPI_CALL(MPI_Type_lb, (MPI_Datatype type, MPI_Aint* lb));
int WMPI_CALL(MPI_Type_ub, (MPI_Datatype type, MPI_Aint* ub));
int WMPI_CALL(MPI_Type_get_name, (MPI_Datatype type, char* name, int* length));
int WMPI_CALL(MPI_Get_address, (const void* location, MPI_Aint* address));
int WMPI_CALL(MPI_Type_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_hindexed,
              (int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old, MPI_Datatype* type));
int WMPI_CALL(MPI_Type_struct, (int count, const int lengths[], const MPI_Aint offsets[], const MPI_Datatype types[],
                                MPI_Datatype* type));
int WMPI_CALL(MPI_Address, (const void* location, MPI_Aint* address));
int WMPI_CALL(MPI_Pack,
              (const void* buffer, int count, MPI_Datatype type, void* packed, int size, int* position, MPI_Comm comm));
int WMPI_CALL(MPI_Unpack,
              (const void* packed, int size, int* position, void* buffer, int count, MPI_Datatype type, MPI_Comm comm));
int WMPI_CALL(MPI_Pack_size, (int count, MPI_Datatype type, MPI_Comm comm, int* size));
int WMPI_CALL(MPI_Get_count, (const MPI_Status* status, MPI_Datatype type, int* count));
int WMPI_CALL(MPI_Get_elements, (const MPI_Status* status, MPI_Datatype type, int* count));

/* Collectives */
int WMPI_CALL(MPI_Barrier, (MPI_Comm comm));
int WMPI_CALL(MPI_Bcast, (void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Gather, (const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                           MPI_Datatype receive_type, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Gatherv, (const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                            const int displacements[], MPI_Datatype receive_type, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Scatter, (const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                            MPI_Datatype receive_type, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Scatterv, (const void* send, const int counts[], const int displacements[], MPI_Datatype send_type,
                             void* receive, int receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Allgather, (const void* send, int send_count, MPI_Datatype send_type, void* receive,
                              int receive_count, MPI_Datatype receive_type, MPI_Comm comm));
int WMPI_CALL(MPI_Allgatherv,
              (const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
               const int displacements[], MPI_Datatype receive_type, MPI_Comm comm));
int WMPI_CALL(MPI_Alltoall, (const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                             MPI_Datatype receive_type, MPI_Comm comm));
int WMPI_CALL(MPI_Alltoallv, (const void* send, const int send_counts[], const int send_displacements[],
                              MPI_Datatype send_type, void* receive, const int receive_counts[],
                              const int receive_displacements[], MPI_Datatype receive_type, MPI_Comm comm));
int WMPI_CALL(MPI_Reduce,
              (const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm));
int WMPI_CALL(MPI_Allreduce, (const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
int WMPI_CALL(MPI_Scan, (const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
int WMPI_CALL(MPI_Exscan, (const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
int WMPI_CALL(MPI_Reduce_scatter,
              (const void* send, void* receive, const int counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm));
int WMPI_CALL(MPI_Reduce_scatter_block,
              (const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
int WMPI_CALL(MPI_Op_create, (MPI_User_function * function, int commutes, MPI_Op* op));
int WMPI_CALL(MPI_Op_free, (MPI_Op * op));
int WMPI_CALL(MPI_Op_commutative, (MPI_Op op, int* commutes));
int WMPI_CALL(MPI_Reduce_local, (const void* in, void* inout, int count, MPI_Datatype type, MPI_Op op));

/* Groups */
int WMPI_CALL(MPI_Group_size, (MPI_Group group, int* size));
int WMPI_CALL(MPI_Group_rank, (MPI_Group group, int* rank));
int WMPI_CALL(MPI_Group_translate_ranks,
              (MPI_Group from, int count, const int ranks[], MPI_Group to, int translated[]));
int WMPI_CALL(MPI_Group_compare, (MPI_Group a, MPI_Group b, int* result));
int WMPI_CALL(MPI_Group_union, (MPI_Group a, MPI_Group b, MPI_Group* result));
int WMPI_CALL(MPI_Group_intersection, (MPI_Group a, MPI_Group b, MPI_Group* result));
int WMPI_CALL(MPI_Group_difference, (MPI_Group a, MPI_Group b, MPI_Group* result));
int WMPI_CALL(MPI_Group_incl, (MPI_Group group, int count, const int ranks[], MPI_Group* result));
int WMPI_CALL(MPI_Group_excl, (MPI_Group group, int count, const int ranks[], MPI_Group* result));
int WMPI_CALL(MPI_Group_range_incl, (MPI_Group group, int count, int ranges[][3], MPI_Group* result));
int WMPI_CALL(MPI_Group_range_excl, (MPI_Group group, int count, int ranges[][3], MPI_Group* result));
int WMPI_CALL(MPI_Group_free, (MPI_Group * group));

/* Communicators */
int WMPI_CALL(MPI_Comm_size, (MPI_Comm comm, int* size));
int WMPI_CALL(MPI_Comm_rank, (MPI_Comm comm, int* rank));
int WMPI_CALL(MPI_Comm_group, (MPI_Comm comm, MPI_Group* group));
int WMPI_CALL(MPI_Comm_test_inter, (MPI_Comm comm, int* flag));
int WMPI_CALL(MPI_Comm_remote_size, (MPI_Comm comm, int* size));
int WMPI_CALL(MPI_Comm_remote_group, (MPI_Comm comm, MPI_Group* group));
int WMPI_CALL(MPI_Comm_compare, (MPI_Comm a, MPI_Comm b, int* result));
int WMPI_CALL(MPI_Comm_set_name, (MPI_Comm comm, const char* name));
int WMPI_CALL(MPI_Comm_get_name, (MPI_Comm comm, char* name, int* length));
int WMPI_CALL(MPI_Comm_free, (MPI_Comm * comm));
int WMPI_CALL(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm* result));
int WMPI_CALL(MPI_Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm* result));
int WMPI_CALL(MPI_Comm_split, (MPI_Comm comm, int colour, int key, MPI_Comm* result));
int WMPI_CALL(MPI_Intercomm_create,
              (MPI_Comm comm, int leader, MPI_Comm across, int remote_leader, int tag, MPI_Comm* result));
int WMPI_CALL(MPI_Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm* result));
int WMPI_CALL(MPI_Comm_create_keyval,
              (MPI_Copy_function * copy, MPI_Delete_function* discard, int* number, void* state));
int WMPI_CALL(MPI_Comm_free_keyval, (int* number));
int WMPI_CALL(MPI_Comm_set_attr, (MPI_Comm comm, int number, void* value));
int WMPI_CALL(MPI_Comm_get_attr, (MPI_Comm comm, int number, void* value, int* found));
int WMPI_CALL(MPI_Comm_delete_attr, (MPI_Comm comm, int number));
int WMPI_CALL(MPI_Keyval_create, (MPI_Copy_function * copy, MPI_Delete_function* discard, int* number, void* state));
int WMPI_CALL(MPI_Keyval_free, (int* number));
int WMPI_CALL(MPI_Attr_put, (MPI_Comm comm, int number, void* value));
int WMPI_CALL(MPI_Attr_get, (MPI_Comm comm, int number, void* value, int* found));
int WMPI_CALL(MPI_Attr_delete, (MPI_Comm comm, int number));

/* Topologies */
int WMPI_CALL(MPI_Topo_test, (MPI_Comm comm, int* kind));
int WMPI_CALL(MPI_Dims_create, (int nodes, int count, int dims[]));
int WMPI_CALL(MPI_Cart_map, (MPI_Comm comm, int count, const int dims[], const int periods[], int* rank));
int WMPI_CALL(MPI_Cart_create,
              (MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm* result));
int WMPI_CALL(MPI_Cartdim_get, (MPI_Comm comm, int* count));
int WMPI_CALL(MPI_Cart_coords, (MPI_Comm comm, int rank, int room, int coords[]));
int WMPI_CALL(MPI_Cart_get, (MPI_Comm comm, int room, int dims[], int periods[], int coords[]));
int WMPI_CALL(MPI_Cart_rank, (MPI_Comm comm, const int coords[], int* rank));
int WMPI_CALL(MPI_Cart_shift, (MPI_Comm comm, int dimension, int distance, int* source, int* destination));
int WMPI_CALL(MPI_Cart_sub, (MPI_Comm comm, const int keeps[], MPI_Comm* result));
int WMPI_CALL(MPI_Graph_map, (MPI_Comm comm, int nodes, const int index[], const int edges[], int* rank));
int WMPI_CALL(MPI_Graph_create,
              (MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder, MPI_Comm* result));
int WMPI_CALL(MPI_Graphdims_get, (MPI_Comm comm, int* nodes, int* edges));
int WMPI_CALL(MPI_Graph_get, (MPI_Comm comm, int index_room, int edges_room, int index[], int edges[]));
int WMPI_CALL(MPI_Graph_neighbors_count, (MPI_Comm comm, int rank, int* count));
int WMPI_CALL(MPI_Graph_neighbors, (MPI_Comm comm, int rank, int room, int neighbours[]));

/* Errors */
int WMPI_CALL(MPI_Error_string, (int code, char* text, int* length));
int WMPI_CALL(MPI_Error_class, (int code, int* error_class));
int WMPI_CALL(MPI_Comm_create_errhandler, (MPI_Handler_function * function, MPI_Errhandler* handler));
int WMPI_CALL(MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler handler));
int WMPI_CALL(MPI_Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler* handler));
int WMPI_CALL(MPI_Comm_call_errhandler, (MPI_Comm comm, int code));
int WMPI_CALL(MPI_Errhandler_free, (MPI_Errhandler * handler));
int WMPI_CALL(MPI_Errhandler_create, (MPI_Handler_function * function, MPI_Errhandler* handler));
int WMPI_CALL(MPI_Errhandler_set, (MPI_Comm comm, MPI_Errhandler handler));
int WMPI_CALL(MPI_Errhandler_get, (MPI_Comm comm, MPI_Errhandler* handler));

#ifdef __cplusplus
}
#endif
