// There are no sockets. This has only what addresses need.
#pragma once
#pragma GCC system_header

#include <stdint.h>

typedef uint32_t socklen_t;
typedef uint16_t sa_family_t;

#define AF_UNSPEC 0
#define AF_INET 2
#define AF_INET6 10
