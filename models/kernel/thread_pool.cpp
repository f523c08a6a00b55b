#include "kernel/thread_pool.hpp"

namespace weir {

void ThreadPool::start(std::function<void()> work) {
  if (idle_.empty()) {
    Thread& thread = threads_.emplace_back();
    thread.work = std::move(work);
    sc_core::sc_spawn([this, &thread] { serve(thread); }, sc_core::sc_gen_unique_name("lent"));
    return;
  }
  idle_.back()->work = std::move(work);
  idle_.back()->has_work.notify();
  idle_.pop_back();
}

void ThreadPool::serve(Thread& thread) {
  for (;;) {
    thread.work();
    idle_.push_back(&thread);
    sc_core::wait(thread.has_work);
  }
}

}  // namespace weir
