#include "system/control_flow.hpp"

#include <cstring>
#include <set>

namespace weir {

std::vector<PlacedInstruction> instructions_at(const ElfImage& image, std::uint64_t address, std::uint64_t bytes) {
  const iss::Isa isa(iss::Isa::fullest(image.xlen()));
  const std::span<const std::uint8_t> code = image.code_from(address);
  std::vector<PlacedInstruction> all;
  for (std::uint64_t at = 0; at < std::min<std::uint64_t>(bytes, code.size()); at += all.back().length) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &code[at], std::min<std::size_t>(sizeof bits, code.size() - at));
    PlacedInstruction next{iss::decode(bits, isa), address + at, std::nullopt};
    if (next.opcode == iss::Opcode::jal || next.timing_class() == iss::TimingClass::branch) {
      next.target = isa.wrap(next.address + next.imm);
    } else if (is_jump(next) && !all.empty() && all.back().opcode == iss::Opcode::auipc && all.back().rd == next.rs1) {
      next.target = isa.wrap(all.back().address + all.back().imm + next.imm);
    }
    all.push_back(next);
  }
  return all;
}

std::optional<PlacedInstruction> instruction_holding(const ElfImage& image, std::uint64_t address) {
  const ElfImage::Symbol* function = image.function_at(address);
  if (function == nullptr) return {};
  const std::vector<PlacedInstruction> all = instructions_at(image, function->address, address - function->address + 1);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<TailCall> tail_calls_between(const ElfImage& image, std::uint64_t from, std::uint64_t to) {
  struct Path {
    const ElfImage::Symbol* reached;
    std::vector<TailCall> calls;
  };
  const ElfImage::Symbol* goal = image.function_at(to);
  std::deque<Path> paths{{image.function_at(from), {}}};
  std::set<const ElfImage::Symbol*> seen{paths.front().reached};
  for (; goal != nullptr && !paths.empty() && paths.front().reached != nullptr; paths.pop_front()) {
    const Path& path = paths.front();
    if (path.reached == goal) return path.calls;
    const std::size_t first_new = paths.size();
    for (const PlacedInstruction& jump : instructions_at(image, path.reached->address, path.reached->size)) {
      const ElfImage::Symbol* next = jump.target && !is_call(jump) ? image.function_at(*jump.target) : nullptr;
      if (next == nullptr) continue;
      for (std::size_t i = first_new; i < paths.size(); ++i) {
        if (paths[i].reached == next) paths[i].calls.back().is_certain = false;
      }
      if (seen.insert(next).second) paths.emplace_back(Path{next, path.calls}).calls.push_back({jump.address, true});
    }
  }
  return {};
}

}  // namespace weir
