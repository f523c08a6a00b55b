#include "cli/memory_guard.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <new>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "debug/signals.hpp"
#include "kernel/simulation.hpp"

namespace weir {
namespace {

// Under `ulimit -v`, giving this back lets the allocation that failed succeed after all.
constexpr std::size_t kReserveBytes = 64 << 20;
std::atomic<void*> memory_reserve = nullptr;

void release_reserve() {
  std::set_new_handler(nullptr);
  if (void* start = memory_reserve.exchange(nullptr); start != nullptr && start != MAP_FAILED)
    munmap(start, kReserveBytes);
}

// Of the machine, or of the container if that is less.
std::uint64_t installed_memory() {
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

// Past that share, the kernel is likely to kill the process before it can say why.
MemoryGuard::MemoryGuard() : most_resident_bytes_(installed_memory() / 8 * 7) {
  if (rlimit limit{}; getrlimit(RLIMIT_RSS, &limit) == 0)
    most_resident_bytes_ = std::min<std::uint64_t>(most_resident_bytes_, limit.rlim_cur);
  memory_reserve = mmap(nullptr, kReserveBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  std::set_new_handler([] {
    release_reserve();
    Simulation::request_attention();
  });
  // This timer counts only while the process computes or is given pages, so it disturbs no wait.
  attend_to_signal(SIGPROF, SA_RESTART);
  const itimerval ticks{.it_interval = {0, 20'000}, .it_value = {0, 20'000}};
  setitimer(ITIMER_PROF, &ticks, nullptr);
}

MemoryGuard::~MemoryGuard() {
  const itimerval never{};
  setitimer(ITIMER_PROF, &never, nullptr);
  release_reserve();
}

bool MemoryGuard::is_short() const {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;  // the second number is what is resident
  return memory_reserve == nullptr || pages * sysconf(_SC_PAGESIZE) > most_resident_bytes_;
}

}  // namespace weir
