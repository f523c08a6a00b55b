// From the bottom of memory up: the kernel, an equal share for each process, the kernel's boot record and its heap.
#include "nodes/seastar/seastar_software.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "base/rounding.hpp"
#include "nodes/program_arguments.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kPage = 4 << 10;
constexpr std::uint64_t kStackGuard = 256 << 10;
constexpr std::uint64_t kLargestInterface = 2688 << 10;  // holds as many entries as a handle can name
constexpr std::uint64_t kSmallestHost = 32 << 20;
constexpr std::uint16_t kUser = 1000;
constexpr std::uint16_t kJob = 1;

}  // namespace

weir_process SeaStarSoftware::common_facts(const weir_seastar_boot& nic, const SeaStarShape& shape) const {
  weir_process facts{};
  facts.clock_hertz = host_.cores().front().cpu->clock().frequency().hertz;
  facts.ranks = *ranks_ != 0 ? *ranks_ : nic.nodes * *processes_;
  facts.ranks_per_node = *processes_;
  facts.nodes = nic.nodes;
  std::ranges::copy(shape.extent, facts.extent);
  facts.wraps = shape.wraps;
  facts.uid = kUser;
  facts.jid = kJob;
  facts.boots = nic.boots;
  facts.nic_mode = nic.options & WEIR_SEASTAR_NIC_MODE;
  facts.options = nic.options;
  if (facts.ranks > nic.nodes * *processes_)
    ranks_.reject(fmt::format("{} nodes have room for {}", nic.nodes, nic.nodes * *processes_));
  if (facts.nic_mode != 0 && *processes_ > WEIR_MOST_NIC_PROCESSES)
    processes_.reject(fmt::format("the NIC has mailboxes for {}; host mode takes more", WEIR_MOST_NIC_PROCESSES));
  for (const Value& variable : *env_) {
    if (variable.text.find('=') == std::string::npos) env_.reject(fmt::format("'{}' is not NAME=VALUE", variable.text));
  }
  return facts;
}

// `process` has its start and end.
weir_task SeaStarSoftware::load_process(const ProcessImage& image, weir_process process) const {
  ProgramArguments arguments(image.elf(), *args_);
  arguments.add_list(*env_);
  process.argc = args_->size() + 1;

  const std::uint64_t record_bytes = round_up(sizeof process + arguments.bytes(), 64);
  const std::uint64_t needed = image.memory_bytes() + kPage + kStackGuard + stack_->count + record_bytes;
  if (needed > process.end - process.start) {
    throw image.elf().error(
        fmt::format("does not fit: it needs {} bytes with its stack, but a process has {}; see {}.size and {}.stack",
                    needed, process.end - process.start, host_.ram().path(), node_.path()),
        host_.ram().size_param().where());
  }
  const std::uint32_t record = process.end - record_bytes;
  process.writable = process.start + image.code_bytes();
  process.heap = process.start + round_up(image.memory_bytes(), 128);
  process.stack_limit = round_down(record - stack_->count, 64);
  process.heap_end = process.stack_limit - kStackGuard;
  process.argv = record + sizeof process;
  process.environment = process.argv + (process.argc + 1) * sizeof(std::uint64_t);
  image.load(host_, process.start);
  host_.store<weir_process>(record, {&process, 1});
  arguments.store(host_, process.argv);

  constexpr unsigned kStackPointer = 2;
  constexpr unsigned kFirstArgument = 10;
  weir_task task{};
  task.registers[0] = image.elf().entry() - WEIR_PROCESS_BASE + process.start;
  task.registers[kStackPointer] = task.registers[kFirstArgument] = record;
  task.process = process;
  return task;
}

SeaStarSoftware::Start SeaStarSoftware::load(Environment& environment, Processors& host, const weir_seastar_boot& nic,
                                             const SeaStarShape& shape) {
  const ElfImage& kernel = host.open_image(environment, *kernel_, WEIR_IMAGE_LIGHTWEIGHT_KERNEL);
  const ProcessImage image(host.open_image(environment, *program_, WEIR_IMAGE_PROCESS));
  // The last page is left out, so that the end of any range fits 32 bits.
  const std::uint64_t memory = round_down(host.ram().size() - 1, kPage);
  if (host.ram().size() < kSmallestHost) host.ram().size_param().reject("the kernel and a process need 32 MiB");
  kernel.load(host.ram(), WEIR_RAM_BASE, WEIR_PROCESS_BASE - WEIR_RAM_BASE);

  weir_process process = common_facts(nic, shape);
  const std::uint32_t first_rank = nic.node * *processes_;
  const std::uint64_t kernel_bytes = round_down(memory / 32, kPage);
  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + memory - kernel_bytes);
  const std::uint64_t share = round_down((record - WEIR_PROCESS_BASE) / *processes_, kPage);
  weir_job job{};
  job.clock_hertz = process.clock_hertz;
  job.timer_hertz = host.clint().ticks_at(1s) - host.clint().ticks_at(0s);
  job.slice_cycles = host.cores().front().cpu->clock().cycles_covering(*slice_);
  job.count = std::min(*processes_, process.ranks - std::min(process.ranks, first_rank));
  job.memory = record + round_up(Launcher::task_offset(job.count), 64);
  job.memory_end = record + kernel_bytes;
  job.interface_bytes = std::min(kLargestInterface, kernel_bytes / 2 / *processes_);
  host.store<weir_job>(record, {&job, 1});

  for (std::uint32_t index = 0; index < job.count; ++index) {
    process.rank = first_rank + index;
    process.start = WEIR_PROCESS_BASE + index * share;
    process.end = process.start + share;
    process.doorbell = record + offsetof(weir_job, doorbells) + index % WEIR_DOORBELLS * sizeof(std::uint32_t);
    const weir_task task = load_process(image, process);
    host.store<weir_task>(record + Launcher::task_offset(index), {&task, 1});
    if (nic.boots == 0) environment.place(node_, image.elf(), static_cast<std::int64_t>(index * share));
  }
  if (nic.boots == 0) environment.place(node_, kernel);
  launcher_->start(environment, record, processes_);
  return {kernel.entry(), record};
}

}  // namespace weir
