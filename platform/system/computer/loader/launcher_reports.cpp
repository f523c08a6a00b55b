// What the launcher tells the user of a node's ranks and their threads.
#include <fmt/format.h>

#include <weir/abi/linux.h>

#include "cpu/trap_text.hpp"
#include "system/computer/loader/launcher.hpp"

namespace weir {
namespace {

std::string name_of_call(std::uint32_t number) {
  if (number == LINUX_clone) return "clone, as for fork or system";
  constexpr std::string_view kNames = WEIR_SYSTEM_CALL_NAMES;
  const std::string key = fmt::format(",{}:", number);
  const std::size_t at = kNames.find(key);
  if (at == std::string_view::npos) return fmt::format("number {}", number);
  const std::string_view rest = kNames.substr(at + key.size());
  return std::string(rest.substr(0, rest.find(',')));
}

}  // namespace

void Launcher::note_missing_call(std::uint32_t number) const {
  environment_->suspect(
      fmt::format("Weir lacks a system call that the program made, and gave it ENOSYS: {}", name_of_call(number)));
}

std::string Launcher::name_of(const weir_thread& thread) const {
  const std::string rank = fmt::format("rank {}", process(thread.task).rank);
  return thread.number == 0 ? rank : fmt::format("thread {} of {}", thread.number, rank);
}

void Launcher::report_fault(const weir_thread& thread) {
  constexpr unsigned kStackPointer = 2;
  const iss::Trap trap{
      .code = static_cast<std::uint32_t>(thread.fault_cause), .pc = thread.registers[0], .value = thread.fault_value};
  const std::uint64_t stack = thread.registers[kStackPointer];
  const std::uint64_t top =
      thread.number == 0 ? read<weir_job>(record_).stack_limit : stack + WEIR_LARGE_PAGE_BYTES / 8;
  const bool overflowed = stack != 0 && trap.value >= stack && trap.value < top;
  const std::string cure = thread.number == 0 ? "" : ", or the size that the thread was given";
  const std::string what = overflowed
                               ? fmt::format("overflowed its stack; raise {}.stack{}", config().parent()->path(), cure)
                               : "had an unhandled trap: " + describe_trap(cpu_of(thread), trap);
  simulation().fault({&cpu_of(thread), name_of(thread) + " " + what, trap.pc});
  cpu_of(thread).halt();
}

void Launcher::describe_waits(std::vector<Finding>& findings) const {
  constexpr unsigned kMostThreads = 1 << 16;  // A kernel of the user's own may have tied the list in a ring.
  std::uint32_t address = record_ != 0 ? read<weir_job>(record_).first_thread : 0;
  for (unsigned count = 0; address != 0 && count < kMostThreads; ++count, address = read<weir_thread>(address).next) {
    const auto thread = read<weir_thread>(address);
    const Cpu& cpu = cpu_of(thread);
    if (thread.task >= ranks_.size() || !ranks_[thread.task]->is_live || cpu.halted()) continue;
    const bool has_core = thread.state == WEIR_THREAD_RUNNING;
    std::vector<Finding> of_core;
    if (has_core) cpu.describe_waits(of_core);
    const std::string doing = of_core.empty() ? "" : of_core.front().what;
    const bool waits = doing.starts_with("waits") || thread.state == WEIR_THREAD_WAITING;
    std::string what = waits ? "waits" : doing.starts_with("spins") ? doing : "was running";
    if (ranks_[thread.task]->in_barrier && thread.number == 0) what = "waits in the launcher's barrier";
    findings.push_back({this, name_of(thread) + " " + what, has_core ? cpu.pc() : thread.registers[0], address});
  }
}

// The kernel's addresses, and those past the end of the process, are physical already.
std::uint64_t Launcher::physical_address(std::uint32_t index, std::uint64_t address) const {
  const weir_process map = process(index);
  const bool is_kernels = address >= WEIR_RAM_BASE && address < read<weir_job>(record_).constants_to_physical;
  if (address - WEIR_PUBLIC_PAGE < WEIR_PAGE_BYTES)
    return address - WEIR_PUBLIC_PAGE + read<weir_job>(record_).public_page;
  return is_kernels || address < map.start || address >= map.end ? address : address + map.to_physical;
}

std::optional<HandlerRun> Launcher::run_for(const Finding& finding) const {
  const auto is_blamed = [&](const Core& core) { return core.cpu.get() == finding.who; };
  const auto core = static_cast<std::size_t>(std::ranges::find_if(host_.cores(), is_blamed) - host_.cores().begin());
  if (finding.who != this && core == host_.cores().size()) return {};
  const std::uint32_t address = finding.invocation ? *finding.invocation : last_thread_of(core);
  if (address == 0) return {};
  const auto thread = read<weir_thread>(address);
  const auto read_word = [this, index = thread.task](std::uint64_t at) -> std::optional<std::uint64_t> {
    const std::uint64_t physical = physical_address(index, at);
    if (!host_.ram().contains(physical - WEIR_RAM_BASE, sizeof physical)) return {};
    return read<std::uint64_t>(physical);
  };
  // After a fault, the saved registers are the ones to blame.
  const bool is_current = thread.state == WEIR_THREAD_RUNNING && !cpu_of(thread).halted();
  return HandlerRun{"", &cpu_of(thread), is_current, address, read_word};
}

}  // namespace weir
