#pragma once
#pragma GCC system_header

#define __LITTLE_ENDIAN_BITFIELD

#define __constant_htons(value) __builtin_bswap16(value)
#define __constant_ntohs(value) __builtin_bswap16(value)
#define __constant_htonl(value) __builtin_bswap32(value)
#define __constant_ntohl(value) __builtin_bswap32(value)
