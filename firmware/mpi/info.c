// Info objects: lists of keys and values.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>

#include "core.h"

struct wmpi_info wmpi_INFO_ENV = {.number = NUMBER_INFO_ENV};

static struct wmpi_hint* find(MPI_Info info, const char* key) {
  for (int i = 0; i < info->count; i++) {
    if (strcmp(info->hints[i].key, key) == 0) return &info->hints[i];
  }
  return NULL;
}

// MPI_INFO_ENV is filled when it is first read.
static MPI_Info readable(MPI_Info info) {
  if (info != MPI_INFO_ENV || info->count != 0) return info;
  char text[MPI_MAX_PROCESSOR_NAME];
  snprintf(text, sizeof text, "%u", (unsigned)weir_process->ranks);
  wmpi_Info_set(info, "maxprocs", text);
  wmpi_Get_processor_name(text, &(int){0});
  wmpi_Info_set(info, "host", text);
  wmpi_Info_set(info, "arch", "riscv64");
  return info;
}

const char* wmpi_hint(MPI_Info info, const char* key) {
  const struct wmpi_hint* hint = info != MPI_INFO_NULL ? find(readable(info), key) : NULL;
  return hint != NULL ? hint->value : NULL;
}

static int check_key(const char* key) {
  return *key != '\0' && strlen(key) <= MPI_MAX_INFO_KEY ? MPI_SUCCESS : MPI_ERR_INFO_KEY;
}

int wmpi_Info_create(MPI_Info* info) {
  *info = wmpi_allocate(sizeof **info);
  return MPI_SUCCESS;
}

int wmpi_Info_set(MPI_Info info, const char* key, const char* value) {
  TRY(check_key(key));
  REQUIRE(strlen(value) <= MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE);
  struct wmpi_hint* hint = find(info, key);
  if (hint == NULL) {
    struct wmpi_hint* more = realloc(info->hints, (info->count + 1) * sizeof *more);
    REQUIRE(more != NULL, MPI_ERR_NO_MEM);
    info->hints = more;
    hint = &more[info->count++];
    *hint = (struct wmpi_hint){wmpi_duplicate(key, strlen(key) + 1), NULL};
  }
  free(hint->value);
  hint->value = wmpi_duplicate(value, strlen(value) + 1);
  return MPI_SUCCESS;
}

static void remove_hint(MPI_Info info, struct wmpi_hint* hint) {
  free(hint->key);
  free(hint->value);
  memmove(hint, hint + 1, (&info->hints[--info->count] - hint) * sizeof *hint);
}

int wmpi_Info_delete(MPI_Info info, const char* key) {
  TRY(check_key(key));
  struct wmpi_hint* hint = find(info, key);
  REQUIRE(hint != NULL, MPI_ERR_INFO_NOKEY);
  remove_hint(info, hint);
  return MPI_SUCCESS;
}

int wmpi_Info_dup(MPI_Info info, MPI_Info* copy) {
  wmpi_Info_create(copy);
  for (int i = 0; i < readable(info)->count; i++) TRY(wmpi_Info_set(*copy, info->hints[i].key, info->hints[i].value));
  return MPI_SUCCESS;
}

int wmpi_Info_free(MPI_Info* info) {
  REQUIRE(*info != MPI_INFO_ENV, MPI_ERR_INFO);
  while ((*info)->count != 0) remove_hint(*info, &(*info)->hints[(*info)->count - 1]);
  free((*info)->hints);
  free(*info);
  *info = MPI_INFO_NULL;
  return MPI_SUCCESS;
}

int wmpi_Info_get(MPI_Info info, const char* key, int most, char* value, int* found) {
  TRY(check_key(key));
  REQUIRE(most >= 0, MPI_ERR_ARG);
  const char* text = wmpi_hint(info, key);
  *found = text != NULL;
  if (*found) wmpi_copy_text(value, weir_min(most, MPI_MAX_INFO_VAL) + 1, text);
  return MPI_SUCCESS;
}

int wmpi_Info_get_valuelen(MPI_Info info, const char* key, int* length, int* found) {
  TRY(check_key(key));
  const char* text = wmpi_hint(info, key);
  *found = text != NULL;
  if (*found) *length = (int)strlen(text);
  return MPI_SUCCESS;
}

int wmpi_Info_get_nkeys(MPI_Info info, int* count) {
  *count = readable(info)->count;
  return MPI_SUCCESS;
}

int wmpi_Info_get_nthkey(MPI_Info info, int n, char* key) {
  REQUIRE(n >= 0 && n < readable(info)->count, MPI_ERR_ARG);
  wmpi_copy_text(key, MPI_MAX_INFO_KEY + 1, info->hints[n].key);
  return MPI_SUCCESS;
}
