#include "timing/interlocked.hpp"

#include <array>
#include <bit>
#include <fmt/ranges.h>

namespace weir {
namespace {

using iss::Instruction;
using iss::InstructionCost;
using iss::Opcode;
using iss::TimingClass;

bool is_shift(Opcode opcode) {
  using enum Opcode;
  constexpr std::array kShifts{sll, srl, sra, slli, srli, srai, sllw, srlw, sraw, slliw, srliw, sraiw};
  return std::ranges::count(kShifts, opcode) != 0;
}

bool is_high_multiply(Opcode opcode) {
  return opcode == Opcode::mulh || opcode == Opcode::mulhu || opcode == Opcode::mulhsu;
}

bool is_double_arithmetic(const Instruction& instruction) {
  return instruction.opcode >= Opcode::fmadd_d && instruction.opcode <= Opcode::fsqrt_d;
}

bool writes_integer(const Instruction& instruction) {
  const TimingClass kind = instruction.timing_class();
  const bool is_float = instruction.rd >= iss::kFirstFloatRegister && instruction.rd != iss::kSinkRegister;
  return kind != TimingClass::store && kind != TimingClass::branch && !is_float;
}

bool is_split(const Instruction& instruction) { return instruction.length == 4 && instruction.place % 4 != 0; }

// The steps of a divider that skips the dividend's leading zeros, and those of the quotient.
unsigned quotient_steps(const Instruction& instruction, std::uint64_t first, std::uint64_t second, unsigned bits) {
  const auto is_negative = [&](std::uint64_t value) {
    return instruction.divides_with_sign() && value >> (bits - 1) != 0;
  };
  const auto width_of = [&](std::uint64_t value) {
    return static_cast<int>(
        std::bit_width((is_negative(value) ? -value & ~std::uint64_t{0} >> (64 - bits) : value) | 1));
  };
  const bool is_remainder = (instruction.bits >> 13 & 1) != 0;
  const bool negates_result = is_remainder ? is_negative(first) : is_negative(first) != is_negative(second);
  const unsigned for_signs = (is_negative(first) || is_negative(second) ? 1 : 0) + (negates_result ? 1 : 0);
  // As in Rocket, the count of steps wraps if the divisor is the longer.
  return for_signs + (second == 0 ? 62 : std::min((width_of(first) - width_of(second)) & 63, 62));
}

}  // namespace

// Goes through one block.
class Interlocked::Scheduler {
 public:
  Scheduler(const Interlocked& pipeline, const Instruction& first) : pipeline_(pipeline), first_(first) {}

  void add(const Instruction& instruction) {
    if (is_target_ && is_split(instruction)) front_ += *pipeline_.split_target_;
    const unsigned issue = issue_of(instruction);
    const InstructionCost lost = pipeline_.penalties_of(instruction);
    const unsigned end = issue + pipeline_.occupancy(instruction);
    InstructionCost& cost =
        costs_.emplace_back(InstructionCost{end + lost.straight - cycle_, end + lost.taken - cycle_});
    pipeline_.allow_for_operands(instruction, cost);
    if (lost.taken == 0 && joins_split_start(instruction)) cost.taken -= std::min(cost.taken, *pipeline_.split_target_);

    ready_[instruction.rd] = issue + pipeline_.latency(instruction);
    if (beside_ && writes_integer(instruction) && beside_->written == issue) ++beside_->written;
    if (const unsigned steps = pipeline_.least_steps(instruction); steps != 0)
      beside_ = {costs_.size() - 1, instruction.rd, issue + steps - 1, std::max(issue + steps - 1, issue + 1)};
    remember_store(instruction, issue);

    alone_ = issue >= cycle_ ? &instruction : nullptr;
    is_target_ = instruction.timing_class() == TimingClass::jump;
    front_ = cycle_ = end + lost.straight;
  }

  std::vector<InstructionCost> finish() {
    if (beside_) await_unit(cycle_);
    return std::move(costs_);
  }

 private:
  // The work of the iterative unit. Its result goes to the registers in a cycle in which no other does.
  struct Beside {
    std::size_t index;
    unsigned rd;
    unsigned done;
    unsigned written;
  };

  struct Store {
    const Instruction* instruction = nullptr;
    unsigned issue = 0;
  };

  unsigned issue_of(const Instruction& instruction) {
    const TimingClass kind = instruction.timing_class();
    unsigned issue =
        alone_ != nullptr && front_ == cycle_ && pipeline_.pairs(*alone_, instruction) ? cycle_ - 1 : front_;
    issue = std::max({issue, ready_[instruction.rs1], ready_[instruction.rs2], ready_[instruction.rs3]});
    if (kind == TimingClass::indirect_jump && ready_[instruction.rs1] != 0)
      issue = std::max(issue, ready_[instruction.rs1] + *pipeline_.jump_operand_);
    if (kind == TimingClass::store && bus_free_ >= *pipeline_.store_)
      issue = std::max(issue, bus_free_ - *pipeline_.store_ + 1);
    if (beside_ && needs_unit(instruction)) issue = await_unit(issue);
    if (kind == TimingClass::load && reloads(instruction, issue)) issue += *pipeline_.reload_;
    return issue;
  }

  // A short jump in the upper half of a word leaves room for the first half of its target, if that is fetched in time.
  // Only for a loop is the target known.
  bool joins_split_start(const Instruction& jump) const {
    const bool is_direct = jump.timing_class() == TimingClass::branch || jump.timing_class() == TimingClass::jump;
    return is_direct && jump.length == 2 && jump.place % 4 != 0 && is_split(first_) &&
           static_cast<std::uint16_t>(jump.place + jump.imm) == first_.place;
  }

  bool needs_unit(const Instruction& instruction) const {
    const unsigned rd = beside_->rd;
    return instruction.rs1 == rd || instruction.rs2 == rd || (instruction.rd == rd && rd != iss::kSinkRegister) ||
           pipeline_.least_steps(instruction) != 0;
  }

  // Further steps would delay nothing until they held back the instruction that waits.
  unsigned await_unit(unsigned issue) {
    issue = std::max(issue, beside_->written + *pipeline_.multiply_);
    costs_[beside_->index].hidden = issue - *pipeline_.multiply_ - beside_->done;
    beside_.reset();
    return issue;
  }

  // It sees this only where both go by the same register.
  bool reloads(const Instruction& load, unsigned issue) const {
    return std::ranges::any_of(stores_, [&](const Store& store) {
      const Instruction* stored = store.instruction;
      return stored != nullptr && issue <= store.issue + 2 && stored->rs1 == load.rs1 &&
             iss::AddressRange::of(stored->imm + kBias, stored->access_bytes())
                 .overlaps(iss::AddressRange::of(load.imm + kBias, load.access_bytes()));
    });
  }

  void remember_store(const Instruction& instruction, unsigned issue) {
    for (Store& store : stores_) {
      if (store.instruction != nullptr && store.instruction->rs1 == instruction.rd) store = {};
    }
    if (instruction.timing_class() != TimingClass::store) return;
    stores_ = {Store{&instruction, issue}, stores_[0]};
    bus_free_ = std::max(bus_free_, issue) + *pipeline_.store_;
  }

  static constexpr int kBias = 4096;  // Makes an offset positive.

  const Interlocked& pipeline_;
  const Instruction& first_;
  std::vector<InstructionCost> costs_;
  std::array<unsigned, iss::kRegisterCount> ready_{};
  unsigned cycle_ = 0;                  // after the instructions so far
  unsigned front_ = 0;                  // in which the next one has been fetched
  const Instruction* alone_ = nullptr;  // in the cycle before `cycle_`
  bool is_target_ = true;
  std::optional<Beside> beside_;
  std::array<Store, 2> stores_{};
  unsigned bus_free_ = 0;
};

std::vector<InstructionCost> Interlocked::schedule(std::span<const Instruction> block) const {
  Scheduler scheduler(*this, block.front());
  for (const Instruction& instruction : block) scheduler.add(instruction);
  return scheduler.finish();
}

unsigned Interlocked::least_divide() const {
  const unsigned skipped = divider_ == Divider::fixed ? 0 : divider_ == Divider::by_divisor ? 32 : 63;
  return *divide_ - std::min(skipped, *divide_ - 1);
}

unsigned Interlocked::least_steps(const Instruction& instruction) const {
  if (*multiplier_bits_ == 0) return 0;
  const TimingClass kind = instruction.timing_class();
  if (kind == TimingClass::divide) return least_divide();
  if (kind != TimingClass::multiply) return 0;
  return instruction.works_on_words() ? 1 : 2;
}

unsigned Interlocked::occupancy(const Instruction& instruction) const {
  if (least_steps(instruction) != 0) return 1;
  // clang-format off
  switch (instruction.timing_class()) {
    case TimingClass::multiply: return is_high_multiply(instruction.opcode) ? *high_multiply_ : 1;
    case TimingClass::divide: return least_divide();
    case TimingClass::float_divide: return is_double_arithmetic(instruction) ? *float_divide_ : *single_divide_;
    default: return 1;
  }
  // clang-format on
}

unsigned Interlocked::latency(const Instruction& instruction) const {
  if (least_steps(instruction) != 0) return 1;
  // clang-format off
  switch (instruction.timing_class()) {
    case TimingClass::alu: return is_shift(instruction.opcode) ? *shift_ : *alu_;
    case TimingClass::load:
      if (!writes_integer(instruction)) return *float_load_;
      return instruction.access_bytes() < 4 ? *narrow_load_ : *load_;
    case TimingClass::atomic: return *atomic_;
    case TimingClass::multiply: return occupancy(instruction) - 1 + *multiply_;
    case TimingClass::floating: return is_double_arithmetic(instruction) ? *float_ : *single_;
    case TimingClass::csr: return *csr_;
    default: return occupancy(instruction);
  }
  // clang-format on
}

void Interlocked::allow_for_operands(const Instruction& instruction, InstructionCost& cost) const {
  using enum InstructionCost::Varies;
  const TimingClass kind = instruction.timing_class();
  if (kind == TimingClass::divide && divider_ != Divider::fixed) {
    cost.varies = divider_ == Divider::by_divisor ? with_second : with_both;
    cost.most_added = *divide_ - least_divide() + (divider_ == Divider::by_quotient ? 1 : 0);
  } else if (kind == TimingClass::multiply && *multiplier_bits_ != 0) {
    cost.varies = with_first;
    cost.most_added = multiplier_steps(64);
  }
}

unsigned Interlocked::operand_cycles(const Instruction& instruction, std::uint64_t first, std::uint64_t second,
                                     unsigned bits) const {
  if (instruction.timing_class() == TimingClass::multiply) {
    // It ends in the step after the one that takes the last set bit.
    const unsigned all = multiplier_steps(bits);
    const unsigned steps =
        is_high_multiply(instruction.opcode) ? all : std::min(all, multiplier_steps(std::bit_width(first)) + 1);
    return steps - std::min(steps, least_steps(instruction));
  }
  if (divider_ == Divider::by_quotient) return quotient_steps(instruction, first, second, bits);
  // It first shifts the divisor to the top, and then takes a step for each place of that shift.
  const std::uint64_t top = second << (64 - bits);
  const bool is_negative = instruction.divides_with_sign() && top >> 63 != 0;
  return std::min<unsigned>(is_negative ? std::countl_one(top) - 1 : std::countl_zero(top), bits) * 32 / bits;
}

std::string Interlocked::parameters() const {
  const std::array values{
      *alu_,          *shift_,         *load_,          *narrow_load_,     *float_load_,  *atomic_, *store_,
      *reload_,       *multiply_,      *high_multiply_, *multiplier_bits_, *divide_,      *float_,  *single_,
      *float_divide_, *single_divide_, *csr_,           *jump_operand_,    *split_target_};
  return fmt::format("{} {} {}", fmt::join(values, " "), *divider_choice_, penalty_signature());
}

}  // namespace weir
