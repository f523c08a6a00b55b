#include "system/computer/loader/process_image.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <weir/abi/linux.h>

#include "base/rounding.hpp"

namespace weir {

ProcessImage::ProcessImage(const ElfImage& image) : elf_(image) {
  constexpr std::uint64_t kVirtualAddresses = std::uint64_t{1} << 38;
  constexpr std::uint64_t kMostConstants = 1 << 30;
  if (image.stamp() || !image.head().is_linux()) image.check_stamp(WEIR_IMAGE_PROCESS);
  for (const ElfImage::Segment& segment : image.segments()) {
    if (segment.linked_at < WEIR_LOWEST_ADDRESS || std::max(segment.linked_at, segment.size) >= kVirtualAddresses)
      throw image.error(fmt::format("has a segment at {:#x}, where a process has no memory", segment.linked_at));
    weir_segment pages{round_down(segment.linked_at, WEIR_PAGE_BYTES),
                       round_up(segment.linked_at + segment.size, WEIR_PAGE_BYTES), LINUX_PROT_READ};
    if ((segment.flags & PF_W) != 0) pages.rights |= LINUX_PROT_WRITE;
    if ((segment.flags & PF_X) != 0) pages.rights |= LINUX_PROT_EXEC;
    if (!segments_.empty() && pages.start + WEIR_PAGE_BYTES < end())
      throw image.error("has segments that overlap, or are out of order");
    if (segments_.empty() || pages.start >= end()) {
      segments_.push_back(pages);
    } else {
      segments_.back() = {segments_.back().start, pages.end, segments_.back().rights | pages.rights};
    }
  }
  if (segments_.size() > WEIR_MOST_SEGMENTS - 2)
    throw image.error(fmt::format("has more than {} segments", WEIR_MOST_SEGMENTS - 2));

  const auto is_writable = [](const weir_segment& segment) { return (segment.rights & LINUX_PROT_WRITE) != 0; };
  const auto data = std::ranges::find_if(segments_, is_writable);
  writable_ = data != segments_.end() ? data->start : end();
  if (writable_ - start() > kMostConstants) throw image.error("has more than 1 GiB between its code and its data");
  constants_.resize(writable_ - start());
  for (const ElfImage::Segment& segment : image.segments()) {
    if (segment.linked_at < writable_) std::ranges::copy(segment.bytes, &constants_[segment.linked_at - start()]);
  }
}

void ProcessImage::load_constants(const Processors& host, std::uint64_t to_physical) const {
  host.ram().load_shared(start() + to_physical - WEIR_RAM_BASE, constants_);
}

void ProcessImage::load_data(const Processors& host, std::uint64_t to_physical) const {
  for (const ElfImage::Segment& segment : elf_.segments()) {
    if (segment.linked_at >= writable_) host.store(segment.linked_at + to_physical, segment.bytes);
  }
}

}  // namespace weir
