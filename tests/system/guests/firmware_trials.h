// What the trials of the SeaStar's firmware share.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>

#define CHECK(condition)                                                                             \
  do {                                                                                               \
    if (!(condition)) {                                                                              \
      printf("rank %u, line %d: %s is false\n", (unsigned)weir_process->rank, __LINE__, #condition); \
      exit(1);                                                                                       \
    }                                                                                                \
  } while (0)

#define OK(call) CHECK((call) == PTL_OK)

static ptl_handle_ni_t ni;
static ptl_ni_limits_t limits;
static ptl_handle_eq_t eq;

static inline void open_portals(size_t events) {
  int interfaces;
  OK(PtlInit(&interfaces));
  OK(PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, &limits, &ni));
  OK(PtlEQAlloc(ni, events, PTL_EQ_HANDLER_NONE, &eq));
}

static inline ptl_md_t describe(void* start, size_t length, unsigned options) {
  return (ptl_md_t){start, length, PTL_MD_THRESH_INF, 0, options, NULL, eq};
}

static inline ptl_handle_md_t bind_bytes(void* start, size_t length, unsigned options) {
  ptl_handle_md_t md;
  OK(PtlMDBind(ni, describe(start, length, options), PTL_RETAIN, &md));
  return md;
}

// To all comers.
static inline void expose(ptl_pt_index_t portal, void* start, size_t length, unsigned options) {
  ptl_handle_me_t me;
  ptl_handle_md_t md;
  OK(PtlMEAttach(ni, portal, (ptl_process_id_t){PTL_NID_ANY, PTL_PID_ANY}, 0, ~0ULL, PTL_RETAIN, PTL_INS_AFTER, &me));
  OK(PtlMDAttach(me, describe(start, length, options), PTL_RETAIN, &md));
}

static inline uint32_t scramble(uint32_t value) {
  value = (value ^ value >> 16) * 0x45d9f3b;
  value = (value ^ value >> 16) * 0x45d9f3b;
  return value ^ value >> 16;
}

// Each rank's bytes are its own, and do not repeat within a packet or from one packet to the next.
static inline uint8_t byte_of(uint32_t rank, uint32_t place) {
  return (uint8_t)((place + rank * 4099 + 1) * 0x9e3779b1 >> 24);
}

static inline uint8_t* make_bytes(uint32_t length) {
  uint8_t* bytes = malloc(length + 1);
  CHECK(bytes != NULL);
  for (uint32_t i = 0, rank = weir_process->rank; i < length; i++) bytes[i] = byte_of(rank, i);
  return bytes;
}

static inline bool has_bytes(const uint8_t* bytes, uint32_t rank, uint32_t place, uint32_t length) {
  for (uint32_t i = 0; i < length; i++) {
    if (bytes[i] != byte_of(rank, place + i)) return false;
  }
  return true;
}

static inline void add_to_metric(const char* name, uint64_t amount) {
  weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_METRIC, .name = (uintptr_t)name, .value = amount});
}
