// picolibc has the conversions, such as be32toh(). These are glibc's names for the order.
#pragma once
#pragma GCC system_header

#include_next <endian.h>

#ifndef __BYTE_ORDER
#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#endif
