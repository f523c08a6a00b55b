/* A process has no sockets. This lets a benchmark compile that also has a TCP transport. */
#pragma once

#include <sys/types.h>
