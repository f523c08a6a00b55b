#include "kernel/outside.hpp"

#include "kernel/scheduler.hpp"

namespace weir {

bool Outside::admits() {
  if (scheduler_.is_in_order()) return true;
  scheduler_.give_way();
  return false;
}

void Outside::require_order() const {
  if (!scheduler_.is_in_order()) throw std::logic_error("a node that was ahead of others called the outside");
}

void Outside::post(Action action) {
  if (scheduler_.is_in_order()) return scheduler_.run_apart(action);
  add(scheduler_.place_of_step(), std::move(action));
}

void Outside::at(Picos time, Action action) {
  require_order();
  add({time}, std::move(action));
}

void Outside::announce(Action action) { at(now() + control_latency_, std::move(action)); }

void Outside::add(Key key, Action action) {
  actions_.emplace(key, std::move(action));
  scheduler_.add_fence(key);
}

}  // namespace weir
