// What the two roles of the host program share.
#pragma once

#include "../common/job.h"
#include "protocol.h"

// Every value that is ever written has a version of its own, from which its words follow. Key k starts with version
// k, and a client's request writes KEYS + client * requests + its number.
static inline uint32_t word_of(uint32_t key, uint32_t version, uint32_t index) {
  return version + index * (key + 1) * 0x9e3779b1U;
}

static inline void make_value(struct value* value, uint32_t key, uint32_t version) {
  for (uint32_t i = 0; i < sizeof *value / 4; i++) value->words[i] = word_of(key, version, i);
}

static inline uint32_t version_of(const struct value* value) { return value->words[0]; }

// What a client did, for the server's audit at the end.
struct record {
  uint64_t sent_ns;
  uint32_t version;
  uint16_t key;
  uint16_t operation;
};

void run_client(const struct job* job);
void run_server(const struct job* job);
