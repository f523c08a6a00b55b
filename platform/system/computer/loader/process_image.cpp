#include "system/computer/loader/process_image.hpp"

#include <cstring>
#include <elf.h>

#include <weir/abi/job.h>

namespace weir {

ProcessImage::ProcessImage(const ElfImage& image)
    : elf_(image), code_bytes_(image.symbol("__writable").value_or(0) - WEIR_PROCESS_BASE) {
  const ElfImage::Segment& segment = image.segments().front();
  if (image.segments().size() != 1 || segment.address != WEIR_PROCESS_BASE || code_bytes_ > segment.size)
    throw image.error("was not linked with the link script of processes, or is damaged");
}

void ProcessImage::load(const Processors& host, std::uint64_t address) const {
  host.store(address, elf_.segments().front().bytes);
  const std::uint64_t bias = address - WEIR_PROCESS_BASE;
  if (bias == 0) return;
  if (elf_.relocations().empty())
    throw elf_.error("has no relocations, so a node can run it only once: do not strip it");
  // Code is relative to the PC, so only stored addresses change.
  for (const ElfImage::Relocation& relocation : elf_.relocations()) {
    if (relocation.type != R_RISCV_64 && relocation.type != R_RISCV_32) continue;
    const auto stored = elf_.bytes_at(relocation.address, relocation.type == R_RISCV_64 ? 8 : 4);
    if (stored.empty()) throw elf_.error("is damaged: a relocation lies outside it");
    std::uint64_t value = 0;
    std::memcpy(&value, stored.data(), stored.size());
    value += bias;
    host.store<std::uint8_t>(relocation.address + bias, {reinterpret_cast<const std::uint8_t*>(&value), stored.size()});
  }
}

}  // namespace weir
