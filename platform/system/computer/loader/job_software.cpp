// From the bottom of memory up: the kernel, an equal share for each process, the kernel's boot record and its heap.
#include "system/computer/loader/job_software.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "base/rounding.hpp"
#include "system/computer/loader/program_arguments.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kPage = 4 << 10;
constexpr std::uint64_t kStackGuard = 256 << 10;
constexpr std::uint64_t kLargestInterface = 2688 << 10;  // holds as many entries as a handle can name
constexpr std::uint64_t kSmallestHost = 32 << 20;
constexpr std::uint16_t kUser = 1000;
constexpr std::uint16_t kJob = 1;

}  // namespace

void JobSoftware::enlist(Environment& environment, NodeId id) {
  number_ = launcher_->enlist(environment, kernel_kind_, id);
}

weir_process JobSoftware::common_facts(const Network& network) const {
  const auto count = static_cast<std::uint32_t>(nodes().size());
  weir_process facts{};
  facts.clock_hertz = host_.first_cpu().clock().frequency().hertz;
  facts.ranks = *ranks_ != 0 ? *ranks_ : count * *processes_;
  facts.ranks_per_node = *processes_;
  facts.nodes = count;
  std::ranges::copy(network.extent, facts.extent);
  facts.wraps = network.wraps;
  facts.uid = kUser;
  facts.jid = kJob;
  facts.boots = network.boots;
  facts.nic_mode = network.options & WEIR_SEASTAR_NIC_MODE;
  facts.options = network.options;
  facts.node_id = nodes()[number_];
  facts.mtu = network.mtu;
  facts.waits_in_kernel = *processes_ > 1 || kernel_kind_ == WEIR_IMAGE_ADAPTER_KERNEL;
  if (facts.ranks > count * *processes_)
    ranks_.reject(fmt::format("{} nodes have room for {}", count, count * *processes_));
  if (facts.nic_mode != 0 && *processes_ > WEIR_MOST_NIC_PROCESSES)
    processes_.reject(fmt::format("the NIC has mailboxes for {}; host mode takes more", WEIR_MOST_NIC_PROCESSES));
  for (const Value& variable : *env_) {
    if (variable.text.find('=') == std::string::npos) env_.reject(fmt::format("'{}' is not NAME=VALUE", variable.text));
  }
  return facts;
}

// `process` has its start and end.
weir_task JobSoftware::load_process(const ProcessImage& image, weir_process process) const {
  ProgramArguments arguments(image.elf(), *program_.args);
  arguments.add_list(*env_);
  process.argc = program_.args->size() + 1;

  const std::uint64_t record_bytes = round_up(sizeof process + arguments.bytes(), 64);
  const std::uint64_t needed = image.memory_bytes() + kPage + kStackGuard + program_.stack->count + record_bytes;
  if (needed > process.end - process.start) {
    throw image.elf().error(
        fmt::format("does not fit: it needs {} bytes with its stack, but a process has {}; see {}.size and {}.stack",
                    needed, process.end - process.start, host_.ram().path(), node_.path()),
        host_.ram().size_param().where());
  }
  const std::uint32_t record = process.end - record_bytes;
  process.writable = process.start + image.code_bytes();
  process.heap = process.start + round_up(image.memory_bytes(), 128);
  process.stack_limit = round_down(record - program_.stack->count, 64);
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

std::uint64_t JobSoftware::load(Environment& environment, const Network& network) {
  const ElfImage& kernel = host_.open_image(environment, *kernel_, kernel_kind_);
  const ProcessImage image(host_.open_image(environment, *program_.file, WEIR_IMAGE_PROCESS));
  // The last page is left out, so that the end of any range fits 32 bits.
  const std::uint64_t memory = round_down(host_.ram().size() - 1, kPage);
  if (host_.ram().size() < kSmallestHost) host_.ram().size_param().reject("the kernel and a process need 32 MiB");
  kernel.load(host_.ram(), WEIR_RAM_BASE, WEIR_PROCESS_BASE - WEIR_RAM_BASE);

  weir_process process = common_facts(network);
  const std::uint32_t first_rank = number_ * *processes_;
  const std::uint64_t kernel_bytes = round_down(memory / 32, kPage);
  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + memory - kernel_bytes);
  const std::uint64_t share = round_down((record - WEIR_PROCESS_BASE) / *processes_, kPage);
  weir_job job{};
  job.clock_hertz = process.clock_hertz;
  job.timer_hertz = host_.clint().ticks_at(1s) - host_.clint().ticks_at(0s);
  job.slice_cycles = host_.first_cpu().clock().cycles_covering(*slice_);
  job.count = std::min(*processes_, process.ranks - std::min(process.ranks, first_rank));
  const std::span<const weir_node_run> runs = launcher_->roster().runs;
  job.node = number_;
  job.runs = record + Launcher::task_offset(job.count);
  job.run_count = runs.size();
  job.memory = round_up(job.runs + runs.size_bytes(), 64);
  job.memory_end = record + kernel_bytes;
  job.interface_bytes = std::min(kLargestInterface, kernel_bytes / 2 / *processes_);
  host_.store<weir_job>(record, {&job, 1});
  host_.store(job.runs, runs);

  for (std::uint32_t index = 0; index < job.count; ++index) {
    process.rank = first_rank + index;
    process.start = WEIR_PROCESS_BASE + index * share;
    process.end = process.start + share;
    process.doorbell = record + offsetof(weir_job, doorbells) + index % WEIR_DOORBELLS * sizeof(std::uint32_t);
    const weir_task task = load_process(image, process);
    host_.store<weir_task>(record + Launcher::task_offset(index), {&task, 1});
    if (network.boots == 0) environment.place(node_, image.elf(), static_cast<std::int64_t>(index * share));
  }
  if (network.boots == 0) environment.place(node_, kernel);
  launcher_->start(environment, record, processes_);
  GuestServices& services = *host_.first().services;
  services.open(environment, record);
  if (network.boots == 0) services.allow_files(node_.path(), host_.ram());
  return kernel.entry();
}

}  // namespace weir
