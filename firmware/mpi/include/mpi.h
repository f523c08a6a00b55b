/* MPI-1, and some later calls. docs/mpi.md has the limits. A call that is not here fails at link time. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <weir/mpi_constants.h>

/* The environment */
int MPI_Init(int* argc, char*** argv);
int MPI_Init_thread(int* argc, char*** argv, int required, int* provided);
int MPI_Finalize(void);
int MPI_Abort(MPI_Comm comm, int code);
int MPI_Initialized(int* flag);
int MPI_Finalized(int* flag);
int MPI_Query_thread(int* provided);
int MPI_Is_thread_main(int* flag);
int MPI_Get_version(int* version, int* subversion);
int MPI_Get_library_version(char* text, int* length);
int MPI_Get_processor_name(char* name, int* length);
double MPI_Wtime(void);
double MPI_Wtick(void);
int MPI_Pcontrol(int level, ...);
int MPI_Alloc_mem(MPI_Aint bytes, MPI_Info info, void* result);
int MPI_Free_mem(void* memory);

/* Point to point */
int MPI_Send(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm);
int MPI_Rsend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm);
int MPI_Ssend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm);
int MPI_Bsend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm);
int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Irsend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request* request);
int MPI_Issend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request* request);
int MPI_Ibsend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request* request);
int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                  MPI_Request* request);
int MPI_Rsend_init(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                   MPI_Request* request);
int MPI_Ssend_init(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                   MPI_Request* request);
int MPI_Bsend_init(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                   MPI_Request* request);
int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Recv(void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status* status);
int MPI_Sendrecv(const void* send, int send_count, MPI_Datatype send_type, int destination, int send_tag, void* receive,
                 int receive_count, MPI_Datatype receive_type, int source, int receive_tag, MPI_Comm comm,
                 MPI_Status* status);
int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int destination, int send_tag, int source,
                         int receive_tag, MPI_Comm comm, MPI_Status* status);
int MPI_Iprobe(int rank, int tag, MPI_Comm comm, int* found, MPI_Status* status);
int MPI_Probe(int rank, int tag, MPI_Comm comm, MPI_Status* status);
int MPI_Buffer_attach(void* start, int bytes);
int MPI_Buffer_detach(void* start, int* bytes);
int MPI_Wait(MPI_Request* request, MPI_Status* status);
int MPI_Test(MPI_Request* request, int* done, MPI_Status* status);
int MPI_Request_get_status(MPI_Request request, int* done, MPI_Status* status);
int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses);
int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses);
int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status);
int MPI_Testany(int count, MPI_Request* requests, int* index, int* done, MPI_Status* status);
int MPI_Waitsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses);
int MPI_Testsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses);
int MPI_Start(MPI_Request* request);
int MPI_Startall(int count, MPI_Request* requests);
int MPI_Request_free(MPI_Request* request);
int MPI_Cancel(MPI_Request* request);
int MPI_Test_cancelled(const MPI_Status* status, int* cancelled);

/* Datatypes */
int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_indexed(int count, const int lengths[], const int indices[], MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_create_hindexed(int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old,
                             MPI_Datatype* type);
int MPI_Type_create_indexed_block(int count, int length, const int indices[], MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint offsets[], const MPI_Datatype types[],
                           MPI_Datatype* type);
int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lb, MPI_Aint extent, MPI_Datatype* type);
int MPI_Type_create_subarray(int dimensions, const int sizes[], const int lengths[], const int starts[], int order,
                             MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_dup(MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_commit(MPI_Datatype* type);
int MPI_Type_free(MPI_Datatype* type);
int MPI_Type_size(MPI_Datatype type, int* size);
int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent);
int MPI_Type_get_true_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent);
int MPI_Type_extent(MPI_Datatype type, MPI_Aint* extent);
int MPI_Type_lb(MPI_Datatype type, MPI_Aint* lb);
int MPI_Type_ub(MPI_Datatype type, MPI_Aint* ub);
int MPI_Type_get_name(MPI_Datatype type, char* name, int* length);
int MPI_Get_address(const void* location, MPI_Aint* address);
int MPI_Type_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_hindexed(int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old, MPI_Datatype* type);
int MPI_Type_struct(int count, const int lengths[], const MPI_Aint offsets[], const MPI_Datatype types[],
                    MPI_Datatype* type);
int MPI_Address(const void* location, MPI_Aint* address);
int MPI_Pack(const void* buffer, int count, MPI_Datatype type, void* packed, int size, int* position, MPI_Comm comm);
int MPI_Unpack(const void* packed, int size, int* position, void* buffer, int count, MPI_Datatype type, MPI_Comm comm);
int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int* size);
int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count);
int MPI_Get_elements(const MPI_Status* status, MPI_Datatype type, int* count);

/* Collectives */
int MPI_Barrier(MPI_Comm comm);
int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);
int MPI_Gather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
               MPI_Datatype receive_type, int root, MPI_Comm comm);
int MPI_Gatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                const int displacements[], MPI_Datatype receive_type, int root, MPI_Comm comm);
int MPI_Scatter(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                MPI_Datatype receive_type, int root, MPI_Comm comm);
int MPI_Scatterv(const void* send, const int counts[], const int displacements[], MPI_Datatype send_type, void* receive,
                 int receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm);
int MPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                  MPI_Datatype receive_type, MPI_Comm comm);
int MPI_Allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                   const int displacements[], MPI_Datatype receive_type, MPI_Comm comm);
int MPI_Alltoall(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                 MPI_Datatype receive_type, MPI_Comm comm);
int MPI_Alltoallv(const void* send, const int send_counts[], const int send_displacements[], MPI_Datatype send_type,
                  void* receive, const int receive_counts[], const int receive_displacements[],
                  MPI_Datatype receive_type, MPI_Comm comm);
int MPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm);
int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Scan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Exscan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Reduce_scatter(const void* send, void* receive, const int counts[], MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm);
int MPI_Reduce_scatter_block(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* op);
int MPI_Op_free(MPI_Op* op);
int MPI_Op_commutative(MPI_Op op, int* commutes);
int MPI_Reduce_local(const void* in, void* inout, int count, MPI_Datatype type, MPI_Op op);

/* Groups */
int MPI_Group_size(MPI_Group group, int* size);
int MPI_Group_rank(MPI_Group group, int* rank);
int MPI_Group_translate_ranks(MPI_Group from, int count, const int ranks[], MPI_Group to, int translated[]);
int MPI_Group_compare(MPI_Group a, MPI_Group b, int* result);
int MPI_Group_union(MPI_Group a, MPI_Group b, MPI_Group* result);
int MPI_Group_intersection(MPI_Group a, MPI_Group b, MPI_Group* result);
int MPI_Group_difference(MPI_Group a, MPI_Group b, MPI_Group* result);
int MPI_Group_incl(MPI_Group group, int count, const int ranks[], MPI_Group* result);
int MPI_Group_excl(MPI_Group group, int count, const int ranks[], MPI_Group* result);
int MPI_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group* result);
int MPI_Group_range_excl(MPI_Group group, int count, int ranges[][3], MPI_Group* result);
int MPI_Group_free(MPI_Group* group);

/* Communicators */
int MPI_Comm_size(MPI_Comm comm, int* size);
int MPI_Comm_rank(MPI_Comm comm, int* rank);
int MPI_Comm_group(MPI_Comm comm, MPI_Group* group);
int MPI_Comm_test_inter(MPI_Comm comm, int* flag);
int MPI_Comm_remote_size(MPI_Comm comm, int* size);
int MPI_Comm_remote_group(MPI_Comm comm, MPI_Group* group);
int MPI_Comm_compare(MPI_Comm a, MPI_Comm b, int* result);
int MPI_Comm_set_name(MPI_Comm comm, const char* name);
int MPI_Comm_get_name(MPI_Comm comm, char* name, int* length);
int MPI_Comm_free(MPI_Comm* comm);
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* result);
int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* result);
int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* result);
int MPI_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm across, int remote_leader, int tag, MPI_Comm* result);
int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm* result);
int MPI_Comm_create_keyval(MPI_Copy_function* copy, MPI_Delete_function* discard, int* number, void* state);
int MPI_Comm_free_keyval(int* number);
int MPI_Comm_set_attr(MPI_Comm comm, int number, void* value);
int MPI_Comm_get_attr(MPI_Comm comm, int number, void* value, int* found);
int MPI_Comm_delete_attr(MPI_Comm comm, int number);
int MPI_Keyval_create(MPI_Copy_function* copy, MPI_Delete_function* discard, int* number, void* state);
int MPI_Keyval_free(int* number);
int MPI_Attr_put(MPI_Comm comm, int number, void* value);
int MPI_Attr_get(MPI_Comm comm, int number, void* value, int* found);
int MPI_Attr_delete(MPI_Comm comm, int number);

/* Topologies */
int MPI_Topo_test(MPI_Comm comm, int* kind);
int MPI_Dims_create(int nodes, int count, int dims[]);
int MPI_Cart_map(MPI_Comm comm, int count, const int dims[], const int periods[], int* rank);
int MPI_Cart_create(MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm* result);
int MPI_Cartdim_get(MPI_Comm comm, int* count);
int MPI_Cart_coords(MPI_Comm comm, int rank, int room, int coords[]);
int MPI_Cart_get(MPI_Comm comm, int room, int dims[], int periods[], int coords[]);
int MPI_Cart_rank(MPI_Comm comm, const int coords[], int* rank);
int MPI_Cart_shift(MPI_Comm comm, int dimension, int distance, int* source, int* destination);
int MPI_Cart_sub(MPI_Comm comm, const int keeps[], MPI_Comm* result);
int MPI_Graph_map(MPI_Comm comm, int nodes, const int index[], const int edges[], int* rank);
int MPI_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder, MPI_Comm* result);
int MPI_Graphdims_get(MPI_Comm comm, int* nodes, int* edges);
int MPI_Graph_get(MPI_Comm comm, int index_room, int edges_room, int index[], int edges[]);
int MPI_Graph_neighbors_count(MPI_Comm comm, int rank, int* count);
int MPI_Graph_neighbors(MPI_Comm comm, int rank, int room, int neighbours[]);

/* Errors */
int MPI_Error_string(int code, char* text, int* length);
int MPI_Error_class(int code, int* error_class);
int MPI_Comm_create_errhandler(MPI_Handler_function* function, MPI_Errhandler* handler);
int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler);
int MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler* handler);
int MPI_Comm_call_errhandler(MPI_Comm comm, int code);
int MPI_Errhandler_free(MPI_Errhandler* handler);
int MPI_Errhandler_create(MPI_Handler_function* function, MPI_Errhandler* handler);
int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler handler);
int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler* handler);

#ifdef __cplusplus
}
#endif
