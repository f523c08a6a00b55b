#include "system/computer/loader/host_boot.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "base/rounding.hpp"
#include "system/computer/loader/program_arguments.hpp"

namespace weir {
namespace {

constexpr unsigned kThreadPointer = 4;
constexpr std::uint64_t kGuardBytes = 256 << 10;  // wide, so that a large frame cannot step over it

}  // namespace

// From the top of memory down: the arguments' text, their pointers, the record, the stack, its guard, and the
// thread-local variables of all cores but the first, which uses those in the image.
std::uint32_t HostBoot::load(const Processors& processors, const ElfImage& image, NodeId self) const {
  const ProgramArguments arguments(image, *args_);
  const std::uint64_t size = round_down(processors.ram().size(), 64);
  const std::uint64_t record_bytes = round_up(sizeof(weir_host_boot) + arguments.bytes(), 64);
  const std::uint64_t guard = round_down(size - std::min(size, record_bytes + stack_->count + kGuardBytes), 64);
  const ElfImage::ThreadLocals& locals = image.thread_locals();
  const std::uint64_t alignment = std::max<std::uint64_t>(64, locals.alignment);
  const std::uint64_t local_bytes = round_up(locals.size, alignment);
  const std::uint64_t usable =
      round_down(guard - std::min(guard, (processors.cores().size() - 1) * local_bytes), alignment);
  if (usable == 0) {
    processors.ram().size_param().reject(
        fmt::format("does not fit a stack of {}; see {}.stack", Quantity<Bytes>::format(*stack_), node_.path()));
  }
  image.load(processors.ram(), WEIR_RAM_BASE, usable);

  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + size - record_bytes);
  const weir_host_boot boot{processors.first_cpu().clock().frequency().hertz,
                            processors.clint().frequency().hertz,
                            static_cast<std::uint32_t>(args_->size() + 1),
                            static_cast<std::uint32_t>(record + sizeof boot),
                            self,
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable),
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + guard + kGuardBytes),
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + guard)};
  processors.store<weir_host_boot>(record, {&boot, 1});
  arguments.store(processors, boot.argv);
  for (std::size_t core = 1; core < processors.cores().size() && local_bytes != 0; ++core) {
    const auto address = static_cast<std::uint32_t>(boot.heap_end + (core - 1) * local_bytes);
    processors.store(address, locals.bytes);
    processors.cores()[core].cpu->set_reg(kThreadPointer, address);
  }
  return record;
}

}  // namespace weir
