// The arithmetic of allreduce. The core has no floating-point unit, so the compiler's library does that part.
#include <string.h>

#include "firmware.h"

bool reduce_is_valid(const struct seastar_collective* command) {
  const uint32_t type = command->type;
  if (type > SEASTAR_DOUBLE || command->operation > (type >= SEASTAR_FLOAT ? SEASTAR_MAX : SEASTAR_XOR)) return false;
  return command->count * seastar_type_bytes(type) <= SEASTAR_REDUCE_BYTES;
}

// Sums and products are done in `Wrapping`, which for integers is unsigned.
#define REDUCE(Type, Wrapping)                                                           \
  do {                                                                                   \
    Type ours[SEASTAR_REDUCE_BYTES / sizeof(Type)];                                      \
    Type theirs[SEASTAR_REDUCE_BYTES / sizeof(Type)];                                    \
    memcpy(ours, command->values, sizeof ours);                                          \
    memcpy(theirs, values, sizeof theirs);                                               \
    for (uint32_t i = 0; i < command->count; i++) {                                      \
      if (operation == SEASTAR_SUM) {                                                    \
        ours[i] = (Type)((Wrapping)ours[i] + (Wrapping)theirs[i]);                       \
      } else if (operation == SEASTAR_PRODUCT) {                                         \
        ours[i] = (Type)((Wrapping)ours[i] * (Wrapping)theirs[i]);                       \
      } else if (operation == SEASTAR_MIN ? theirs[i] < ours[i] : theirs[i] > ours[i]) { \
        ours[i] = theirs[i];                                                             \
      }                                                                                  \
    }                                                                                    \
    memcpy(command->values, ours, sizeof ours);                                          \
  } while (0)

static uint64_t combine_bits(uint32_t operation, uint64_t one, uint64_t other) {
  if (operation == SEASTAR_AND) return one & other;
  return operation == SEASTAR_OR ? one | other : one ^ other;
}

void reduce(struct seastar_collective* command, const uint64_t values[2]) {
  const uint32_t operation = command->operation;
  if (operation >= SEASTAR_AND) {
    for (int i = 0; i < 2; i++) command->values[i] = combine_bits(operation, command->values[i], values[i]);
    return;
  }
  switch (command->type) {
    case SEASTAR_INT32:
      REDUCE(int32_t, uint32_t);
      break;
    case SEASTAR_UINT32:
      REDUCE(uint32_t, uint32_t);
      break;
    case SEASTAR_INT64:
      REDUCE(int64_t, uint64_t);
      break;
    case SEASTAR_UINT64:
      REDUCE(uint64_t, uint64_t);
      break;
    case SEASTAR_FLOAT:
      REDUCE(float, float);
      break;
    default:
      REDUCE(double, double);
  }
}
