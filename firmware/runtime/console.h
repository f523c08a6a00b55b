#pragma once

#include <stdbool.h>

// Each kind of image has its own way to the simulator's console.
void weir_console_put(char character, bool is_error);
