// Accesses to caches and memories whose models may be a user's.
#pragma once

#include "base/model_error.hpp"
#include "timing/level.hpp"
#include "timing/memory_model.hpp"

namespace weir {

[[noreturn, gnu::cold, gnu::noinline]] inline void reject_early_answer(const Component& block) {
  throw ModelError(block, "went back in time: it answered an access before it was made");
}

[[gnu::always_inline]] inline Level::Reply ask_level(Level& level, Level::Request request, Cycles now) {
  const Level::Reply reply = ask(level, [&](Level& model) { return model.access(request, now); });
  if (reply.accepted < now || reply.ready < now) reject_early_answer(dynamic_cast<const Component&>(level));
  return reply;
}

[[gnu::always_inline]] inline MemoryModel::Transfer ask_memory(MemoryModel& memory, std::uint64_t offset,
                                                               std::uint64_t bytes, bool is_write, Picos when) {
  const MemoryModel::Transfer transfer =
      ask(memory, [&](MemoryModel& model) { return model.access(offset, bytes, is_write, when); });
  if (transfer.accepted < when || transfer.first_word < when || transfer.done < when) reject_early_answer(memory);
  return transfer;
}

}  // namespace weir
