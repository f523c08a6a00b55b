// The operations of reductions.
#include <stdlib.h>

#include "../tasks.h"

#define OPERATION(NAME) \
  struct wmpi_op wmpi_##NAME = {.number = NUMBER_##NAME, .operation = OP_##NAME, .commutes = true};
OPERATIONS(OPERATION)

int wmpi_check_op(MPI_Op op, MPI_Datatype type) {
  const bool applies =
      op != MPI_OP_NULL && (op->function || (type->combine && type->combine(op->operation, NULL, NULL, 0)));
  return applies ? MPI_SUCCESS : MPI_ERR_OP;
}

struct combination {
  MPI_Op op;
  const void* in;
  struct span inout;
};

static void call_program(void* argument) {
  struct combination call = *(struct combination*)argument;
  MPI_Fint number = NUMBER_OF(call.inout.type);
  call.op->function((void*)call.in, call.inout.base, &(int){(int)call.inout.count},
                    call.op->language == LANGUAGE_C ? &call.inout.type : (void*)&number);
}

void wmpi_combine(MPI_Op op, const void* in, struct span inout) {
  if (op->function == NULL) {
    inout.type->combine(op->operation, in, inout.base, inout.count);
  } else if (inout.count != 0) {
    wmpi_run_with_room(call_program, &(struct combination){op, in, inout});
  }
}

void wmpi_release_op(MPI_Op op) {
  if (IS_LAST_RELEASE(op)) free(op);
}

int wmpi_Op_create(MPI_User_function* function, int commutes, MPI_Op* op, enum wmpi_language language) {
  REQUIRE(function != NULL, MPI_ERR_ARG);
  *op = wmpi_allocate(sizeof **op);
  **op = (struct wmpi_op){.references = 1, .commutes = commutes, .language = language, .function = function};
  return MPI_SUCCESS;
}

int wmpi_Op_free(MPI_Op* op) {
  REQUIRE((*op)->function != NULL, MPI_ERR_OP);
  wmpi_release_op(*op);
  *op = MPI_OP_NULL;
  return MPI_SUCCESS;
}

int wmpi_Op_commutative(MPI_Op op, int* commutes) {
  *commutes = op->commutes;
  return MPI_SUCCESS;
}

int wmpi_Reduce_local(const void* in, void* inout, int count, MPI_Datatype type, MPI_Op op) {
  TRY(wmpi_check_span(span_of(in, count, type)) ?: wmpi_check_span(span_of(inout, count, type)));
  TRY(wmpi_check_op(op, type));
  REQUIRE(in != inout || count == 0, MPI_ERR_BUFFER);
  wmpi_combine(op, in, span_of(inout, count, type));
  return MPI_SUCCESS;
}
