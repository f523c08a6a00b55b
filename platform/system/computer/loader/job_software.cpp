// From the bottom of memory up: the kernel, its public page, boot record and heap, the constants that several processes
// share, and an equal share for each process.
#include "system/computer/loader/job_software.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <weir/abi/boot.h>
#include <weir/abi/linux.h>

#include "base/random.hpp"
#include "base/rounding.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kPage = WEIR_PAGE_BYTES;
constexpr std::uint64_t kLargePage = WEIR_LARGE_PAGE_BYTES;
constexpr std::uint64_t kLargestKernelHeap = 64 << 20;
constexpr std::uint64_t kLargestProcess = std::uint64_t{1} << 38;  // for Sv39
constexpr std::uint32_t kPublicPage = WEIR_RAM_BASE + WEIR_KERNEL_IMAGE_BYTES;
constexpr std::uint32_t kRecord = kPublicPage + kPage;
constexpr std::uint64_t kLargestInterface = 2688 << 10;  // holds as many entries as a handle can name
constexpr std::uint64_t kSmallestHost = 32 << 20;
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
  facts.uid = LINUX_USER;
  facts.jid = kJob;
  facts.boots = network.boots;
  facts.nic_mode = network.options & WEIR_SEASTAR_NIC_MODE;
  facts.options = network.options;
  facts.node_id = nodes()[number_];
  facts.mtu = network.mtu;
  facts.waits_in_kernel = *processes_ > host_.cores().size() || kernel_kind_ == WEIR_IMAGE_ADAPTER_KERNEL;
  if (facts.ranks > count * *processes_)
    ranks_.reject(fmt::format("{} nodes have room for {}", count, count * *processes_));
  if (facts.nic_mode != 0 && *processes_ > WEIR_MOST_NIC_PROCESSES)
    processes_.reject(fmt::format("the NIC has mailboxes for {}; host mode takes more", WEIR_MOST_NIC_PROCESSES));
  return facts;
}

ProgramArguments JobSoftware::arguments_for(const ElfImage& elf) const {
  std::vector<Value> variables;
  for (const ListParam* list : {&env_, &library_env_}) {
    for (const Value& variable : **list) {
      if (variable.text.find('=') == std::string::npos)
        list->reject(fmt::format("'{}' is not NAME=VALUE", variable.text));
      variables.push_back(variable);
    }
  }
  ProgramArguments arguments(elf, *program_.args);
  arguments.add_list(variables);
  return arguments;
}

// A guard of a whole large page needs no table of small ones.
void JobSoftware::lay_out(const ProcessImage& image, std::uint64_t end, weir_job& job) const {
  const ProgramArguments arguments = arguments_for(image.elf());
  const std::uint64_t stack =
      round_up(program_.stack->count + (arguments.bytes() > program_.stack->count / 64 ? arguments.bytes() : 0), kPage);
  const std::uint64_t guard = end >= 32 * kLargePage ? kLargePage : kLargePage / 8;
  job.entry = image.elf().entry();
  job.heap = round_up(image.end(), kLargePage);
  if (const std::uint64_t needed = job.heap + kLargePage / 8 + guard + stack; needed > end) {
    throw image.elf().error(
        fmt::format("does not fit: it needs {} bytes with its stack, but a process has {}; see {}.size and {}.stack",
                    needed, end, host_.ram().path(), node_.path()),
        host_.ram().size_param().where());
  }
  job.stack_limit = end - stack;
  weir_segment* next = std::ranges::copy(image.segments(), job.segments).out;
  *next++ = {job.stack_limit - guard, job.stack_limit, 0};
  *next++ = {job.stack_limit, end,
             LINUX_PROT_READ | LINUX_PROT_WRITE | (image.elf().runs_code_on_stack() ? unsigned{LINUX_PROT_EXEC} : 0U)};
  job.segment_count = next - job.segments;
}

// The stack starts as on Linux, below the process's record and its random bytes.
weir_task JobSoftware::load_process(const ProcessImage& image, const weir_job& job, const weir_process& process) const {
  constexpr std::uint64_t kStackAlignment = 16;
  constexpr std::uint64_t kTicksInSecond = 100;
  constexpr std::uint64_t kExtensionsIMAFDC = 0x112d;
  const ElfImage& elf = image.elf();
  Random random(*launcher_->simulation().options().seed, ~std::uint64_t{process.rank});
  const std::array random_bytes{random.next(), random.next()};
  const std::uint64_t record = process.end - round_up(sizeof process, 64);
  const std::uint64_t random_at = record - sizeof random_bytes;

  ProgramArguments arguments = arguments_for(elf);
  const std::initializer_list<std::array<std::uint64_t, 2>> auxiliary{{AT_PHDR, elf.program_headers().address},
                                                                      {AT_PHENT, sizeof(Elf64_Phdr)},
                                                                      {AT_PHNUM, elf.program_headers().count},
                                                                      {AT_PAGESZ, kPage},
                                                                      {AT_ENTRY, job.entry},
                                                                      {AT_UID, LINUX_USER},
                                                                      {AT_EUID, LINUX_USER},
                                                                      {AT_GID, LINUX_USER},
                                                                      {AT_EGID, LINUX_USER},
                                                                      {AT_SECURE, 0},
                                                                      {AT_HWCAP, kExtensionsIMAFDC},
                                                                      {AT_CLKTCK, kTicksInSecond},
                                                                      {AT_RANDOM, random_at},
                                                                      {WEIR_AT_PROCESS, record},
                                                                      {AT_NULL, 0}};
  for (const auto& entry : auxiliary) {
    for (const std::uint64_t word : entry) arguments.add_number(word);
  }
  const std::uint64_t count = program_.args->size() + 1;
  const std::uint64_t stack_pointer = round_down(random_at - arguments.bytes() - sizeof count, kStackAlignment);

  image.load_constants(host_, process.to_physical);
  image.load_data(host_, process.to_physical);
  host_.store<weir_process>(record + process.to_physical, {&process, 1});
  host_.store<std::uint64_t>(random_at + process.to_physical, random_bytes);
  host_.store<std::uint64_t>(stack_pointer + process.to_physical, {&count, 1});
  arguments.store(host_, stack_pointer + sizeof count, process.to_physical);
  return {process, record, stack_pointer, 0};
}

std::uint64_t JobSoftware::load(Environment& environment, const Network& network) {
  const ElfImage& kernel = host_.open_image(environment, *kernel_, kernel_kind_);
  const ProcessImage& image = launcher_->image_of(environment.image(*program_.file));
  for (const Core& core : host_.cores()) {
    if (!core.cpu->isa().has(iss::kSupervisor))
      throw image.elf().error(fmt::format("needs virtual memory, but {}.supervisor is false", core.cpu->path()));
  }
  if (host_.ram().size() < kSmallestHost) host_.ram().size_param().reject("the kernel and a process need 32 MiB");
  kernel.load(host_.ram(), WEIR_RAM_BASE, WEIR_KERNEL_IMAGE_BYTES, /*shares_code=*/true);
  folders_.paths();

  weir_process process = common_facts(network);
  const std::uint32_t first_rank = number_ * *processes_;
  const std::uint64_t kernel_bytes = round_up(std::min(host_.ram().size() / 32, kLargestKernelHeap), kLargePage);
  weir_job job{};
  job.clock_hertz = process.clock_hertz;
  job.timer_hertz = host_.clint().ticks_at(1s) - host_.clint().ticks_at(0s);
  job.slice_cycles = host_.first_cpu().clock().cycles_covering(*slice_);
  job.count = std::min(*processes_, process.ranks - std::min(process.ranks, first_rank));
  job.cores = host_.cores().size();
  job.has_network = has_network_;
  const std::span<const weir_node_run> runs = launcher_->roster().runs;
  job.node = number_;
  job.public_page = kPublicPage;
  job.runs = kRecord + Launcher::task_offset(job.count);
  job.run_count = runs.size();
  job.memory = round_up(job.runs + runs.size_bytes(), 64);
  job.memory_end = kPublicPage + kernel_bytes;
  job.interface_bytes = std::min(kLargestInterface, kernel_bytes / 2 / *processes_);

  // The last page is left out, so that the end of any range that a device uses fits 32 bits.
  const std::uint64_t first = job.memory_end + (*processes_ > 1 ? round_up(image.writable(), kLargePage) : 0);
  const std::uint64_t end = std::max(WEIR_RAM_BASE + host_.ram().size() - 1, first);
  const std::uint64_t share = std::min(round_down((end - first) / *processes_, kLargePage), kLargestProcess);
  lay_out(image, share, job);
  job.constants_to_physical = job.memory_end;
  if (*processes_ > 1) image.load_constants(host_, job.constants_to_physical);
  host_.store<weir_job>(kRecord, {&job, 1});
  host_.store(job.runs, runs);

  process.start = image.start();
  process.writable = image.writable();
  process.end = share;
  for (std::uint32_t index = 0; index < job.count; ++index) {
    process.rank = first_rank + index;
    process.to_physical = first + index * share;
    process.doorbell = WEIR_PUBLIC_PAGE + index % WEIR_DOORBELLS * sizeof(std::uint32_t);
    const weir_task task = load_process(image, job, process);
    host_.store<weir_task>(kRecord + Launcher::task_offset(index), {&task, 1});
  }
  if (network.boots == 0) {
    if (job.count != 0) environment.place(node_, image.elf());
    environment.place(node_, kernel);
    if (job.count != 0) environment.add_software({Software::Kind::job, &node_, &host_, nullptr, kRecord});
  }
  launcher_->start(environment, image, kRecord, processes_);
  for (Core& core : host_.cores()) core.services->open(environment, kRecord, false);
  return kernel.entry();
}

}  // namespace weir
