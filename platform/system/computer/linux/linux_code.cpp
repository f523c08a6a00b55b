#include "system/computer/linux/linux_code.hpp"

#include "system/computer/linux/raw_bytes.hpp"

namespace weir {

// One core's page table, and its calls of the kernel's functions that have news for us.
class LinuxCode::CoreView final : public LinuxView, public iss::Observer {
 public:
  CoreView(LinuxCode& host, Environment& environment, Cpu& cpu)
      : host_(host), cpu_(cpu), code_(environment.give_code_to(cpu, *this)) {}
  CoreView(const CoreView&) = delete;
  CoreView& operator=(const CoreView&) = delete;

  NodeCode& code() const { return code_; }

  void watch_kernel() {
    const ElfImage& kernel = host_.kernel();
    code_.add({&kernel, 0});
    module_finalize_ = kernel.symbol("module_finalize").value_or(kNowhere);
    die_ = kernel.symbol("die").value_or(kNowhere);
    panic_ = kernel.symbol("panic").value_or(kNowhere);
    cpu_.observe(*this);
    // So a debugger sees the kernel before that has a page table, and from inside OpenSBI.
    cpu_.show_in_machine_mode([this](std::uint64_t address) {
      if (!is_kernels(address)) return address;
      const std::optional<iss::Page> page = page_at(address);
      return address + (page ? page->to_physical : host_.kernel_address_ - start_of_kernel());
    });
  }

 private:
  static constexpr std::uint64_t kNowhere = 1;  // No instruction is at an odd address.

  void place_images() override { host_.place_images(); }
  std::optional<Crash> crash() const override { return crash_; }

  CodePlace find(std::uint64_t pc) override {
    const std::optional<iss::Page> page = is_kernels(pc) ? std::nullopt : page_at(pc);
    if (page && (page->entry & iss::Page::user) != 0) {
      const std::uint64_t offset = pc % iss::kPageBytes;
      const CodePlace start = host_.programs().find(memory_at(pc - offset + page->to_physical, iss::kPageBytes),
                                                    [this] { return name_of_process(); });
      return {start.image, start.image != nullptr ? start.address + offset : pc};
    }
    if (pc - WEIR_RAM_BASE < host_.firmware_.size())
      return {&host_.symbols_->firmware(host_.firmware_, WEIR_RAM_BASE), pc};
    // The kernel starts without paging.
    const std::uint64_t linked = is_kernels(pc) ? pc : pc - host_.kernel_address_ + start_of_kernel();
    return host_.kernel().is_code(linked) ? CodePlace{&host_.kernel(), linked} : CodePlace{nullptr, pc};
  }

  std::string name_of_task(std::uint64_t task) override {
    constexpr std::uint64_t kNameBytes = 16;
    const std::uint64_t offset = host_.offset_of_task_name();
    return offset == 0 || !is_kernels(task) ? "" : std::string(text_at(read(task + offset, kNameBytes), 0));
  }

  // While a process runs, sscratch has what tp has in the kernel.
  std::string name_of_process() {
    constexpr unsigned kSscratch = 0x140;
    constexpr unsigned kThreadPointer = 4;
    const std::uint64_t scratch = cpu_.hart().csrs().read(kSscratch).value_or(0);
    return name_of_task(is_kernels(scratch) ? scratch : cpu_.reg(kThreadPointer));
  }

  bool needs_all() const override { return false; }
  bool needs(iss::AddressRange code) const override {
    return code.contains(module_finalize_) || code.contains(die_) || code.contains(panic_);
  }

  // The first argument of module_finalize() is the module's file, and that of die() the registers at the trap.
  void starting(Place place, const iss::Instruction& /*instruction*/) override {
    constexpr unsigned kFirstArgument = 10;
    if (place.pc == module_finalize_) {
      if (auto module = LoadedModule::read(std::bind_front(&CoreView::read, this), cpu_.reg(kFirstArgument)))
        host_.add_module(*std::move(module));
    } else if ((place.pc == die_ || place.pc == panic_) && !std::exchange(host_.has_crashed_, true)) {
      crash_ = {{place.pc}, place.pc == die_};
      for (unsigned index = 1; index < crash_->registers.size(); ++index) crash_->registers[index] = cpu_.reg(index);
      if (crash_->is_trap)
        crash_->registers = read_at<SavedRegisters>(read(cpu_.reg(kFirstArgument), sizeof(SavedRegisters)), 0);
    }
  }

  std::uint64_t start_of_kernel() const {
    return host_.kernel().segments().empty() ? host_.kernel().entry() : host_.kernel().segments().front().linked_at;
  }

  // Empty outside the RAM, and good until the next call.
  std::string_view memory_at(std::uint64_t physical, std::uint64_t bytes) const {
    if (!host_.ram_->contains(physical - WEIR_RAM_BASE, bytes)) return "";
    return {reinterpret_cast<const char*>(host_.ram_->peek(physical - WEIR_RAM_BASE, bytes).data()), bytes};
  }

  // Whatever the core's mode.
  std::optional<iss::Page> page_at(std::uint64_t address) const {
    const auto read_entry = [this](std::uint64_t physical, unsigned bytes) {
      return std::optional(read_at<std::uint64_t>(memory_at(physical, bytes), 0));
    };
    const iss::PageTable& table = cpu_.hart().csrs().page_table();
    iss::Page page;
    if (table.levels == 0 || table.find(address, read_entry, page) != iss::Completion::done) return {};
    return page;
  }

  // Empty unless all is mapped.
  std::string read(std::uint64_t address, std::uint64_t bytes) const {
    std::string all;
    if (bytes > host_.ram_->size()) return "";
    while (all.size() < bytes) {
      const std::uint64_t at = address + all.size();
      const std::optional<iss::Page> page = page_at(at);
      const std::uint64_t count = std::min(bytes - all.size(), iss::kPageBytes - at % iss::kPageBytes);
      const std::string_view part = page ? memory_at(at + page->to_physical, count) : "";
      if (part.empty()) return "";
      all += part;
    }
    return all;
  }

  LinuxCode& host_;
  Cpu& cpu_;
  NodeCode& code_;
  std::uint64_t module_finalize_ = kNowhere;
  std::uint64_t die_ = kNowhere;
  std::uint64_t panic_ = kNowhere;
  std::optional<Crash> crash_;
};

LinuxCode::LinuxCode() = default;
LinuxCode::~LinuxCode() = default;

void LinuxCode::set_kernel(const ElfImage& image, std::uint64_t address) {
  kernel_ = &image;
  kernel_address_ = address;
}

void LinuxCode::set_kernel(std::string_view file, std::uint64_t address) {
  flat_kernel_ = file;
  kernel_address_ = address;
}

void LinuxCode::start(Environment& environment, Processors& processors, std::string_view firmware,
                      std::vector<std::string_view> archives) {
  symbols_ = environment.shared<LinuxSymbols>();
  ram_ = &processors.ram();
  firmware_ = firmware;
  archives_ = std::move(archives);
  for (const Core& core : processors.cores())
    cores_.push_back(std::make_unique<CoreView>(*this, environment, *core.cpu));
}

const ElfImage& LinuxCode::kernel() {
  if (kernel_ == nullptr) kernel_ = &symbols_->kernel(flat_kernel_);
  return *kernel_;
}

std::string_view LinuxCode::kernel_from(std::string_view symbol) {
  const std::uint64_t address = kernel().symbol(symbol).value_or(0);
  for (const ElfImage::Segment& segment : kernel().segments()) {
    const std::string_view bytes(reinterpret_cast<const char*>(segment.bytes.data()), segment.bytes.size());
    if (address - segment.linked_at < bytes.size()) return bytes.substr(address - segment.linked_at);
  }
  return flat_kernel_.substr(std::min(address - kernel().entry(), flat_kernel_.size()));
}

const ProgramPages& LinuxCode::programs() {
  if (programs_ == nullptr) {
    const std::string_view vdso = kernel_from("vdso_start");
    programs_ = &symbols_->programs(archives_, vdso.substr(0, vdso.size() - kernel_from("vdso_end").size()));
  }
  return *programs_;
}

// The layout of a task depends on the kernel's configuration, but the name of the first is known. 0 if it is not found.
std::uint64_t LinuxCode::offset_of_task_name() {
  if (!offset_of_task_name_) {
    constexpr std::size_t kLargestTask = 16 << 10;
    const std::size_t at = kernel_from("init_task").substr(0, kLargestTask).find("swapper");
    offset_of_task_name_ = at != std::string_view::npos ? at : 0;
  }
  return *offset_of_task_name_;
}

void LinuxCode::place_images() {
  if (std::exchange(is_placed_, true)) return;
  for (const auto& core : cores_) core->watch_kernel();
}

void LinuxCode::add_module(LoadedModule loaded) {
  const auto place = [this](Module& module) {
    for (const auto& core : cores_) std::erase(core->code().placements, NodeCode::Placement{module.image, 0});
    module.image = module.loaded.is_gone() ? nullptr : symbols_->module(module.loaded.name(), module.loaded.link());
    if (module.image == nullptr) return;
    for (const auto& core : cores_) core->code().add({module.image, 0});
  };
  for (Module& earlier : modules_) {
    if (earlier.loaded.give_way_to(loaded)) place(earlier);
  }
  place(modules_.emplace_back(Module{std::move(loaded), nullptr}));
  std::erase_if(modules_, [](const Module& module) { return module.image == nullptr; });
}

}  // namespace weir
