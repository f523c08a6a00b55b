#include "system/computer/loader/loader.hpp"

#include <weir/abi/boot.h>

namespace weir {

Loader::Loader(Device& node) : node_(node) {
  if (*runs_ == "linux") {
    linux_ = std::make_unique<LinuxBoot>(node, image_, args_);
    return;
  }
  // A bare program may lie where one for Linux would, if the memory is there.
  const bool has_moved_memory = *runs_ == "bare" && node.child("memory").find("base").user != nullptr;
  runs_process_ = *runs_ != "firmware" && head_.is_linux() && (head_.names_linux || !has_moved_memory);
  if (*runs_ == "bare" && !runs_process_) {
    bare_ = std::make_unique<BareProgram>(node, args_);
  } else {
    boot_.emplace(node, args_, *runs_ == "bare" ? 8_MiB : 1_MiB);
  }
}

Processors::Needs Loader::needs() const {
  constexpr Origin kWhy = assumed("all that Weir has, at the program's width");
  static const std::string kAll32 = iss::Isa::fullest(32), kAll64 = iss::Isa::fullest(64);
  static const Presets kRv32{{"isa", kAll32.c_str(), kWhy}, {"supervisor", "true", kWhy}};
  static const Presets kRv64{{"isa", kAll64.c_str(), kWhy}, {"supervisor", "true", kWhy}};
  static const Presets kForLinux{{"isa", "rv64gc_zba_zbb_zawrs", assumed("what Debian's kernel makes use of")},
                                 {"supervisor", "true", assumed("Linux needs it")}};
  static const Presets kPaging{{"supervisor", "true", assumed("a process has virtual memory")}};
  static const Presets kLargeMemory{{"size", "16 GiB", assumed("it costs only what is touched")}};
  if (linux_) return {.core = &kForLinux};
  if (*runs_ != "bare") return {.core = runs_process_ ? &kPaging : nullptr};
  return {head_.xlen == 32 ? &kRv32 : &kRv64, runs_process_ ? &kLargeMemory : nullptr, !runs_process_, true};
}

VirtGuest* Loader::virt_guest() const { return linux_ ? static_cast<VirtGuest*>(&linux_->guest()) : bare_.get(); }

std::function<void(bool)> Loader::interrupt_input(Processors& processors) const {
  if (linux_) return [&wire = linux_->guest().adapter_interrupt](bool level) { wire.set(level); };
  if (!runs_process_ || processors.cores().size() == 1) return processors.first().add_interrupt_input();
  std::vector<std::function<void(bool)>> inputs;
  for (Core& core : processors.cores()) inputs.push_back(core.add_interrupt_input());
  return [inputs](bool level) {
    for (const auto& input : inputs) input(level);
  };
}

JobSoftware& Loader::allow_jobs(Processors& processors, JobSoftware::Kernel kernel) {
  return job_.emplace(node_, processors, JobSoftware::Program{image_, args_, boot_->stack()}, kernel);
}

void Loader::introduce(Environment& environment, NodeId self) {
  if (linux_) linux_->introduce(environment);
  is_in_job_ |= runs_process_;
  if (is_in_job_) job_->enlist(environment, self);
}

bool Loader::load(Environment& environment, Processors& processors, NodeId self) {
  if (linux_) {
    linux_->load(environment, processors, self);
    return true;
  }
  if (bare_ && !has_image()) image_.reject("a machine needs a program to run");
  if (!has_image() || is_left_to_part_) return false;
  if (is_in_job_) {
    processors.start_all(job_->load(environment, job_network_));
    return true;
  }

  const ElfImage& image =
      bare_ ? environment.image(*image_) : processors.open_image(environment, *image_, WEIR_IMAGE_HOST);
  std::uint32_t record = 0;
  if (bare_) {
    bare_->load(environment, image, processors);
  } else {
    record = boot_->load(processors, image, self);
    for (Core& core : processors.cores()) core.services->open(environment, record);
  }
  environment.place(node_, image);
  environment.add_software({Software::Kind::program, &node_, &processors, nullptr, record});
  for (const Core& core : processors.cores()) {
    if (core.cpu->isa().has(iss::kSupervisor)) environment.follow_paging(*core.cpu);
  }
  if (*runs_ != "firmware") environment.program_started();

  // The start-up code of a host parks all cores but the first, unless the program has an entry for them.
  const std::uint64_t entry = bare_ ? bare_->host().physical(image.entry()) : image.entry();
  const std::optional<std::uint64_t> others_start = bare_ ? entry : image.symbol("weir_hart_start");
  uses_all_cores_ = others_start.has_value();
  constexpr unsigned kHartIdRegister = 10;  // a0, as the boot code of QEMU and Spike leaves it
  for (std::uint32_t hart = 0; const Core& core : processors.cores()) {
    core.cpu->set_reg(kHartIdRegister, hart);
    core.cpu->start(hart++ == 0 ? entry : others_start.value_or(entry));
  }
  return *runs_ != "firmware";
}

// A host's program ends with the first hart that exits.
bool Loader::exit_ends_program(const Processors& processors) const {
  const auto has_exited = [](const Core& core) { return core.cpu->halted(); };
  return bare_ || linux_ || is_in_job_ ||
         (runs_program() && std::ranges::count_if(processors.cores(), has_exited) == 1);
}

// In a job, it is the launcher that knows what each rank waits for.
bool Loader::is_stuck(const Processors& processors, const Component& waiter) const {
  if (linux_) return dynamic_cast<const Cpu*>(&waiter) == nullptr;
  if (&waiter == &processors.first_cpu()) return !is_in_job_;
  if (dynamic_cast<const Cpu*>(&waiter) != nullptr) return uses_all_cores_;
  return !runs_program() || is_in_job_ || !processors.first_cpu().halted();
}

}  // namespace weir
