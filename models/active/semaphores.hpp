#pragma once

#include <list>
#include <map>

#include "active/invocation.hpp"

namespace weir {

// What handlers' locks wait on. Each has any word for a name, and serves its waiters in the order in which they came.
class Semaphores {
 public:
  // False if the run must wait. It asks again once it has its CPU back.
  bool take(std::uint32_t name, Invocation& run) {
    if (std::exchange(run.has_been_posted, false)) return true;
    if (run.awaited_semaphore) return false;
    Semaphore& semaphore = all_[name];
    if (semaphore.posts == 0) {
      semaphore.waiters.push_back(&run);
      run.awaited_semaphore = name;
      return false;
    }
    if (--semaphore.posts == 0) all_.erase(name);
    return true;
  }

  // Returns the run that may go on, if one waits.
  Invocation* post(std::uint32_t name) {
    Semaphore& semaphore = all_[name];
    if (semaphore.waiters.empty()) {
      ++semaphore.posts;
      return nullptr;
    }
    Invocation* first = semaphore.waiters.front();
    leave(*first);
    first->has_been_posted = true;
    return first;
  }

  void leave(Invocation& run) {
    const std::optional<std::uint32_t> name = std::exchange(run.awaited_semaphore, {});
    if (!name) return;
    std::list<Invocation*>& waiters = all_.at(*name).waiters;
    waiters.erase(std::ranges::find(waiters, &run));
    if (waiters.empty()) all_.erase(*name);
  }

 private:
  struct Semaphore {
    std::uint64_t posts = 0;
    std::list<Invocation*> waiters;
  };

  std::map<std::uint32_t, Semaphore> all_;  // None is idle.
};

}  // namespace weir
