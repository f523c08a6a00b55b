// One header has both Linux's names and the C library's, so that a program can include either or both.
#pragma once
#pragma GCC system_header

#include <asm/byteorder.h>
#include <netinet/ip_icmp.h>
