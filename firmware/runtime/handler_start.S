#include "system_calls.h"

// A struct weir_handler_image. The link script puts it first.
  .section .weir_image, "ax"
  .globl weir_handler_image
weir_handler_image:
  .word __code_end, __handlers, __handlers_end, weir_return, __tls_base, __image_end, 0

// Beside the header, it shares its cache set with the kernel's start-up code and not with what runs at every return.
  .type weir_return, @function
weir_return:
  li a7, CALL_RETURN
  ecall
  .size weir_return, . - weir_return
