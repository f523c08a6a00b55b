#include "system/frame_rule.hpp"

#include <cstdlib>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "system/control_flow.hpp"

namespace weir {
namespace {

// Compilers for RISC-V use only these forms. Any other is left to the prologue.
std::optional<FrameRule> rule_in_table(Dwarf_CFI* table, std::uint64_t address) {
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(table, address, &found) != 0) return {};
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
  FrameRule rule;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(frame.get(), &steps, &count) != 0 || count != 1 || steps[0].atom != DW_OP_bregx ||
      steps[0].number >= rule.saved.size()) {
    return {};
  }
  rule.base = steps[0].number;
  rule.offset = static_cast<std::int64_t>(steps[0].number2);
  for (int index = 1; index < static_cast<int>(rule.saved.size()); ++index) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(frame.get(), index, room.data(), &steps, &count) != 0) return {};
    if (count == 0 || steps[0].atom != DW_OP_call_frame_cfa) continue;
    if (count == 1) rule.saved[index] = 0;
    if (count == 2 && steps[1].atom == DW_OP_plus_uconst)
      rule.saved[index] = static_cast<std::int64_t>(steps[1].number);
  }
  return rule;
}

// Reads the function from its start, and follows what it does to the stack and frame pointers.
FrameRule rule_from_prologue(const ElfImage& image, std::uint64_t start, std::uint64_t address) {
  using iss::Opcode;
  constexpr unsigned kFramePointer = 8;
  FrameRule rule;
  FrameRule in_body;  // which holds again after an early return
  std::int64_t depth = 0;
  std::int64_t depth_in_body = 0;
  std::array<std::int64_t, iss::kRegisterCount> constants{};
  std::array<bool, iss::kRegisterCount> changed{};
  for (const PlacedInstruction& step : instructions_at(image, start, address - start)) {
    const bool from_stack = step.rs1 == kStackPointerRegister;
    const bool adds = step.opcode == Opcode::addi || step.opcode == Opcode::addiw || step.opcode == Opcode::add;
    const std::int64_t amount = step.opcode == Opcode::add ? constants[step.rs2] : step.imm;
    if (step.opcode == (image.xlen() == 32 ? Opcode::sw : Opcode::sd) && from_stack) {
      if (!changed[step.rs2] && !rule.saved[step.rs2])
        in_body.saved[step.rs2] = rule.saved[step.rs2] = step.imm - depth;
    } else if (adds && from_stack && step.rd == kStackPointerRegister) {
      depth -= amount;
      depth_in_body = std::max(depth_in_body, depth);
    } else if (step.opcode == Opcode::addi && from_stack && step.rd == kFramePointer && step.imm == depth) {
      in_body.base = rule.base = kFramePointer;
    } else if (step.timing_class() == iss::TimingClass::load && from_stack && step.rd < rule.saved.size() &&
               rule.saved[step.rd] == step.imm - depth) {
      rule.saved[step.rd].reset();
      if (step.rd == rule.base) rule.base = kStackPointerRegister;
    } else if (is_jump(step) && !is_call(step)) {
      rule = in_body;
      depth = depth_in_body;
    }
    constants[step.rd] = step.opcode == Opcode::lui ? step.imm : adds ? constants[step.rs1] + amount : 0;
    changed[step.rd] = true;
  }
  rule.offset = rule.base == kStackPointerRegister ? depth : 0;
  return rule;
}

}  // namespace

std::optional<FrameRule> frame_rule_at(const ElfImage& image, std::uint64_t address) {
  if (auto rule = rule_in_table(dwarf_getcfi(image.source().dwarf()), address)) return rule;
  const ElfImage::Symbol* function = image.function_at(address);
  if (function == nullptr) return {};
  return rule_from_prologue(image, function->address, address);
}

}  // namespace weir
