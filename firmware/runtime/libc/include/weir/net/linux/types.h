#pragma once
#pragma GCC system_header

#include <stdint.h>

typedef int8_t __s8;
typedef int16_t __s16;
typedef int32_t __s32;
typedef int64_t __s64;
typedef uint8_t __u8;
typedef uint16_t __u16, __be16, __le16, __sum16;
typedef uint32_t __u32, __be32, __le32, __wsum;
typedef uint64_t __u64, __be64, __le64;
