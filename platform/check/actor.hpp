#pragma once

#include "active/strand.hpp"
#include "check/sites.hpp"

namespace weir::check {

// Who did something: a run of a handler, a thread or a core.
struct Actor {
  const Component* core = nullptr;  // where it last ran
  std::string name = {};            // such as "thread 1 of rank 0", if the core does not say enough
  std::string handler = {};
  Trigger trigger = {};  // It has no node unless a packet started the handler.
};

// A step that a report may have to show.
struct Deed {
  Site site = Sites::kNone;
  std::shared_ptr<const Actor> actor = {};
};

}  // namespace weir::check
