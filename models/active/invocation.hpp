#pragma once

#include <array>
#include <memory>

#include <weir/abi/active.h>
#include <weir/abi/memory_map.h>

#include "active/atb.hpp"
#include "active/data_buffer.hpp"
#include "active/strand.hpp"

namespace weir {

class HandlerFigures;
struct Invocation;

// How many runs an invocation's header asks for.
constexpr std::uint32_t team_size(const Header& header) {
  return header.cpu < WEIR_TEAM_OF(0) || header.cpu == WEIR_ANY_CPU ? 1 : header.cpu - WEIR_TEAM_OF(0);
}

// The runs that one packet has started, each on another CPU. Most teams are of one.
struct Team {
  std::uint32_t window;  // the buffers that are reserved for its stream, if it has one
  std::uint16_t serial;  // no other team of several has it while this one runs
  std::uint64_t stream_name = 0;
  std::vector<Invocation*> members = {};  // those that have not returned
  DataBuffer words = {};                  // its line of the scratchpad
};

// Where a handler's message was going, which is where weir_forward() sends it.
struct Course {
  std::uint32_t bound_for = 0;  // as in the register
  std::uint32_t marks = 0;      // WEIR_DATAGRAM and WEIR_CONGESTED
  Header original{};            // of a message that a rule took out of its way
  Steering steering = {};
  std::vector<NodeId> members = {};
  Lineage lineage = {};
  bool is_part = false;  // of a longer message, which goes on under its own name

  bool follows_rule() const { return steering.rule != Steering::kNone; }
};

// A message that a rule has matched, and that takes more than one run.
struct MatchedMessage {
  std::uint32_t length = 0;      // so far
  std::uint32_t unfinished = 0;  // runs
  bool awaits_header = false;
  std::vector<Invocation*> gated = {};  // by the header handler
  std::optional<Packet> end = {};       // Its last packet without the bytes, once that has come.
  DataBuffer words = {};                // its line of the scratchpad
  Milestone begun = {};
  Milestone done = {};
};

// Why a handler runs, if no packet has named it.
enum class Role { plain, header, completion, timer };

// One run of a handler, from dispatch to its return. Its number is that of the buffer with its arguments.
struct Invocation {
  enum class State { dispatching, ready, waits_for_data, waits_to_send, waits_for_lock };

  std::uint32_t number;
  Header header;
  std::uint32_t cpu;
  Atb::Slots slots;  // the first maps the arguments, and the rest the stream
  std::uint32_t entry;
  std::shared_ptr<Team> team;
  std::uint32_t rank;

  State state = State::dispatching;
  bool has_run = false;
  std::uint32_t context = 0;  // from then on
  std::uint32_t awaited_offset = 0;
  std::uint32_t released_blocks = 0;

  // The send unit's registers.
  Header send_header{};
  std::uint32_t send_from = 0;
  std::array<std::uint32_t, 3> operands{};
  std::uint32_t high_time = 0;
  bool timer_was_set = false;

  Course course = {};
  std::optional<std::uint32_t> redirected = {};   // the bits of `bound_for` that it has set, once it has chosen a way
  std::unique_ptr<Packet> gathered = {};          // parts that do not yet fill a packet
  std::vector<std::uint32_t> open_messages = {};  // where parts have gone, and no end yet: as in `bound_for`
  std::uint32_t kept_at = 0;
  std::optional<std::uint32_t> awaited_semaphore = {};
  bool has_been_posted = false;

  Role role = Role::plain;
  std::uint32_t timer_key = 0;
  std::shared_ptr<MatchedMessage> message = {};
  std::uint32_t gates = 1;  // What it waits for before it is ready: the dispatch, a header handler, its flow.
  std::optional<std::uint64_t> flow = {};
  Invocation* next_in_flow = nullptr;

  // For the checkers and the figures, which pass over the kernel's own handler.
  HandlerFigures* figures = nullptr;
  Picos arrived{0};
  Cycles cycles = 0;
  Cycles cycles_at_progress = 0;
  std::uint64_t register_uses = 0;  // since then
  std::uint32_t buffers_held = 1;
  bool forwarded = false;
  std::uint64_t trigger_number = 0;
  std::unique_ptr<Strand> strand = {};  // only with --check

  // For hardware that orders invocations. Call them before it first runs.
  void starts_after(const Milestone& milestone) const {
    if (strand) strand->starts_after(milestone);
  }
  void ends_before(const Milestone& milestone) const {
    if (strand) strand->ends_before(milestone);
  }
  // It comes after all that took their turn there earlier.
  void takes_turn_at(const Milestone& milestone) const {
    starts_after(milestone);
    ends_before(milestone);
  }

  // That course, with whatever this run has chosen instead.
  Course redirect(Course other) const {
    if (!redirected) return other;
    other.bound_for = (other.bound_for & ~*redirected) | (course.bound_for & *redirected);
    other.steering.egress = course.steering.egress;
    return other;
  }

  bool is_packet() const { return header.kind == WEIR_KIND_PACKET; }
  bool is_startup() const { return header.handler >= WEIR_STARTUP_HANDLER; }
  std::uint32_t stream_length() const { return header.address == 0 ? 0 : header.address - WEIR_STREAM_BASE; }
  Atb::Slots args_slots() const { return {slots.first, 1}; }
  Atb::Slots stream_slots() const { return {slots.first + 1, slots.count - 1}; }
};

}  // namespace weir
