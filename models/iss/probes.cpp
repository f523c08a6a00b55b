#include "iss/probes.hpp"

#include <optional>

#include "iss/bits.hpp"

namespace weir::iss {
namespace {

constexpr uint8_t kRa = 1;
constexpr uint8_t kSp = 2;
constexpr uint8_t kA0 = 10;

Probe logging(Probe::Kind kind, std::initializer_list<uint8_t> registers, int32_t offset = 0) {
  Probe probe{.kind = kind, .register_count = static_cast<uint8_t>(registers.size()), .offset = offset};
  std::ranges::copy(registers, probe.registers.begin());
  return probe;
}

// GCC 12 leaves the order out of some pairs of LR and SC that have one in the source, so all count as ordered.
Probe atomic_probe(const Instruction& instruction) {
  const bool reserves = instruction.opcode == Opcode::lr_w || instruction.opcode == Opcode::lr_d;
  const bool is_conditional = instruction.opcode == Opcode::sc_w || instruction.opcode == Opcode::sc_d;
  Probe probe = logging(Probe::Kind::atomic, {instruction.rs1});
  probe.bytes = instruction.access_bytes();
  probe.acquires = reserves || field(instruction.bits, 26, 26) != 0;
  probe.releases = is_conditional || (!reserves && field(instruction.bits, 25, 25) != 0);
  probe.writes = !reserves;
  return probe;
}

Probe fence_probe(const Instruction& instruction) {
  constexpr uint32_t kWrites = 1;
  constexpr uint32_t kReads = 2;
  const uint32_t on_both_sides = field(instruction.bits, 27, 24) & field(instruction.bits, 23, 20);
  return {.kind = Probe::Kind::fence,
          .acquires = (on_both_sides & kReads) != 0,
          .releases = (on_both_sides & kWrites) != 0};
}

std::optional<Probe> probe_for(const Instruction& instruction) {
  using enum Probe::Kind;
  const TimingClass kind = instruction.timing_class();
  if (kind == TimingClass::atomic) return atomic_probe(instruction);
  if (kind == TimingClass::load || kind == TimingClass::store) {
    Probe probe = logging(kind == TimingClass::load ? load : store, {instruction.rs1}, instruction.imm);
    probe.bytes = instruction.access_bytes();
    probe.data = kind == TimingClass::load ? instruction.rd : instruction.rs2;
    return probe;
  }
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::fence) return fence_probe(instruction);
  if ((opcode == Opcode::jal || opcode == Opcode::jalr) && instruction.rd == kRa)
    return logging(call, {}, instruction.length);
  if (instruction.is_return() && instruction.rs1 == kRa) return logging(leave, {kRa, kA0});
  if (instruction.rd != kSp || instruction.rs1 != kSp) return {};
  if (opcode == Opcode::addi && instruction.imm < 0) return logging(frame, {kSp}, instruction.imm);
  if (opcode == Opcode::add) return logging(frame_up, {kSp, instruction.rs2});
  if (opcode == Opcode::sub) return logging(frame_down, {kSp, instruction.rs2});
  return {};
}

}  // namespace

std::vector<Probe> ProbePlanner::probes_before(const Instruction& instruction, Address pc) {
  std::vector<Probe> probes;
  if (entries_.contains(pc)) probes.push_back(logging(Probe::Kind::enter, {kRa, kA0, kA0 + 1, kA0 + 2}));
  const bool jumps_to_entry =
      instruction.opcode == Opcode::jal && instruction.rd == kSinkRegister && entries_.contains(pc + instruction.imm);
  if (jumps_to_entry) probes.push_back(logging(Probe::Kind::tail_call, {kRa}));
  if (std::optional<Probe> probe = probe_for(instruction)) {
    probe->copies = probe->kind == Probe::Kind::store && is_loaded_[probe->data];
    probes.push_back(*probe);
  }
  for (Probe& probe : probes) probe.pc = pc;
  is_loaded_[instruction.rd] = instruction.timing_class() == TimingClass::load;
  return probes;
}

void ProbeLog::add(const Probe& probe, std::span<const uint64_t> registers) {
  if (next >= limit) {
    constexpr size_t kFirstSize = 64;
    const size_t used = size();
    storage.resize(std::max(kFirstSize, 2 * storage.size()));
    cut_to(used);
    limit = &storage[storage.size() - kMostWords];
  }
  *next++ = reinterpret_cast<uintptr_t>(&probe);
  for (unsigned index = 0; index < probe.register_count; ++index) *next++ = registers[probe.registers[index]];
}

}  // namespace weir::iss
