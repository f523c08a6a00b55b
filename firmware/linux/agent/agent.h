// The program `weir` inside a Linux host. As process 1 it runs the script, and otherwise it is a command for scripts.
#pragma once

#include "../library/library.h"

// init.c
_Noreturn void be_init(void);

// outputs.c. False if something in /out could not be read.
bool hand_over_outputs(void);

// waits.c. To be called every WEIR_QUIET_SECONDS.
void report_waits(void);
