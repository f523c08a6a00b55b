#include "nodes/host_boot.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "base/rounding.hpp"
#include "nodes/program_arguments.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kGuardBytes = 256 << 10;  // wide, so that a large frame cannot step over it

}  // namespace

// From the top of memory down: the arguments' text, their pointers, the record, and the stack.
std::uint32_t HostBoot::load(const Processors& processors, const ElfImage& image, NodeId self) const {
  const ProgramArguments arguments(image, *args_);
  const std::uint64_t size = round_down(processors.ram().size(), 64);
  const std::uint64_t record_bytes = round_up(sizeof(weir_host_boot) + arguments.bytes(), 64);
  const std::uint64_t usable = round_down(size - std::min(size, record_bytes + stack_->count + kGuardBytes), 64);
  if (usable == 0) {
    processors.ram().size_param().reject(
        fmt::format("does not fit a stack of {}; see {}.stack", Quantity<Bytes>::format(*stack_), node_.path()));
  }
  image.load(processors.ram(), WEIR_RAM_BASE, usable);

  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + size - record_bytes);
  const weir_host_boot boot{processors.cores().front().cpu->clock().frequency().hertz,
                            static_cast<std::uint32_t>(args_->size() + 1),
                            static_cast<std::uint32_t>(record + sizeof boot),
                            self,
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable),
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable + kGuardBytes),
                            0};
  processors.store<weir_host_boot>(record, {&boot, 1});
  arguments.store(processors, boot.argv);
  return record;
}

}  // namespace weir
