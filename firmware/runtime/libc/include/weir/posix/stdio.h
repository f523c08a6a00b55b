/* Adds what picolibc lacks. */
#pragma once
#pragma GCC system_header

#include_next <stdio.h>
#include <sys/cdefs.h>

#ifndef FOPEN_MAX
#define FOPEN_MAX 32
#endif
#ifndef FILENAME_MAX
#define FILENAME_MAX 1024
#endif

#if __POSIX_VISIBLE >= 200809
#ifdef __cplusplus
extern "C" {
#endif
_ssize_t getline(char** line, size_t* room, FILE* stream);
_ssize_t getdelim(char** line, size_t* room, int delimiter, FILE* stream);
#ifdef __cplusplus
}
#endif
#endif
