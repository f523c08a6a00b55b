#pragma once

#include "seastar/pieces.hpp"
#include "seastar/ring.hpp"
#include "seastar/router.hpp"

namespace weir::seastar {

// What the two DMA engines share.
struct EngineContext {
  Device& core;  // whose timeline they are on
  HyperTransport& host;
  Router& router;
  Bandwidth bandwidth;
  std::uint16_t self = 0;
  std::uint32_t nodes = 0;
  Ring<std::uint32_t> completions = {};
  std::function<void()> changed = {};  // something that the event word shows

  void complete(std::uint32_t tag, std::uint32_t flags) {
    if (WEIR_SEASTAR_DONE_TAG(tag) != 0) completions.push(WEIR_SEASTAR_DONE_TAG(tag) | flags);
    changed();
  }
};

}  // namespace weir::seastar
