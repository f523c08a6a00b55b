// What a switch keeps for one communicator. All its memory is taken when it opens, so a collective cannot run out.
#pragma once

#include <weir/switch_collectives.h>

// For each child in each slot.
struct branch {
  // Of the two subtrees that meet where this child's begins, the sum of the one that was ready first.
  _Atomic(struct collective_packet*) waiting;
  // Where its result goes.
  weir_node node;
  uint16_t queue;
  uint8_t handler;
  bool wants_data;
};

// A packet that waits in memory to be sent. Each slot has room for one.
struct parked {
  struct parked* next;
  struct group* group;
  _Alignas(8) char packet[];
};

struct group {
  struct collective_plan plan;
  uint16_t number;
  atomic_uint children_left;
  uint32_t place_bytes;
  char* places;  // for each slot, a packet of each child and then a struct parked
  struct branch branches[];
};

static inline struct branch* branches_of(struct group* group, uint32_t slot) {
  return &group->branches[slot * group->plan.children];
}

static inline void* place_of(const struct group* group, uint32_t slot, uint32_t child) {
  return group->places + (slot * (group->plan.children + 1U) + child) * group->place_bytes;
}

static inline struct parked* parking_of(const struct group* group, uint32_t slot) {
  return place_of(group, slot, group->plan.children);
}

// groups.c
// Gives the group's number, or 0 if the switch has no room.
uint16_t open_group(const struct collective_plan* plan);
struct group* group_numbered(uint16_t number);
void close_group(struct group* group);

// arithmetic.c
// out = left op right, for `bytes` of each. `out` may be either of the others.
typedef void combiner(void* out, const void* left, const void* right, uint32_t bytes);
extern combiner* const combiners[COLLECTIVE_TYPES][COLLECTIVE_OPERATIONS];
struct collective_packet* copy_packet(void* to, const struct collective_packet* packet);

// sending.c
// Sends a result to the children, or any other packet to the parent. After COLLECTIVE_LEAVE, it closes the group.
void pass_on(struct group* group, const struct collective_packet* packet);
