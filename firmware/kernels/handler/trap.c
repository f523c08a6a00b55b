// System calls, and faults.
#include <unistd.h>

#include "../../runtime/console.h"
#include "../../runtime/services.h"
#include "../../runtime/system_calls.h"
#include "kernel.h"

enum { LOAD_FAULT = 5, STORE_FAULT = 7, USER_CALL = 8, ECALL_BYTES = 4 };

void weir_console_put(char character, bool is_error) { put_on_console(character, is_error); }

_Noreturn static void end_run(struct weir_service_call call) {
  call_service(&call);
  for (;;) __asm__ volatile("wfi");
}

void _exit(int code) {
  end_run(
      (struct weir_service_call){.service = WEIR_SERVICE_ABORT, .address = READ_CSR(mepc), .value = (uint32_t)code});
}

static uintptr_t grow_heap(struct cpu* cpu, uintptr_t bytes) {
  struct image* image = cpu->image;
  unsigned end = atomic_load(&image->heap_end);
  do {
    if (bytes > image->arena_end - end) return UINTPTR_MAX;
  } while (!atomic_compare_exchange_weak(&image->heap_end, &end, end + bytes));
  protect_image(cpu, image);
  return end;
}

// False if there is no such call.
static bool system_call(struct cpu* cpu, uintptr_t* registers) {
  switch (registers[REG_A7]) {
    case CALL_PUT:
      put_on_console((char)registers[REG_A0], registers[REG_A1] != 0);
      return true;
    case CALL_GROW:
      registers[REG_A0] = grow_heap(cpu, registers[REG_A0]);
      return true;
    case CALL_METRIC:
      call_service(&(struct weir_service_call){.service = WEIR_SERVICE_METRIC,
                                               .name = registers[REG_A0],
                                               .value = (uint64_t)registers[REG_A2] << 32 | registers[REG_A1]});
      return true;
    case CALL_FIND_NODE:
      registers[REG_A0] =
          call_service(&(struct weir_service_call){.service = WEIR_SERVICE_FIND_NODE, .name = registers[REG_A0]});
      return true;
    case CALL_FIND_HANDLER:
      registers[REG_A0] = find_handler((const char*)registers[REG_A0], registers[REG_A1]);
      return true;
    case CALL_REFUSE:
      end_run((struct weir_service_call){
          .service = WEIR_SERVICE_REFUSE, .address = registers[REG_A0], .length = registers[REG_A1]});
    case CALL_ABORT:
      _exit((int)registers[REG_A0]);
    default:
      return false;
  }
}

_Noreturn void handle_trap(struct cpu* cpu) {
  const uintptr_t cause = READ_CSR(mcause);
  uintptr_t* registers = cpu->frame->registers;
  const bool is_interrupt = (intptr_t)cause < 0;
  if (is_interrupt) switch_handler(cpu);
  if (cause == USER_CALL && system_call(cpu, registers)) {
    registers[REG_PC] += ECALL_BYTES;
    resume_handler(cpu->frame, false);
  }
  // Another CPU may have grown the heap since this one last looked.
  if ((cause == LOAD_FAULT || cause == STORE_FAULT) && cpu->image != NULL &&
      cpu->heap_end != atomic_load(&cpu->image->heap_end)) {
    protect_image(cpu, cpu->image);
    resume_handler(cpu->frame, false);
  }
  if (cause == LOAD_FAULT || cause == STORE_FAULT) DISPATCH(ACCESS_FAULT) = registers[REG_SP];
  end_run((struct weir_service_call){
      .service = WEIR_SERVICE_TRAP, .address = registers[REG_PC], .length = READ_CSR(mtval), .value = cause});
}
