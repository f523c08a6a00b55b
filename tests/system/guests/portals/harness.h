// Every rank takes the same steps, as initiator to the next rank and as target of the one before.
#pragma once

#include <portals3.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <weir/process.h>

// The exit code is the line, and the simulator's backtrace has the file.
#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == PTL_OK)
#define EXPECT(queue, kind) expect(queue, PTL_EVENT_##kind, __LINE__)

enum { PORTAL = 4, INF = PTL_MD_THRESH_INF };
#define QUIET PTL_MD_EVENT_START_DISABLE
#define SILENT (PTL_MD_EVENT_START_DISABLE | PTL_MD_EVENT_END_DISABLE)
#define ANYONE ((ptl_process_id_t){PTL_NID_ANY, PTL_PID_ANY})

extern ptl_handle_ni_t ni;
extern ptl_ni_limits_t limits;
extern ptl_handle_eq_t mine;    // for what this rank starts
extern ptl_handle_eq_t served;  // for what reaches it
extern ptl_process_id_t self, next, before;
extern uint8_t source[1 << 16];  // source[i] is byte_of(rank, i)
extern uint8_t sink[1 << 16];    // zero at the start of a step
extern ptl_handle_md_t silent;   // all of `source`, with no events

struct posted {
  ptl_handle_me_t me;
  ptl_handle_md_t md;
};

void check(bool holds, int line);
void metric(const char* name, uint64_t amount);
bool same(ptl_process_id_t one, ptl_process_id_t other);
// Whether these are the bytes from `offset` of the `source` of `owner`.
bool holds(const uint8_t* bytes, ptl_process_id_t owner, size_t offset, size_t length);
ptl_md_t md_of(void* start, ptl_size_t length, int threshold, unsigned options, ptl_handle_eq_t queue);
// At the tail of PORTAL, for anyone.
struct posted post(ptl_match_bits_t bits, ptl_md_t md, ptl_unlink_t unlink);
ptl_handle_md_t bind(ptl_md_t md, ptl_unlink_t unlink);
void put(ptl_match_bits_t bits, ptl_size_t length, ptl_size_t remote_offset);
ptl_event_t expect(ptl_handle_eq_t queue, ptl_event_kind_t kind, int line);
bool is_empty(ptl_handle_eq_t queue);
int threshold_of(ptl_handle_md_t md);
ptl_sr_value_t drops(void);

// Returns when every rank has come here, and all that was sent before has been matched.
void settle(void);

// A step has an interface of its own, and must leave no event unread.
void begin_step(ptl_ni_limits_t* desired);
void end_step(void);
#define STEP(function) (begin_step(NULL), function(), end_step())

void check_calls(void);
void check_descriptors(void);
void check_matching(void);
void check_events(void);
void check_raw_commands(void);
