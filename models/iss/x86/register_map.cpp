#include "iss/x86/register_map.hpp"

#include <algorithm>
#include <utility>

namespace weir::iss::x86 {
namespace {

// t1, s0, s1 and a0 to a7, in r14, r13, r12, r8, r9, rbx, rdx, rsi, rdi, r10 and r11.
constexpr auto kPins = std::to_array<std::pair<unsigned, int>>(
    {{6, 14}, {8, 13}, {9, 12}, {10, 8}, {11, 9}, {12, 3}, {13, 2}, {14, 6}, {15, 7}, {16, 10}, {17, 11}});

using Uses = std::array<float, kRegisterCount>;

// A guess at how often each register is used for each entry to the block.
Uses expected_uses(const Block& block) {
  constexpr float kStaysAtBranch = 0.6F;
  constexpr float kLoopTrips = 6;
  Uses uses{};
  float chance = 1;
  for (const Op& op : block.ops) {
    const Instruction& instruction = op.instruction;
    if (!instruction.is_real()) continue;
    for (const unsigned guest : {instruction.rd, instruction.rs1, instruction.rs2}) uses[guest] += chance;
    if (instruction.timing_class() != TimingClass::branch) continue;
    if (op.pc + instruction.imm == block.pc()) {
      for (float& count : uses) count *= kLoopTrips;
    }
    chance *= kStaysAtBranch;
  }
  return uses;
}

}  // namespace

RegisterMap::RegisterMap() {
  hosts_.fill(-1);
  for (const auto& [guest, host] : kPins) hosts_[guest] = host;
}

RegisterMap::RegisterMap(const Block& block) : RegisterMap() {
  constexpr float kCostOfLoan = 4;  // Two stores and two loads.
  const Uses uses = expected_uses(block);
  std::vector<unsigned> borrowers;
  std::vector<unsigned> lenders;
  for (unsigned guest = 1; guest < kFirstFloatRegister; ++guest) {
    (hosts_[guest] < 0 ? borrowers : lenders).push_back(guest);
  }
  std::stable_sort(borrowers.begin(), borrowers.end(), [&](unsigned a, unsigned b) { return uses[a] > uses[b]; });
  std::stable_sort(lenders.begin(), lenders.end(), [&](unsigned a, unsigned b) { return uses[a] < uses[b]; });

  for (size_t i = 0; i < lenders.size() && uses[borrowers[i]] > uses[lenders[i]] + kCostOfLoan; ++i) {
    loans_.push_back({borrowers[i], lenders[i], hosts_[lenders[i]]});
    std::swap(hosts_[borrowers[i]], hosts_[lenders[i]]);
  }

  int floats = 0;
  for (const Op& op : block.ops) {
    const Instruction& instruction = op.instruction;
    if (!instruction.is_real()) continue;
    for (const unsigned guest : {instruction.rs1, instruction.rs2, instruction.rs3, instruction.rd}) {
      if (guest >= kFirstFloatRegister && guest != kSinkRegister && copy_of(guest) == 0)
        copies_[guest - kFirstFloatRegister] = kFirstCopy + floats++ % kCopies;
    }
  }
}

}  // namespace weir::iss::x86
