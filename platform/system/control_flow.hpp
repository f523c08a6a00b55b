// What can be told of calls and jumps from an image's instructions alone.
#pragma once

#include "iss/instruction.hpp"
#include "system/elf_image.hpp"

namespace weir {

inline constexpr unsigned kReturnAddressRegister = 1;
inline constexpr unsigned kStackPointerRegister = 2;

struct PlacedInstruction : iss::Instruction {
  std::uint64_t address;
  std::optional<std::uint64_t> target;  // of a branch, or of a jump that always goes to the same place
};

// Those that start in `bytes` of code from `address`.
std::vector<PlacedInstruction> instructions_at(const ElfImage& image, std::uint64_t address, std::uint64_t bytes);

// The instruction of the function there that holds this address.
std::optional<PlacedInstruction> instruction_holding(const ElfImage& image, std::uint64_t address);

inline bool is_jump(const iss::Instruction& instruction) {
  return instruction.opcode == iss::Opcode::jal || instruction.opcode == iss::Opcode::jalr;
}
inline bool is_call(const iss::Instruction& instruction) {
  return is_jump(instruction) && instruction.rd != iss::kSinkRegister;
}

// A function that ends in a jump to another leaves no frame. This finds the shortest chain of them that leads from the
// function at `from` to the one at `to`, outermost first.
struct TailCall {
  std::uint64_t address;
  bool is_certain;  // false if the function has other jumps that would do as well
};
std::vector<TailCall> tail_calls_between(const ElfImage& image, std::uint64_t from, std::uint64_t to);

}  // namespace weir
