#pragma once

#include <stdint.h>

struct tuple {
  int32_t tick;
  int32_t key;
  int32_t others[39];
};

struct keep_args {
  int32_t least;
};
