#pragma once

#include "base/ring.hpp"
#include "devices/seastar/pieces.hpp"
#include "devices/seastar/uplink.hpp"

namespace weir::seastar {

// What the two DMA engines share.
struct EngineContext {
  HyperTransport& host;
  Uplink& uplink;
  Bandwidth bandwidth;
  std::uint16_t self = 0;
  std::uint32_t nodes = 0;
  Ring<std::uint32_t> completions = {};
  std::function<void()> changed = {};  // something that the event word shows

  // Says whether the list is now whole. A mistake in it shows long after the command, so it is the engine's fault.
  bool extend_list(const Device& engine, Pieces& pieces, std::span<const std::uint8_t> part) const {
    try {
      pieces.extend_list(part, host);
    } catch (const BadCommand& mistake) {
      engine.simulation().fault({&engine, "was given a list by firmware that " + mistake.reason});
      return false;
    }
    return !pieces.awaits_list();
  }

  void complete(std::uint32_t tag, std::uint32_t flags) {
    if (WEIR_SEASTAR_DONE_TAG(tag) != 0) completions.push(WEIR_SEASTAR_DONE_TAG(tag) | flags);
    changed();
  }
};

}  // namespace weir::seastar
