// The processes that the lightweight kernel runs on one node, and their threads.
#include <fmt/format.h>

#include <weir/abi/linux.h>

#include "check/memory_checker.hpp"
#include "system/computer/loader/launcher.hpp"

namespace weir::check {
namespace {

constexpr unsigned kSp = 2;
constexpr unsigned kA0 = 10;
constexpr unsigned kA7 = 17;

class JobChecker final : public MemoryChecker {
 public:
  JobChecker(Session& session, const Software& software)
      : MemoryChecker(session, software), record_(software.record - WEIR_RAM_BASE) {
    ram().on_write = [this](std::uint64_t offset, std::uint64_t bytes) {
      bytes == ram().size() ? reboot() : shadow_.change(offset, bytes, Shadow::kUnwritten, 0);
    };
    const ElfImage& image = *code_.placements.front().image;
    if (const std::optional<std::uint64_t> doorbell = image.symbol("weir_ring_doorbell"))
      doorbell_ = {*doorbell, image.function_at(*doorbell)->size};
  }

 private:
  struct Task : Thread {
    std::uint64_t cleared_at_exit = 0;
    // While it is in a call that gives it memory, or waits for a futex.
    std::optional<std::uint64_t> resumes_at = {};
    std::uint64_t mapped_bytes = 0;
    std::uint64_t futex = 0;
  };

  // A thread that clone() has been asked for.
  struct Birth {
    VectorClock after;
    std::uint64_t cleared_at_exit = 0;
  };

  struct Process {
    weir_process facts;
    AddressSpace space;
    std::map<std::uint32_t, Task> tasks = {};
    std::map<std::uint64_t, Birth> births = {};                // by stack pointer
    std::map<std::uint64_t, std::uint64_t> event_queues = {};  // their sizes, by offset
  };

  // ---- Who runs

  Thread* thread_on(std::size_t core) override { return running_[core].in_user_mode ? running_[core].task : nullptr; }

  // The kernel is trusted, and so its stores only make bytes written.
  void read_unchecked(std::size_t /*core*/, std::span<const std::uint64_t> log) override {
    for (const std::uint64_t* entry = log.data(); entry != log.data() + log.size();) {
      const iss::Probe& probe = probe_at(entry);
      if (probe.kind == iss::Probe::Kind::store) {
        const std::uint64_t offset = entry[1] + probe.offset - WEIR_RAM_BASE;
        if (((shadow_.at(offset) | shadow_.at(offset + probe.bytes - 1)) & Shadow::kUnwritten) != 0)
          shadow_.change(offset, probe.bytes, Shadow::kUnwritten, 0);
      }
      entry += 1 + probe.register_count;
    }
  }

  void changed_mode(std::size_t core, const iss::Trap* taken) override {
    Running& running = running_[core];
    if (taken == nullptr) return resume(core);
    if (std::exchange(running.in_user_mode, false) && running.task != nullptr && !taken->is_interrupt &&
        taken->code == static_cast<unsigned>(iss::Exception::user_call)) {
      call_kernel(core, taken->pc);
    }
  }

  Process& process_for(std::uint32_t index) {
    if (const auto known = processes_.find(index); known != processes_.end()) return known->second;
    const auto facts = peek<weir_process>(record_ + Launcher::task_offset(index));
    const Window memory =
        Window::onto(facts.start + facts.to_physical - WEIR_RAM_BASE, facts.start, facts.end - facts.start);
    const bool fits = ram().contains(memory.offset(), memory.bytes);
    return processes_.emplace(index, Process{facts, {fits ? memory : Window(), {shadow_, word_bytes_}}}).first->second;
  }

  void resume(std::size_t core) {
    constexpr unsigned kMscratch = 0x340;
    constexpr unsigned kMepc = 0x341;
    const Cpu& on = cpu(core);
    const iss::CsrFile& csrs = cpu(core).hart().csrs();
    const auto [index, number] = peek<std::array<std::uint32_t, 2>>(csrs.read(kMscratch).value_or(0) - WEIR_RAM_BASE +
                                                                    offsetof(weir_thread, task));
    Process& process = process_for(index);
    const auto [place, is_new] = process.tasks.try_emplace(number);
    Task& task = place->second;
    if (is_new) begin(process, task, number, on.reg(kSp));
    task.actor->core = &on;
    running_[core] = {&process, &task, number, on.in_user_mode()};
    if (task.resumes_at && task.resumes_at == csrs.read(kMepc)) finish_call(process, task, on.reg(kA0));
  }

  void begin(Process& process, Task& task, std::uint32_t number, std::uint64_t stack_pointer) {
    const std::string rank = fmt::format("rank {}", process.facts.rank);
    task.space = &process.space;
    task.actor =
        std::make_shared<Actor>(Actor{.name = number == 0 ? rank : fmt::format("thread {} of {}", number, rank)});
    races_.begin(task.clock, task.actor);
    if (auto birth = process.births.extract(stack_pointer)) {
      task.clock.known = std::move(birth.mapped().after);
      task.cleared_at_exit = birth.mapped().cleared_at_exit;
    }
  }

  void reboot() {
    for (auto& [index, process] : processes_) {
      for (auto& [number, task] : process.tasks) races_.end(task.clock);
    }
    std::ranges::fill(running_, Running());
    processes_.clear();
    shadow_.forget(0, ram().size());
    races_.forget(0, ram().size());
  }

  // ---- System calls

  void call_kernel(std::size_t core, std::uint64_t pc) {
    constexpr std::uint64_t kCallBytes = 4;
    Task& task = *running_[core].task;
    const auto argument = [&](unsigned index) { return cpu(core).reg(kA0 + index); };
    const auto await = [&](std::uint64_t mapped_bytes, std::uint64_t futex) {
      std::tie(task.resumes_at, task.mapped_bytes, task.futex) = std::tuple(pc + kCallBytes, mapped_bytes, futex);
    };
    switch (cpu(core).reg(kA7)) {
      case LINUX_clone:
        return clone(*running_[core].process, task, argument(1), argument(4));
      case LINUX_mmap:
        return await(argument(1), 0);
      case LINUX_mremap:
        if (task.calls.empty()) await(argument(2), 0);
        return;
      case LINUX_futex:
        // The allocator's own lock must not hide a race.
        if (!task.calls.empty() || !task.space->is_shared(argument(0) + task.space->memory.to_offset)) return;
        if (is_futex_wait(argument(1))) return await(0, argument(0));
        return races_.release(task.clock, futexes_[argument(0) + task.space->memory.to_offset]);
      case LINUX_exit:
        return end_thread(core);
      case LINUX_exit_group:
        if (argument(0) == 0) look_for_leaks_of(core);
        return;
      default:
        if (pc - doorbell_.first < doorbell_.second) check_posted(task, pc, argument(0));
    }
  }

  static bool is_futex_wait(std::uint64_t operation) {
    constexpr std::uint64_t kOperation = 0x7f;
    constexpr std::uint64_t kWaitForBits = 9;
    return (operation & kOperation) == 0 || (operation & kOperation) == kWaitForBits;
  }

  void finish_call(Process& process, Task& task, std::uint64_t result) {
    const Window& memory = task.space->memory;
    task.resumes_at.reset();
    if (task.futex != 0 && result == 0) task.clock.known.join(futexes_[task.futex + memory.to_offset]);
    if (task.mapped_bytes == 0 || !memory.contains(result)) return;
    races_.forget(result + memory.to_offset, task.mapped_bytes);
    shadow_.forget(result + memory.to_offset, task.mapped_bytes);
    process.event_queues.erase(result + memory.to_offset);
    if (task.calls.empty() && is_within(task, "PtlEQAlloc"))
      process.event_queues[result + memory.to_offset] = task.mapped_bytes;
    // What the allocator maps is heap. Only so much is marked, since it reserves far more than it uses.
    constexpr std::uint64_t kMarkedHeap = 1 << 20;
    if (!task.calls.empty())
      shadow_.fill(result + memory.to_offset, std::min(task.mapped_bytes, kMarkedHeap), Shadow::kGap);
  }

  bool is_within(const Task& task, std::string_view name) const {
    return std::ranges::any_of(task.frames, [&](const Thread::Frame& frame) {
      const ElfImage::Symbol* function = code_.find(frame.pc).function();
      return function != nullptr && function->name == name;
    });
  }

  void clone(Process& process, Task& parent, std::uint64_t stack, std::uint64_t cleared_at_exit) {
    Birth& birth = process.births[stack] = {.after = {}, .cleared_at_exit = cleared_at_exit};
    races_.release(parent.clock, birth.after);
    if (!session_.checks_everything || process.space.shared_bytes != 0) return;
    process.space.shared_first = process.facts.writable + process.space.memory.to_offset;
    process.space.shared_bytes = process.facts.end - process.facts.writable;
    const ElfImage& image = *code_.placements.front().image;
    if (const auto main = image.symbol("main"); !main || image.source().line_at(*main).file == nullptr) {
      session_.remarks.insert(fmt::format("{} has no source lines, so races were not looked for; build it with -g",
                                          image.path().filename().string()));
    }
  }

  void end_thread(std::size_t core) {
    Running& running = running_[core];
    Task& task = *running.task;
    bury_frames(task, cpu(core).reg(kSp));
    if (task.space->memory.contains(task.cleared_at_exit)) {
      Sync& sync = sync_at(task.cleared_at_exit + task.space->memory.to_offset);
      sync.is_open = true;
      races_.release(task.clock, sync.clock);
    }
    races_.end(task.clock);
    running.process->tasks.erase(running.number);
    running.task = nullptr;
  }

  void look_for_leaks_of(std::size_t core) {
    constexpr unsigned kMostThreads = 1 << 16;  // A kernel of the user's own may have tied the list in a ring.
    const Running& exiting = running_[core];
    const Process& process = *exiting.process;
    if (!is_fortran()) bury_frames(*exiting.task, cpu(core).reg(kSp));
    std::vector<std::uint64_t> pointers;
    for (std::size_t each = 0; each < core_count(); ++each) {
      cpu(each).fall_back();
      if (running_[each].process == &process)
        std::ranges::copy(registers_of(each, each == core ? exiting.task : nullptr), std::back_inserter(pointers));
    }
    std::uint32_t address = peek<weir_job>(record_).first_thread;
    for (unsigned count = 0; address != 0 && count < kMostThreads; ++count) {
      const auto thread = peek<weir_thread>(address - WEIR_RAM_BASE);
      if (thread.number != exiting.number) std::ranges::copy(thread.registers, std::back_inserter(pointers));
      address = thread.next;
    }
    // Events hold addresses from other ranks, whose heaps are much like this one.
    for (const auto& [offset, bytes] : process.event_queues) shadow_.forget(offset, bytes);
    // glibc's own pointers to its free chunks lead into the last word of the blocks before them.
    for (const ElfImage::Symbol& symbol : code_.placements.front().image->symbols()) {
      if (symbol.name == "main_arena")
        shadow_.change(symbol.address + process.space.memory.to_offset, symbol.size, 0, Shadow::kUnwritten);
    }
    look_for_leaks(process.space, process.facts.writable + process.space.memory.to_offset, std::move(pointers));
  }

  // ---- Libraries

  // The variables of a Fortran main program last for ever, but the compiler keeps them in its frame, or nowhere.
  bool is_fortran() const { return code_.placements.front().image->symbol("_gfortran_set_args").has_value(); }
  bool may_be_left(const Heap::Block& block) const override {
    const Site caller = session_.sites.caller_of(block.allocated.site);
    // MPI keeps its requests in a pool, and one that is posted may be known only to the NIC.
    const std::vector<SourceFrame> further =
        code_.find(session_.sites.pc_of(session_.sites.caller_of(caller))).frames();
    const bool is_mpis = !further.empty() && further.front().line.text().starts_with("requests.c:");
    if (is_mpis && further.front().function == "allocate_request") return true;
    const ElfImage::Symbol* function = code_.find(session_.sites.pc_of(caller)).function();
    return function != nullptr && (function->name == "MAIN__" || (function->name == "main" && is_fortran()));
  }

  // MPI sends from one descriptor, which covers the whole process.
  void calls_portals(Thread& thread, const Thread::Call& call) override {
    const ElfImage::Symbol* caller = code_.find(call.return_address).function();
    if (caller != nullptr && caller->name.starts_with("wmpi_"))
      check_sent(thread, call.pc, thread.space->memory.first + call.arguments[1], call.arguments[2]);
  }

  // glibc and the compiler's libraries have no source lines, and rely on more than C promises. What memcpy(),
  // memset() and free() do is their caller's own.
  bool is_opaque(Site site) override {
    if (site >= opaque_.size()) opaque_.resize(site + 1);
    if (opaque_[site]) return *opaque_[site];
    const CodePlace place = code_.find(session_.sites.pc_of(site));
    if (place.image == nullptr) return *(opaque_[site] = true);
    if (place.image->source().line_at(place.address).file != nullptr) return *(opaque_[site] = false);
    const bool is = !is_known_function(place.address) || is_opaque(session_.sites.caller_of(site));
    return *(opaque_[site] = is);
  }

  struct Running {
    Process* process = nullptr;
    Task* task = nullptr;
    std::uint32_t number = 0;
    bool in_user_mode = false;
  };

  const std::uint64_t record_;
  std::pair<std::uint64_t, std::uint64_t> doorbell_;  // the code that gives the kernel a request for the adapter
  std::map<std::uint32_t, Process> processes_;
  std::vector<Running> running_{core_count()};
  std::unordered_map<std::uint64_t, VectorClock> futexes_;  // what their wakers have released
  std::vector<std::optional<bool>> opaque_;                 // by site
};

}  // namespace

std::unique_ptr<MemoryChecker> check_job(Session& session, const Software& software) {
  return std::make_unique<JobChecker>(session, software);
}

}  // namespace weir::check
