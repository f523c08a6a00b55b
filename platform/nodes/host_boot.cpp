#include "nodes/host_boot.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

namespace weir {
namespace {

constexpr std::uint64_t kGuardBytes = 256 << 10;  // wide, so that a large frame cannot step over it

}  // namespace

// From the top of memory down: the arguments' text, their pointers, the record, and the stack.
std::uint32_t HostBoot::load(const Processors& processors, const ElfImage& image, NodeId self) const {
  std::string text = image.path().filename().string() + '\0';
  std::vector<std::uint64_t> argv{0};
  for (const Value& arg : *args_) {
    argv.push_back(text.size());
    text += arg.text + '\0';
  }
  const std::uint64_t size = processors.ram().size() & ~std::uint64_t{63};
  const std::uint64_t pointer_bytes = (argv.size() + 1) * sizeof argv[0];
  const std::uint64_t record_bytes = (sizeof(weir_host_boot) + pointer_bytes + text.size() + 63) & ~std::uint64_t{63};
  const std::uint64_t usable = (size - std::min(size, record_bytes + stack_->count + kGuardBytes)) & ~std::uint64_t{63};
  if (usable == 0) {
    processors.ram().size_param().reject(
        fmt::format("does not fit a stack of {}; see {}.stack", Quantity<Bytes>::format(*stack_), node_.path()));
  }
  image.load(processors.ram(), WEIR_RAM_BASE, usable);

  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + size - record_bytes);
  const weir_host_boot boot{processors.cores().front().cpu->clock().frequency().hertz,
                            static_cast<std::uint32_t>(argv.size()),
                            static_cast<std::uint32_t>(record + sizeof boot),
                            self,
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable),
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable + kGuardBytes),
                            0};
  for (std::uint64_t& pointer : argv) pointer += boot.argv + pointer_bytes;
  processors.store<weir_host_boot>(record, {&boot, 1});
  processors.store<std::uint64_t>(boot.argv, argv);
  processors.store<char>(boot.argv + pointer_bytes, text);
  return record;
}

}  // namespace weir
