#include "tasks.h"

#include <stdlib.h>

#include "requests.h"

// Enough for the library's own frames and for printing a fatal error. Only what is used is touched.
#define STACK_BYTES (32 << 10)

struct kept {
  struct kept* next;
  MPI_Datatype type;
  MPI_Op op;
};

struct task* wmpi_task;
struct list wmpi_ready_tasks;
static struct list spare_tasks;

// In switch_stacks.S. It saves what a function must keep on the present stack, and restores that from the other one.
void wmpi_switch_stacks(void** present, void* other);
void wmpi_begin_stack(void);
struct saved_registers {
  void (*return_address)(void);
  void (*s0)(void);
  uint64_t others[24];
};

static void release_kept(struct task* task) {
  for (struct kept *kept = task->kept, *next = NULL; kept != NULL; kept = next) {
    next = kept->next;
    if (kept->type != NULL) wmpi_release_type(kept->type);
    if (kept->op != NULL) wmpi_release_op(kept->op);
    free(kept);
  }
}

void wmpi_keep_for_task(MPI_Datatype type, MPI_Op op) {
  if ((type == NULL || type->references == 0) && (op == NULL || op->references == 0)) return;
  const struct kept kept = {wmpi_task->kept, type ? RETAIN(type) : NULL, op ? RETAIN(op) : NULL};
  wmpi_task->kept = wmpi_duplicate(&kept, sizeof kept);
}

void wmpi_suspend(void) { wmpi_switch_stacks(&wmpi_task->stack_pointer, wmpi_task->resumer); }

void wmpi_wake(struct task* task) { list_append(&wmpi_ready_tasks, &task->among_ready); }

void wmpi_run_with_room(void (*function)(void*), void* argument) {
  if (wmpi_task == NULL) {
    function(argument);
    return;
  }
  wmpi_task->errand = function;
  wmpi_task->argument = argument;
  wmpi_suspend();
}

static void run_body(void) {
  struct task* task = wmpi_task;
  task->request->status.MPI_ERROR = task->body(task->argument);
  task->has_ended = true;
  wmpi_suspend();
}

static void resume(struct task* task) {
  for (;;) {
    task->errand = NULL;
    wmpi_task = task;
    wmpi_switch_stacks(&task->resumer, task->stack_pointer);
    wmpi_task = NULL;
    if (task->errand == NULL) break;
    task->errand(task->argument);
  }
  if (!task->has_ended) return;
  release_kept(task);
  list_insert(&spare_tasks, NULL, &task->among_ready);
  wmpi_advance(task->request);
}

static struct task* take_first(struct list* list) { return ITEM_OF(list_take_first(list), struct task, among_ready); }

void wmpi_run_tasks(void) {
  while (wmpi_ready_tasks.first != NULL) resume(take_first(&wmpi_ready_tasks));
}

// A task's record lies just above its stack.
int wmpi_start_task(int (*body)(void*), void* argument, MPI_Comm comm, MPI_Request* request) {
  struct task* task = take_first(&spare_tasks);
  if (task == NULL) task = (struct task*)((char*)wmpi_allocate_unset(STACK_BYTES + sizeof *task) + STACK_BYTES);
  struct saved_registers* registers = (struct saved_registers*)task - 1;
  registers->return_address = wmpi_begin_stack;
  registers->s0 = run_body;
  *request = wmpi_make_pending(MODE_OTHER, raw_span(NULL, 0), comm);
  *task = (struct task){.tag = (int)(comm->tasks_begun++ % (FIRST_GROUP_TAG - 1) + 1),
                        .stack_pointer = registers,
                        .body = body,
                        .argument = argument,
                        .request = *request};
  resume(task);
  const int error = (*request)->status.MPI_ERROR;
  if (error != MPI_SUCCESS) wmpi_Request_free(request);
  return error;
}
