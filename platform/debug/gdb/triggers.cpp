#include "debug/gdb/triggers.hpp"

#include <fmt/format.h>

namespace weir::gdb {
namespace {

struct DataAccess {
  unsigned bytes = 0;
  bool reads = false;
  bool writes = false;
};

DataAccess data_access_of(const iss::Instruction& instruction) {
  using enum iss::Opcode;
  const iss::Opcode opcode = instruction.opcode;
  const iss::TimingClass kind = instruction.timing_class();
  if (kind == iss::TimingClass::atomic) {
    return {1U << (instruction.bits >> 12 & 3), opcode != sc_w && opcode != sc_d, opcode != lr_w && opcode != lr_d};
  }
  unsigned bytes = 4;
  if (opcode == lb || opcode == lbu || opcode == sb) bytes = 1;
  if (opcode == lh || opcode == lhu || opcode == sh) bytes = 2;
  if (opcode == ld || opcode == sd || opcode == fld || opcode == fsd) bytes = 8;
  return {bytes, kind == iss::TimingClass::load, kind == iss::TimingClass::store};
}

}  // namespace

bool Triggers::breaks_in(iss::AddressRange code) const {
  const auto found = breakpoints_.lower_bound({code.first, Trigger::Kind::breakpoint, 0});
  return found != breakpoints_.end() && found->address <= code.last;
}

std::optional<std::string> Triggers::watches(const iss::Instruction& instruction, iss::Address address) const {
  using enum Trigger::Kind;
  if (watchpoints_.empty()) return std::nullopt;
  const DataAccess data = data_access_of(instruction);
  for (const Trigger& watch : watchpoints_) {
    const iss::AddressRange common =
        iss::AddressRange::of(watch.address, watch.bytes) & iss::AddressRange::of(address, data.bytes);
    if (common.empty() || !((data.reads && watch.kind != write) || (data.writes && watch.kind != read))) continue;
    const char* prefix = watch.kind == read ? "r" : watch.kind == access ? "a" : "";
    return fmt::format("{}watch:{:x};", prefix, common.first);
  }
  return std::nullopt;
}

}  // namespace weir::gdb
