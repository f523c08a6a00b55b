#include "system/computer/handlers/handler_image.hpp"

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "base/rounding.hpp"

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

  const std::uint64_t pointer_bytes = image.xlen() / 8;
  const std::uint64_t entry_bytes = round_up(pointer_bytes + WEIR_HANDLER_NAME_BYTES, pointer_bytes);
  for (std::uint64_t at = header.handlers; at < header.handlers_end; at += entry_bytes) {
    const std::span<const std::uint8_t> name = image.bytes_at(at + pointer_bytes, WEIR_HANDLER_NAME_BYTES);
    if (name.empty()) throw damaged();
    handlers.emplace_back(name.begin(), std::ranges::find(name, 0));
  }
  startups = image.symbol("__startups").value_or(linked_at) - linked_at;
  startups_end = image.symbol("__startups_end").value_or(linked_at) - linked_at;
  if (startups > startups_end || startups_end > bytes.size() || (startups_end - startups) % pointer_bytes != 0)
    throw damaged();
  if (handlers.empty() && !has_startups()) throw image.error("has no handler: define one with WEIR_HANDLER");

  // Every other kind is relative to the PC, or is the low part of an address, which an aligned move leaves alone.
  for (const ElfImage::Relocation& relocation : image.relocations()) {
    if (relocation.type != R_RISCV_32 && relocation.type != R_RISCV_64 && relocation.type != R_RISCV_HI20) continue;
    if (image.bytes_at(relocation.address, 4).empty()) throw damaged();
    relocations.push_back(relocation.address - linked_at);
  }
  // The linker keeps no relocations for the table of addresses that position-independent code uses.
  const std::uint64_t table_end = image.symbol("__got_end").value_or(0);
  for (std::uint64_t at = image.symbol("__got").value_or(0); at < table_end; at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    if (image.bytes_at(at, sizeof word).empty()) throw damaged();
    std::memcpy(&word, &bytes[at - linked_at], sizeof word);
    if (word - linked_at <= memory_bytes) relocations.push_back(at - linked_at);
  }
  if (relocations.empty()) throw image.error("has no relocations: link it with --emit-relocs, and do not strip it");
}

}  // namespace weir
