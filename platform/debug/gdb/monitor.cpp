#include "debug/gdb/monitor.hpp"

#include <fmt/format.h>

#include "active/active_side.hpp"
#include "base/text.hpp"

namespace weir::gdb {
namespace {

constexpr const char* kMonitorHelp =
    "monitor time     the simulated time, and this core's cycles and instructions\n"
    "monitor buffers  who holds each data buffer of this core's node, or from a host, of every node\n"
    "monitor cores    where every core of the system is, and what it waits for\n";

template <class Block>
std::string describe_each(const Component& root, const std::function<std::string(const Block&)>& describe_block) {
  std::string text;
  root.for_each([&](const Component& block) {
    if (const auto* wanted = dynamic_cast<const Block*>(&block)) text += describe_block(*wanted);
  });
  return text;
}

std::string exact_nanoseconds(Picos time) { return fmt::format("{}.{:03} ns", time / 1ns, (time % 1ns).count()); }

std::string monitor_time(const Cpu& cpu) {
  return fmt::format("{}: {}, {} cycles, {} instructions\nthe rest of the system: {}\n", cpu.path(),
                     exact_nanoseconds(std::max(cpu.local_time(), now())), cpu.counter("cycles"),
                     cpu.counter("instructions"), exact_nanoseconds(now()));
}

std::string monitor_buffers(const Cpu& cpu) {
  std::string text = describe_each<ActiveSide>(*cpu.config().parent(), &ActiveSide::describe_buffers);
  if (text.empty()) text = describe_each<ActiveSide>(cpu.simulation(), &ActiveSide::describe_buffers);
  return text.empty() ? "This system has no data buffers.\n" : text;
}

std::string monitor_cores(const Environment& environment) {
  return describe_each<Cpu>(environment.simulation(), [&](const Cpu& cpu) {
    const ElfImage::Symbol* function = environment.code_of(cpu).find(cpu.pc()).function();
    return fmt::format("{:<16} RV{}  {:#010x}  {:<24} {}\n", cpu.path(), cpu.isa().xlen(), cpu.pc(),
                       function != nullptr ? function->name : "", describe_state(cpu));
  });
}

}  // namespace

std::string describe_state(const Cpu& cpu) {
  std::vector<Finding> findings;
  cpu.describe_waits(findings);
  if (findings.empty()) return "off";
  return findings.front().what.starts_with("waits") ? findings.front().what : "running";
}

std::string run_monitor_command(std::string_view command, const Environment& environment, const Thread& current) {
  command = trim(command);
  if (command == "time") return monitor_time(current.cpu());
  if (command == "buffers") return monitor_buffers(current.cpu());
  if (command == "cores") return monitor_cores(environment);
  if (command == "help" || command.empty()) return kMonitorHelp;
  return fmt::format("There is no monitor command '{}'{}\n", command,
                     suggest(command, {"buffers", "cores", "help", "time"}));
}

}  // namespace weir::gdb
