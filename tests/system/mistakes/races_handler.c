// Handlers with races, and their correct twins. A comment names each line that a report must show.
#include <stdlib.h>
#include <string.h>

#include <weir/handler.h>

#define ON_PACKET(name) \
  WEIR_PACKET_HANDLER(name, __attribute__((unused)) uint8_t* message, __attribute__((unused)) uint32_t length)

static volatile uint32_t count;
static atomic_uint atomic_count;

ON_PACKET(plain_count) {
  count++;  // plain_count
  weir_forward(message, length);
  count += 2;
}

ON_PACKET(atomic) { atomic_count++; }

// Neither relaxed operations nor the allocator's lock order anything.
ON_PACKET(between_counters) {
  static struct weir_counter before, after;
  void* volatile block = malloc(8);
  weir_counter_add(&before, 1);
  count++;  // between_counters
  weir_counter_add(&after, 1);
  free(block);
}

ON_PACKET(for_each_cpu) {
  static volatile uint8_t counts[8];
  counts[weir_cpu()]++;
}

ON_PACKET(own_bytes) {
  static volatile uint8_t seen[256];
  seen[message[0]]++;
}

ON_PACKET(wide_atomic) {
  static _Atomic uint64_t total;
  total += length;
  srand(rand());
}

static atomic_flag locks[2];

static void add_under(atomic_flag* lock) {
  while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) continue;
  count++;  // two_locks
  atomic_flag_clear_explicit(lock, memory_order_release);
}

ON_PACKET(one_lock) { add_under(&locks[0]); }

ON_PACKET(two_locks) {
  static atomic_flag apart[2][4];
  add_under(apart[message[0] % 2]);
}

ON_PACKET(compare_and_swap) {
  static atomic_uint lock;
  for (unsigned free = 0; !atomic_compare_exchange_weak(&lock, &free, 1);) free = 0;
  count++;
  atomic_store_explicit(&lock, 0, memory_order_release);
}

static uint32_t* _Atomic table;

#define PUBLISH(store_order, load_order)                      \
  uint32_t* found = atomic_load_explicit(&table, load_order); \
  if (message[0] == 0) {                                      \
    *(found = malloc(sizeof *found)) = 5;                     \
    atomic_store_explicit(&table, found, store_order);        \
  } else if (found != NULL) {                                 \
    message[0] = *found;                                      \
  }

ON_PACKET(published){PUBLISH(memory_order_release, memory_order_acquire)} ON_PACKET(not_released){
    PUBLISH(memory_order_relaxed, memory_order_acquire)}                      // not_released
ON_PACKET(not_acquired){PUBLISH(memory_order_release, memory_order_relaxed)}  // not_acquired

ON_PACKET(fenced_flag) {
  static volatile uint32_t is_ready;
  if (message[0] == 0) {
    count = 5;
    __sync_synchronize();
    is_ready = 1;
  } else if (is_ready) {
    __sync_synchronize();
    message[0] = count;
  }
}

ON_PACKET(relaxed_flag) {
  static atomic_uint latest;
  message[1] = atomic_load_explicit(&latest, memory_order_relaxed);
  atomic_store_explicit(&latest, message[0], memory_order_relaxed);
}

ON_PACKET(copy) {
  static uint8_t latest[64];
  message[0] = *(volatile uint8_t*)memcpy(latest, message, length);  // copy
}

ON_PACKET(plain_scratchpad) { ++*(volatile uint32_t*)weir_scratchpad(); }  // plain_scratchpad
ON_PACKET(atomic_scratchpad) { ++*(atomic_uint*)weir_scratchpad(); }

// Longer than a slice.
ON_PACKET(slow) {
  for (int i = 0; i < 20000; i++) count++;  // slow
}

// The send buffer is not kept from one send to the next.
ON_PACKET(send_buffer) {
  uint8_t* packet = weir_send_buffer();
  memset(packet, 1, 16 - (message[0] == 2));
  weir_forward(packet, 16);  // send_buffer
}

ON_PACKET(yielding_lock) {
  static struct weir_mutex lock;
  weir_lock(&lock);
  for (int i = 0; i < 50; i++) count++;
  weir_unlock(&lock);
}

// ---- What hardware orders

// The source's frames differ in this byte of their address, by their flow.
ON_PACKET(for_each_flow) {
  static volatile uint32_t counts[256];
  counts[message[29]]++;  // for_each_flow
}

WEIR_TIMER_HANDLER(tick, uint32_t key) {
  if (++count == 20) weir_timer_cancel(tick, key);  // tick
}

ON_PACKET(before_timer) {
  if (message[0] != 0) return;
  count = 1;
  weir_timer_repeat(tick, 0, 2000);
}

ON_PACKET(after_timer) {
  if (message[0] != 0) return;
  weir_timer_repeat(tick, 0, 2000);
  count = 1;  // after_timer
}

struct progress {
  uint32_t base;
  atomic_uint bytes;
  volatile uint32_t packets;
  uint8_t seen[32];
};

ON_PACKET(begin) { ((struct progress*)weir_message_state())->base = 1; }

ON_PACKET(own_part) {
  struct progress* progress = weir_message_state();
  progress->seen[weir_message_offset() / weir_mtu()] = progress->base;
  atomic_fetch_add_explicit(&progress->bytes, length, memory_order_relaxed);
}

ON_PACKET(same_part) { ((struct progress*)weir_message_state())->packets++; }  // same_part

WEIR_COMPLETION_HANDLER(complete) { weir_forward(memset(weir_message_state(), 0, sizeof(struct progress)), 0); }

// ---- For races_host.c

struct hop {
  struct weir_handler next;
  uint32_t left;
  uint32_t is_late;
};

WEIR_HANDLER(answer, const struct hop* hop) {
  if (!hop->is_late) count++;  // answer
  weir_reply(NULL, 0);
  if (hop->is_late) count++;  // late_answer
}

// It goes to and fro between two nodes.
WEIR_HANDLER(bounce, const struct hop* hop) {
  count++;
  const struct hop back = {{weir_self(), hop->next.id, 0}, hop->left - 1, 0};
  hop->left != 0 ? weir_invoke(hop->next, WEIR_ANY_CPU, &back, sizeof back) : weir_send(0, 0, NULL, 0);
}

WEIR_HANDLER(in_turns, const struct hop* hop) {
  weir_turn_wait(weir_team_rank());
  if (!hop->is_late) count++, weir_team_words()[0]++;
  if (weir_team_rank() + 1 == weir_team_size()) weir_reply(NULL, 0);
  weir_turn_pass(weir_team_rank());
  if (hop->is_late) weir_team_words()[0]++;  // out_of_turn
}
