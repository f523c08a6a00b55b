#include "iss/csr_file.hpp"

#include "iss/csr_numbers.hpp"

namespace weir::iss {
namespace {

// The bits of mstatus that can be written through sstatus.
constexpr uint64_t kSupervisorStatus =
    csr::bits(csr::kSie, csr::kSpie, csr::kSpp, csr::kFs, csr::kFs + 1, csr::kSum, csr::kMxr);

}  // namespace

void CsrFile::reset() {
  const bool had_compare = has_compare();
  pmp_ = {};
  machine_ = {};
  supervisor_ = {.counters = kEveryCounter};
  switches_ = injected_ = enabled_ = delegated_interrupts_ = delegated_exceptions_ = 0;
  page_table_ = {};
  counters_ = {};
  if (had_compare) update_alarm();
}

bool CsrFile::is_plain_data(unsigned number) {
  return number <= csr::fcsr || (number >= csr::mscratch && number <= csr::mtval) ||
         (number >= csr::sscratch && number <= csr::stval);
}

CsrFile::Exposure CsrFile::exposure_of(unsigned number, bool writing) {
  if (number <= csr::fcsr) return Exposure::nothing;
  const unsigned base = csr::counter_base(number);
  const bool is_counter = base == csr::kMachineCounters || base == csr::kUserCounters;
  if (writing || number == csr::mip || number == csr::sip || (is_counter && number % 32 == csr::time))
    return Exposure::system;
  return is_counter ? Exposure::counter : Exposure::nothing;
}

bool CsrFile::accessible(unsigned number, bool writing) const {
  if (writing && number >> 10 == 3) return false;
  if (number <= csr::fcsr) return state_.float_status != FloatStatus::off;
  if (state_.privilege == Privilege::machine) return true;
  const bool in_user_mode = state_.privilege == Privilege::user;
  if (csr::counter_base(number) == csr::kUserCounters) {
    const uint32_t allowed = machine_.counters & (in_user_mode && has_supervisor() ? supervisor_.counters : ~0U);
    return (allowed >> number % 32 & 1) != 0;
  }
  if (in_user_mode || !csr::is_supervisors(number)) return false;
  if (number == csr::stimecmp || number == csr::stimecmph)
    return has_compare() && (machine_.counters >> csr::time & 1) != 0;
  return number != csr::satp || may_manage_pages();
}

std::optional<uint64_t> CsrFile::read(unsigned number) const {
  if (csr::is_supervisors(number)) return has_supervisor() ? read_supervisors(number) : std::nullopt;
  const auto only_if = [](bool exists, uint64_t value) { return exists ? std::optional(value) : std::nullopt; };
  // clang-format off
  switch (number) {
    case csr::fflags: return state_.float_flags;
    case csr::frm: return state_.float_rounding;
    case csr::fcsr: return state_.float_rounding << 5 | state_.float_flags;
    case csr::mstatus: return status();
    case csr::misa: return isa_.misa();
    case csr::medeleg: return only_if(has_supervisor(), delegated_exceptions_);
    case csr::mideleg: return only_if(has_supervisor(), delegated_interrupts_);
    case csr::mie: return enabled_;
    case csr::mstatush: return only_if(isa_.has(kRv32), 0);
    case csr::menvcfgh: return only_if(isa_.has(kRv32), machine_.environment >> 32);
    case csr::mcountinhibit: return (counters_[csr::cycle].inhibited ? 1 : 0) | (counters_[csr::instret].inhibited ? 4 : 0);
    case csr::mip: return pending();
    case csr::mhartid: return hart_id_;
    default: break;
  }
  // clang-format on
  if (const std::optional<uint64_t> value = number >> 8 == 3 ? read_twin(number) : std::nullopt) return value;
  if (csr::kPmpConfigs.contains(number)) return read_pmp_config(number - csr::kPmpConfigs.first);
  if (csr::kPmpAddresses.contains(number)) return pmp_.address(number - csr::kPmpAddresses.first);
  if (csr::kEventSelectors.contains(number) || csr::kTriggers.contains(number) || csr::kIdentity.contains(number)) {
    return 0;
  }
  return read_counter(number);
}

// An interrupt that a device holds pending must not be written back as software's.
uint64_t CsrFile::basis_of_change(unsigned number, uint64_t read) const {
  return number == csr::mip || number == csr::sip ? injected_ : read;
}

bool CsrFile::write(unsigned number, uint64_t value) {
  if (csr::is_supervisors(number)) {
    write_supervisors(number, value);
    return false;
  }
  constexpr uint32_t kDelegableExceptions = 0xb3ff;
  const uint32_t supervisors = has_supervisor() ? csr::kSupervisorInterrupts : 0;
  if (number <= csr::fcsr) state_.float_status = FloatStatus::dirty;
  // clang-format off
  switch (number) {
    case csr::fflags: state_.float_flags = value & 31; break;
    case csr::frm: state_.float_rounding = value & 7; break;
    case csr::fcsr: state_.float_flags = value & 31; state_.float_rounding = value >> 5 & 7; break;
    case csr::mstatus: set_status(value); break;
    case csr::medeleg: delegated_exceptions_ = value & kDelegableExceptions; break;
    case csr::mideleg: delegated_interrupts_ = value & supervisors; break;
    case csr::mie: enabled_ = value & (csr::kMachineInterrupts | supervisors); break;
    case csr::mip: injected_ = value & supervisors & ~(has_compare() ? csr::bits(Interrupt::supervisor_timer) : 0); break;
    case csr::menvcfg: case csr::menvcfgh:
      if (!has_supervisor()) break;
      machine_.environment = with_half(machine_.environment, number == csr::menvcfgh, value) & csr::bits(0, 63);
      update_alarm();
      break;
    default: write_twin(number, value);
  }
  // clang-format on
  if (csr::kPmpConfigs.contains(number)) return write_pmp_config(number - csr::kPmpConfigs.first, value);
  if (csr::kPmpAddresses.contains(number)) return pmp_.set_address(number - csr::kPmpAddresses.first, value);
  if (csr::counter_base(number) == csr::kMachineCounters) write_counter(number, value);
  if (number == csr::mcountinhibit) {
    for (const unsigned counter : {csr::cycle, csr::instret}) {
      counters_[counter].inhibit((value >> counter & 1) != 0, count(counter, state_.current->after()));
    }
  }
  return false;
}

// On RV32, a register of 64 bits is written in halves.
uint64_t CsrFile::with_half(uint64_t whole, bool upper, uint64_t value) const {
  if (isa_.has(kRv64)) return value;
  return upper ? value << 32 | isa_.wrap(whole) : whole >> 32 << 32 | value;
}

// ---- Registers that both modes have

std::optional<uint64_t> CsrFile::read_twin(unsigned number) const {
  const Mode& own = csr::is_supervisors(number) ? supervisor_ : machine_;
  // clang-format off
  switch (number | csr::kMachineBit) {
    case csr::mtvec: return own.vector;
    case csr::mcounteren: return own.counters;
    case csr::menvcfg: return isa_.wrap(own.environment);
    case csr::mscratch: return own.scratch;
    case csr::mepc: return own.trap_pc;
    case csr::mcause: return own.trap_cause;
    case csr::mtval: return own.trap_value;
    default: return {};
  }
  // clang-format on
}

void CsrFile::write_twin(unsigned number, uint64_t value) {
  Mode& own = csr::is_supervisors(number) ? supervisor_ : machine_;
  // clang-format off
  switch (number | csr::kMachineBit) {
    case csr::mtvec: own.vector = (value & 2) == 0 ? value : own.vector; break;
    case csr::mcounteren: own.counters = value; break;
    case csr::menvcfg: own.environment = value & 1; break;
    case csr::mscratch: own.scratch = value; break;
    case csr::mepc: own.trap_pc = value & (isa_.has(kC) ? ~Address{1} : ~Address{3}); break;
    case csr::mcause: own.trap_cause = value; break;
    case csr::mtval: own.trap_value = value; break;
    default: break;
  }
  // clang-format on
}

// ---- Supervisor mode's

std::optional<uint64_t> CsrFile::read_supervisors(unsigned number) const {
  // clang-format off
  switch (number) {
    case csr::sstatus: return status() & (kSupervisorStatus | csr::bits(csr::kUxl + 1, isa_.xlen() - 1));
    case csr::sie: return enabled_ & delegated_interrupts_;
    case csr::sip: return pending() & delegated_interrupts_;
    case csr::stimecmp: return isa_.wrap(compare_);
    case csr::stimecmph: return isa_.has(kRv32) ? std::optional(compare_ >> 32) : std::nullopt;
    case csr::satp: return page_table_.satp(isa_.xlen());
    default: return read_twin(number);
  }
  // clang-format on
}

void CsrFile::write_supervisors(unsigned number, uint64_t value) {
  const auto merged = [value](uint64_t old, uint64_t mask) { return (old & ~mask) | (value & mask); };
  // clang-format off
  switch (number) {
    case csr::sstatus: set_status(merged(status(), kSupervisorStatus)); break;
    case csr::sie: enabled_ = merged(enabled_, delegated_interrupts_); break;
    case csr::sip: injected_ = merged(injected_, delegated_interrupts_ & csr::bits(Interrupt::supervisor_software)); break;
    case csr::stimecmp: case csr::stimecmph:
      compare_ = with_half(compare_, number == csr::stimecmph, value);
      update_alarm();
      break;
    case csr::satp: page_table_ = PageTable::from_satp(value, isa_.xlen()).value_or(page_table_); break;
    default: write_twin(number, value);
  }
  // clang-format on
}

void CsrFile::update_alarm() {
  if (has_compare()) injected_ &= ~csr::bits(Interrupt::supervisor_timer);
  environment_.set_supervisor_alarm(has_compare() ? compare_ : ~uint64_t{0});
}

// ---- Counters and PMP

uint64_t CsrFile::count(unsigned counter, Tally unbilled) const {
  return counter == csr::cycle ? state_.meter.cycles() + cycles_in(unbilled)
                               : state_.meter.instructions() + instructions_in(unbilled);
}

std::optional<uint64_t> CsrFile::read_counter(unsigned number) const {
  const unsigned base = csr::counter_base(number);
  const bool upper = (number & csr::kUpperHalf) != 0;
  if ((base != csr::kMachineCounters && base != csr::kUserCounters) || (upper && isa_.has(kRv64))) return {};

  const unsigned counter = number % 32;
  std::optional<uint64_t> value = 0;
  if (counter == csr::time) {
    value = base == csr::kUserCounters ? environment_.read_timer() : std::nullopt;
  } else if (counter < counters_.size()) {
    value = counters_[counter].at(count(counter, state_.unbilled()));
  }
  if (!value) return {};
  return isa_.wrap(upper ? *value >> 32 : *value);
}

// The next instruction reads what was written: the write replaces this instruction's own increment.
void CsrFile::write_counter(unsigned number, uint64_t value) {
  const unsigned counter = number % 32;
  if (counter >= counters_.size()) return;
  const uint64_t old = counters_[counter].at(count(counter, state_.unbilled()));
  counters_[counter].set(with_half(old, (number & csr::kUpperHalf) != 0, value),
                         count(counter, state_.current->after()));
}

std::optional<uint64_t> CsrFile::read_pmp_config(unsigned index) const {
  if (isa_.has(kRv64) && index % 2 != 0) return {};
  uint64_t value = 0;
  for (unsigned i = 0; i < isa_.xlen() / 8; ++i) value |= uint64_t{pmp_.config(4 * index + i)} << 8 * i;
  return value;
}

bool CsrFile::write_pmp_config(unsigned index, uint64_t value) {
  bool changed = false;
  for (unsigned i = 0; i < isa_.xlen() / 8; ++i) changed |= pmp_.set_config(4 * index + i, value >> 8 * i);
  return changed;
}

}  // namespace weir::iss
