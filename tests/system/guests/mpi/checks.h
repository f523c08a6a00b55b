// Checks of MPI that use only the standard, so that they run on MPICH too. They work with any number of ranks.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
// Past the eager limits of both libraries.
#define LONG_BYTES 140001

extern int rank, size, left, right;

void check(bool holds, const char* what, const char* file, int line);
int class_of(int code);
int count_of(const MPI_Status* status, MPI_Datatype type);
// The same sequence at every rank.
int shared_random(int limit);

// Bytes that depend on the seed, followed by a guard.
unsigned char* make_bytes(int length, int seed);
// Checks both, and frees them.
bool holds_bytes(unsigned char* bytes, int length, int seed);

void check_messages(void);
void check_requests(void);
void check_datatypes(void);
void check_collectives(void);
void check_reductions(void);
void check_communicators(void);
void check_topologies(void);
void check_profiling(void);
void check_algorithms(void);
void check_nonblocking(void);
void check_intercommunicators(void);
void check_neighbours(void);
void check_windows(void);
void check_files(void);
void check_objects(void);
