// A host program or a bare one has a thread on each core that it uses.
#include <weir/abi/adapter.h>

#include "check/memory_checker.hpp"

namespace weir::check {
namespace {

// A core comes after the packets that its node has received once it has read something that a device wrote. The node's
// packets come after whatever a core did before it wrote to a device.
class ProgramChecker final : public MemoryChecker, private Messenger {
 public:
  ProgramChecker(Session& session, const Software& software) : MemoryChecker(session, software) {
    const Window& memory = space_.memory;
    // A bare program's stack has at most the last quarter.
    space_.heap_limit = software.record != 0 ? peek<weir_host_boot>(software.record + memory.to_offset).heap_end
                                             : memory.first + memory.bytes / 2;
    const Shadow::Flags news = software.record != 0 ? Shadow::kFromDevice : 0;
    ram().on_write = [this, news](std::uint64_t offset, std::uint64_t bytes) {
      if (const auto stray = shadow_.find(offset, bytes, Shadow::kFreed | Shadow::kGap);
          stray && threads_[0].space != nullptr) {
        cpu(0).fall_back();
        report_forbidden(threads_[0], cpu(0).pc(), *stray, "was here when a device wrote to its memory");
      }
      shadow_.change(offset, bytes, Shadow::kUnwritten, heard_ || threads_begun_ > 1 ? news : 0);
    };
    post(*this);
  }

  // Firmware that is still at work may have a pointer in any form.
  void last_look() override {
    constexpr unsigned kStackPointer = 2;
    std::vector<std::uint64_t> pointers;
    bool has_exited = false;
    for (std::size_t core = 0; core < core_count(); ++core) {
      if (threads_[core].space == nullptr) continue;
      has_exited |= cpu(core).halted() && !cpu(core).translates();
      bury_frames(threads_[core], cpu(core).reg(kStackPointer));
      std::ranges::copy(registers_of(core, threads_begun_ == 1 ? &threads_[core] : nullptr),
                        std::back_inserter(pointers));
    }
    if (has_exited) look_for_leaks(space_, 0, std::move(pointers));
  }

 private:
  Thread* thread_on(std::size_t core) override {
    if (cpu(core).translates()) return nullptr;
    Thread& thread = threads_[core];
    if (thread.space != nullptr) return &thread;
    thread = {.space = &space_, .actor = std::make_shared<Actor>(Actor{&cpu(core)})};
    races_.begin(thread.clock, thread.actor);
    if (++threads_begun_ == 2) space_.shared_bytes = space_.memory.bytes;
    return &thread;
  }

  void uses_device(std::size_t core, iss::AccessKind access, std::uint64_t address,
                   std::span<const std::byte> data) override {
    constexpr std::uint64_t kSoftwareInterrupts = 0x4000;  // their part of the CLINT
    Thread* thread = thread_on(core);
    if (thread == nullptr || address - WEIR_SERVICES_BASE < WEIR_DEVICE_BYTES) return;
    if (address - WEIR_CLINT_BASE < kSoftwareInterrupts) {
      thread->clock.known.join(interrupts_);
      if (access == iss::AccessKind::store) races_.release(thread->clock, interrupts_);
    }
    if (address - WEIR_CLINT_BASE < WEIR_CLINT_BYTES) return;
    if (access == iss::AccessKind::load) return thread->clock.known.join(heard_, number_);
    if (std::uint32_t descriptor = 0; address == WEIR_ADAPTER_BASE + WEIR_ADAPTER_DOORBELL && data.size() == 4) {
      std::memcpy(&descriptor, data.data(), sizeof descriptor);
      check_posted(*thread, cpu(core).pc(), descriptor);
    }
    told_ = joined(told_, history_of(*thread));
  }

  void read_from_device(Thread& thread, std::uint64_t offset) override {
    if (std::exchange(last_news_, {&thread, heard_}) != std::pair(&thread, heard_))
      thread.clock.known.join(heard_, number_);
    if (threads_begun_ == 1) shadow_.change(offset & -Shadow::kPageBytes, Shadow::kPageBytes, Shadow::kFromDevice, 0);
  }

  void hear(const SharedHistory& history) override { heard_ = joined(heard_, history); }
  SharedHistory tell() override { return told_; }

  AddressSpace space_{all_of_ram(), {shadow_, word_bytes_}};
  std::vector<Thread> threads_{core_count()};
  unsigned threads_begun_ = 0;
  VectorClock interrupts_;
  SharedHistory heard_;
  SharedHistory told_;
  std::pair<Thread*, SharedHistory> last_news_;
};

}  // namespace

std::unique_ptr<MemoryChecker> check_program(Session& session, const Software& software) {
  return std::make_unique<ProgramChecker>(session, software);
}

}  // namespace weir::check
