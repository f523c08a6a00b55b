// The one timer, which ends back-offs, ages what is awaited and paces a collective's watch. Otherwise it is off.
#include "firmware.h"

#define TICKS_PER_TIME_OUT 4
#define LONGEST_TICK_US 1000000000
#define LONGEST_TIMER_US 4000000
#define STUCK_AFTER_TICKS 1024
#define STUCK_AFTER_US 60000000

static bool ticking;
static uint32_t ticks;
static uint32_t next_tick;  // times are in us, and those of 32 bits wrap
static bool armed;
static uint32_t alarm;

static uint64_t now_us(void) {
  uint32_t high, low, again;
  do {  // NOLINT(bugprone-infinite-loop): the assembly sets them
    __asm__ volatile("rdcycleh %0; rdcycle %1; rdcycleh %2" : "=r"(high), "=r"(low), "=r"(again));
  } while (high != again);
  const uint64_t cycles = (uint64_t)high << 32 | low;
  return cycles / boot.clock_hertz * 1000000 + cycles % boot.clock_hertz * 1000000 / boot.clock_hertz;
}

static bool is_before(uint32_t time, uint32_t other) { return (int32_t)(time - other) < 0; }

static void ring_by(uint32_t time, uint32_t now) {
  if (armed && !is_before(time, alarm)) return;
  const uint32_t wait = weir_min(time - now, (uint32_t)LONGEST_TIMER_US);
  armed = true;
  alarm = now + wait;
  CHIP(TIMER) = wait * 1000;
}

void timer_ring_by(uint64_t time, uint64_t now) {
  ring_by((uint32_t)weir_min(time, now + LONGEST_TIMER_US), (uint32_t)now);
}

static void start_ticking(uint32_t now) {
  ticking = true;
  next_tick = now + weir_min(boot.timeout_us / TICKS_PER_TIME_OUT + 1, (uint32_t)LONGEST_TICK_US);
  ring_by(next_tick, now);
}

static OUT_OF_LINE void start_ticking_now(void) { start_ticking((uint32_t)now_us()); }

void timer_watch(void) {
  if (!ticking) start_ticking_now();
}

void timer_put_to_sleep(struct peer* peer, uint32_t microseconds) {
  const uint32_t now = (uint32_t)now_us();
  peer->state = SLEEPING;
  peer->wake_time = now + microseconds;
  ring_by(peer->wake_time, now);
}

enum outlook { OVER, AGES, WAITS_FOR_ENGINE };

static enum outlook tick(struct pending* pending) {
  const bool is_unsettled = pending->state == QUEUED || pending->state == AWAITED;
  // A body may be slow for good reasons, which its receiver cannot see.
  if (is_unsettled && pending->kind == BODY)
    send_control(pending->transfer.nid, make_label(NOTICE, pending->ticket, BODY_IS_COMING));
  const bool ages = pending->state == PROMISED || (pending->state == AWAITED && !pending->in_engine);
  if (!ages || ++pending->age <= TICKS_PER_TIME_OUT) return ages ? AGES : is_unsettled ? WAITS_FOR_ENGINE : OVER;
  if (pending->state == AWAITED) {
    answer_give_up(pending);
  } else {
    figures.time_outs++;
    pending->state = IDLE;
    transfer_received(pending, false);
  }
  return AGES;
}

// Whether the same sends have waited for so long that their way must be cut. If one leaves after all, it starts the
// ticks again.
static bool engine_is_stuck(uint32_t digest, uint64_t time) {
  static uint32_t last_digest, since_tick;
  static uint64_t since;
  if (digest != last_digest || digest == 0) {
    last_digest = digest;
    since_tick = ticks;
    since = time;
  }
  return ticks - since_tick >= STUCK_AFTER_TICKS && time - since >= STUCK_AFTER_US;
}

static void wake_if_due(struct peer* peer, uint32_t now) {
  if (peer->state != SLEEPING) return;
  if (is_before(now, peer->wake_time)) {
    ring_by(peer->wake_time, now);
  } else {
    peer->state = PROBING;
    send_resume(peer);
  }
}

OUT_OF_LINE void timer_serve(void) {
  const uint64_t time = now_us();
  const uint32_t now = (uint32_t)time;
  CHIP(TIMER) = 0;
  armed = false;
  if (HAS_OPTION(FLOW_CONTROL)) clients_watch(time);
  peers_visit(wake_if_due, now);
  if (!ticking) return;
  if (is_before(now, next_tick)) {
    ring_by(next_tick, now);
    return;
  }
  bool watching = watch_tick(++ticks % TICKS_PER_TIME_OUT == 0);
  uint32_t digest = 0;
  for (uint32_t i = 0; i < pendings_touched + kernel_sends_touched; i++) {
    struct pending* pending = &pendings[i < pendings_touched ? i : POOL_PENDINGS + i - pendings_touched];
    const enum outlook outlook = tick(pending);
    watching |= outlook == AGES;
    if (outlook == WAITS_FOR_ENGINE) digest = (digest * 31 + (i << 16 | pending->sequence)) * 2 + 1;
  }
  watching |= !engine_is_stuck(digest, time) && digest != 0;
  ticking = false;
  if (watching) start_ticking(now);
}
