#pragma once

#include <weir/abi/memory_map.h>

#include "active/atb.hpp"
#include "net/packet.hpp"

namespace weir {

class HandlerFigures;

// One run of a handler, from dispatch to its return. Its number is that of the buffer with its arguments.
struct Invocation {
  enum class State { dispatching, ready, waits_for_data, waits_to_send };

  std::uint32_t number;
  Header header;
  std::uint32_t cpu;
  Atb::Slots slots;  // the first maps the arguments, and the rest the stream

  State state = State::dispatching;
  bool has_run = false;
  std::uint32_t awaited_offset = 0;
  std::uint32_t released_blocks = 0;

  // The send unit's registers.
  Header send_header{};
  std::uint32_t send_from = 0;
  std::uint32_t bound_for = 0;

  // For the checkers and the figures, which pass over the kernel's own handler.
  HandlerFigures* figures = nullptr;
  Lineage lineage = {};
  Picos arrived{0};
  Cycles cycles = 0;
  Cycles cycles_at_progress = 0;
  std::uint64_t register_uses = 0;  // since then
  std::uint32_t buffers_held = 1;
  bool forwarded = false;

  bool is_packet() const { return header.kind == WEIR_KIND_PACKET; }
  std::uint32_t stream_length() const { return header.address == 0 ? 0 : header.address - WEIR_STREAM_BASE; }
  Atb::Slots args_slots() const { return {slots.first, 1}; }
  Atb::Slots stream_slots() const { return {slots.first + 1, slots.count - 1}; }
};

}  // namespace weir
