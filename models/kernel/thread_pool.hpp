#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "kernel/systemc.hpp"

namespace weir {

// Lends SystemC threads to work that may call wait(). There are only as many as have been in use at once.
class ThreadPool {
 public:
  // While the simulation runs. The work starts in the present delta cycle, once the caller has yielded.
  void start(std::function<void()> work);

 private:
  struct Thread {
    std::function<void()> work;
    sc_core::sc_event has_work;
  };

  [[noreturn]] void serve(Thread& thread);

  std::deque<Thread> threads_;
  std::vector<Thread*> idle_;
};

}  // namespace weir
