// A task runs blocking code on a stack of its own, and is set aside whenever that code waits for a request. So a
// non-blocking collective is the very function that the blocking one is. Tasks go on while the program is in MPI.
#pragma once

#include "core.h"
#include "list.h"

struct task {
  int tag;  // of its collective
  struct node among_ready;
  void* stack_pointer;    // while it is set aside
  void* resumer;          // likewise, of the code that it has interrupted
  void (*errand)(void*);  // that it wants that code to run
  int (*body)(void*);
  void* argument;  // of the body at first, and then of each errand
  MPI_Request request;
  bool has_ended;
  struct kept* kept;
};

// Null while no task runs.
extern struct task* wmpi_task;
extern struct list wmpi_ready_tasks;

// Runs the body until it first waits; its argument need last no longer. An error before then is returned, and a later
// one goes into the request.
int wmpi_start_task(int (*body)(void*), void* argument, MPI_Comm comm, MPI_Request* request);
void wmpi_run_tasks(void);
// Sets the present task aside until it is woken.
void wmpi_suspend(void);
void wmpi_wake(struct task* task);

// A task's stack is small. This runs a program's function, or a deep recursion, on the program's stack instead.
void wmpi_run_with_room(void (*function)(void*), void* argument);

// A program may free a datatype or an operation that a task still needs. Either may be null.
void wmpi_keep_for_task(MPI_Datatype type, MPI_Op op);
