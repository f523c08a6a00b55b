#include "system/computer/handlers/handler_image.hpp"

#include <cstring>
#include <elf.h>
#include <fmt/format.h>

#include <weir/abi/boot.h>

namespace weir {

HandlerImage::HandlerImage(const ElfImage& image) : elf(&image) {
  const auto damaged = [&] { return image.error("was not linked with the handlers' link script, or is damaged"); };
  const ElfImage::Segment& segment = image.segments().front();
  weir_handler_image header{};
  if (image.segments().size() != 1 || segment.bytes.size() < sizeof header ||
      segment.address % WEIR_IMAGE_ALIGNMENT != 0) {
    throw damaged();
  }
  linked_at = segment.address;
  bytes = segment.bytes;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.end < linked_at || header.end - linked_at < bytes.size()) throw damaged();
  memory_bytes = header.end - linked_at;
  if (image.thread_locals().alignment > kMostThreadLocalAlignment) {
    throw image.error(
        fmt::format("has a thread-local variable that is aligned to more than {} bytes", kMostThreadLocalAlignment));
  }
  code_bytes = header.handlers - linked_at;

  for (std::uint64_t at = header.handlers; at < header.handlers_end; at += sizeof(weir_handler_entry)) {
    weir_handler_entry entry{};
    const std::span<const std::uint8_t> stored = image.bytes_at(at, sizeof entry);
    if (stored.empty()) throw damaged();
    std::memcpy(&entry, stored.data(), sizeof entry);
    handlers.emplace_back(entry.name, strnlen(entry.name, sizeof entry.name));
  }
  if (handlers.empty()) throw image.error("has no handler: define one with WEIR_HANDLER");

  // Every other kind is relative to the PC, or is the low part of an address, which an aligned move leaves alone.
  for (const ElfImage::Relocation& relocation : image.relocations()) {
    if (relocation.type != R_RISCV_32 && relocation.type != R_RISCV_HI20) continue;
    if (image.bytes_at(relocation.address, 4).empty()) throw damaged();
    relocations.push_back(relocation.address - linked_at);
  }
  if (relocations.empty()) throw image.error("has no relocations: link it with --emit-relocs, and do not strip it");
}

}  // namespace weir
