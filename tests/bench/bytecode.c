// A stack machine that counts Collatz steps: one indirect jump for every few instructions.
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif
#ifndef SHRINK
#define SHRINK 0
#endif

enum opcode { PUSH, GET, SET, ADD, MUL, AND, SHIFT, LESS, JUMP, JUMP_IF_ZERO, CALL, RETURN, HALT };
enum variable { LIMIT, START, VALUE, STEPS, VARIABLES };
enum label { NEXT_START = 0, NEXT_STEP = 4, REACHED_ONE = 15, DONE = 31, STEP = 32, EVEN = 53 };

// clang-format off
static const volatile uint8_t program[] = {
    [NEXT_START] =  GET, START, SET, VALUE,
    [NEXT_STEP] =   PUSH, 1, GET, VALUE, LESS, JUMP_IF_ZERO, REACHED_ONE, CALL, STEP, JUMP, NEXT_STEP,
    [REACHED_ONE] = GET, START, PUSH, 1, ADD, SET, START,
                    GET, START, GET, LIMIT, LESS, JUMP_IF_ZERO, DONE, JUMP, NEXT_START,
    [DONE] =        HALT,
    [STEP] =        GET, VALUE, PUSH, 1, AND, JUMP_IF_ZERO, EVEN,
                    GET, VALUE, PUSH, 3, MUL, PUSH, 1, ADD, SET, VALUE, PUSH, 0, JUMP_IF_ZERO, EVEN,
    [EVEN] =        GET, VALUE, PUSH, 1, SHIFT, SET, VALUE, GET, STEPS, PUSH, 1, ADD, SET, STEPS, RETURN,
};

static uint32_t interpret(uint32_t limit) {
  uint32_t variables[VARIABLES] = {[LIMIT] = limit, [START] = 1};
  uint32_t stack[16] = {0};
  uint32_t* top = stack;
  for (uint32_t pc = 0;;) {
    switch (program[pc++]) {
      case PUSH:         *++top = program[pc++];                      break;
      case GET:          *++top = variables[program[pc++]];           break;
      case SET:          variables[program[pc++]] = *top--;           break;
      case ADD:          top--; top[0] += top[1];                     break;
      case MUL:          top--; top[0] *= top[1];                     break;
      case AND:          top--; top[0] &= top[1];                     break;
      case SHIFT:        top--; top[0] >>= top[1];                    break;
      case LESS:         top--; top[0] = top[0] < top[1];             break;
      case JUMP:         pc = program[pc];                            break;
      case JUMP_IF_ZERO: pc = *top-- == 0 ? program[pc] : pc + 1;     break;
      case CALL:         *++top = pc + 1; pc = program[pc];           break;
      case RETURN:       pc = *top--;                                 break;
      default:           return variables[STEPS];
    }
  }
}
// clang-format on

int main(void) {
  uint32_t sum = 0;
  for (uint32_t round = 0; round < SCALE; round++) sum = sum * 31 + interpret((1000 >> SHRINK) + round);
  printf("bytecode %08lx\n", (unsigned long)sum);
  return 0;
}
