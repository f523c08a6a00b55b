// How translated code looks in the fast tables. The sum of register and offset is not cut to 32 bits on RV32: an
// address that wraps matches nothing.
#ifdef __x86_64__

#include <bit>

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

namespace {

constexpr size_t kTables = offsetof(State, tables);
constexpr size_t kFirstRam = kTables + offsetof(FastTables, first_ram);
constexpr size_t kUncached = kTables + offsetof(FastTables, uncached_accesses);
constexpr size_t kSecond = offsetof(LineTable::Slot, second);
constexpr size_t kToHost = offsetof(LineTable::Entry, to_host);
static_assert(offsetof(LineTable::Slot, front) == 0 && std::has_single_bit(kSecond));

constexpr size_t tag_of(unsigned lane) { return offsetof(LineTable::Entry, tags) + lane * sizeof(Address); }
constexpr size_t window_of(unsigned lane) { return kTables + offsetof(FastTables, windows) + lane * sizeof(Window); }

}  // namespace

// The result uses rcx, and rax if the base register is not pinned.
Xbyak::RegExp BlockEmitter::host_address(const Op& op, AccessKind access, unsigned bytes) {
  const Span span{op.instruction.rs1, op.instruction.imm, bytes, lane_of(block_.privilege(), access)};
  // The step must not be given up once a window has counted it.
  if (!is_careful_ && access == AccessKind::store && !translation_.heat->has_been_ahead) require_not_ahead();
  is_careful_ ? find_carefully(op, span) : find_at_once(op, span);
  return rcx + as_.in_register(span.base, 64, rax) + span.first;
}

// ---- Careful steps: FastTables::find(), with the likeliest probe first, and then a refill.

void BlockEmitter::find_carefully(const Op& op, Span span) {
  Aside& missed = set_aside(rare_, [=, this, &op, &slow = unusual()](Aside& aside) {
    Label no_line;
    count_detour(op, &Detours::all);
    if (rules_.likeliest != Table::lines) {
      probe(Table::lines, span, rules_.likeliest == Table::windows ? slow : no_line);
      as_.jmp(aside.back);
    }
    as_.L(no_line);
    if (rules_.likeliest != Table::windows) emit_line_miss(op, span, aside.back, slow);
  });
  probe(rules_.likeliest, span, missed.start);
  as_.L(missed.back);
}

// Follows a probe_lines() that missed.
void BlockEmitter::emit_line_miss(const Op& op, Span span, const Label& hit, const Label& slow,
                                  uint64_t copied_floats) {
  Label no_line;
  Label no_window;
  if (LineTable::Shape(rules_.data).keeps_second) {
    as_.cmp(rax, qword[as_.in_data_slot(kSecond + tag_of(span.lane))]);
    as_.jne(no_line);
    count_detour(op, &Detours::to_second_line);
    as_.call(as_.promote);
    load_line_offset();
    as_.jmp(hit);
  }

  as_.L(no_line);
  probe(Table::windows, span, no_window);
  count_detour(op, &Detours::to_window);
  as_.inc(qword[as_.in_state(kUncached)]);
  as_.jmp(hit);

  as_.L(no_window);
  count_detour(op, &Detours::to_refill);
  address_in_rax(span);
  as_.mov(rcx, std::bit_cast<uint64_t>(Miss(op, block_.privilege(), span.bytes)));
  as_.refill(is_store_lane(span.lane) ? AccessKind::store : AccessKind::load);
  as_.copy_again(copied_floats);
  as_.jnz(hit);
  as_.jmp(slow);
}

// ---- Hot steps: one probe, which may serve later steps too.

BlockEmitter::Table BlockEmitter::table_of(const Op& op) const {
  return is_often(detours_of(op).to_window, 8) ? Table::windows : rules_.likeliest;
}

// Whether it goes to either line of a slot, so that the processor could not guess a branch on which.
bool BlockEmitter::alternates(const Op& op) const {
  return table_of(op) == Table::lines && is_often(detours_of(op).to_second_line, 8) &&
         !is_often(detours_of(op).to_refill, 4) && !translation_.heat->has_been_ahead;
}

// Such a step costs later ones what is known of lines, but a miss does not leave the hot version.
bool BlockEmitter::refills_in_place(const Op& op) const {
  const Detours& detours = detours_of(op);
  return table_of(op) == Table::lines && !alternates(op) && tends_to_miss(detours.to_second_line + detours.to_refill);
}

void BlockEmitter::find_or_refill(const Op& op, Span span) {
  Aside& missed = set_aside(learning_, [=, this, &op, &slow = unusual(), copied = as_.known.copied](Aside& aside) {
    emit_line_miss(op, span, aside.back, slow, copied);
  });
  probe_lines(span, true, missed.start);
  as_.L(missed.back);
  as_.known.forget_lines();
  as_.spare();
}

void BlockEmitter::find_at_once(const Op& op, Span span) {
  const Table table = table_of(op);
  if (table == Table::shared_windows) return probe(table, span, unusual());
  std::vector<Knowledge::Hit>& hits = as_.known.hits;
  const auto known = std::ranges::find_if(hits, [&](const Knowledge::Hit& hit) {
    return hit.base == span.base && hit.lane == span.lane && hit.table == table && hit.covers(span.first, span.bytes);
  });

  if (known != hits.end()) {
    as_.load_spare(known->to_host);
  } else if (refills_in_place(op)) {
    find_or_refill(op, span);
  } else {
    bool serves_others = false;
    Knowledge::Hit hit = widen(op, span, serves_others);
    const Span whole{span.base, hit.first, static_cast<unsigned>(hit.end - hit.first), span.lane};
    if (table == Table::windows) {
      probe_window(whole, whole.bytes == span.bytes, unusual());
    } else if (alternates(op) && hit.needs_alignment) {
      require_not_ahead();
      probe_either_line(whole, unusual());
      std::erase_if(hits, [](const Knowledge::Hit& old) { return old.table == Table::lines; });
    } else {
      probe_lines(whole, hit.needs_alignment, unusual());
    }
    hit.to_host = as_.known.in_rcx;
    if (hit.to_host == 0 && serves_others) {
      hit.to_host = offsetof(State, kept_offsets) +
                    sizeof(uintptr_t) * (kept_offsets_++ % std::tuple_size_v<decltype(State::kept_offsets)>);
      std::erase_if(hits, [&](const Knowledge::Hit& old) { return old.to_host == hit.to_host; });
      as_.mov(qword[as_.in_state(as_.known.in_rcx = hit.to_host)], rcx);
    }
    if (hit.to_host != 0) hits.push_back(hit);
  }
  if (table == Table::windows && rules_.likeliest != table) as_.inc(qword[as_.in_state(kUncached)]);
}

// Takes in the later accesses from the same base that will most likely hit in the same entry.
Knowledge::Hit BlockEmitter::widen(const Op& op, Span span, bool& serves_others) const {
  constexpr unsigned kStackPointer = 2;
  constexpr int32_t kStackAlignment = 16;
  constexpr int32_t kMostInPage = 256;
  const Table table = table_of(op);
  const bool is_wide =
      table == Table::windows || (rules_.data.is_free && rules_.data.line_shift == kPageShift && rules_.data.sets > 1);
  const auto bytes = static_cast<int32_t>(span.bytes);
  Knowledge::Hit hit{static_cast<uint8_t>(span.base),
                     static_cast<uint8_t>(span.lane),
                     table,
                     table == Table::lines,
                     span.first,
                     span.first + bytes,
                     0};
  if (!is_wide && span.base == kStackPointer && span.first % bytes == 0 &&
      1 << rules_.data.line_shift >= kStackAlignment) {
    hit.first &= -kStackAlignment;
    hit.end = hit.first + kStackAlignment;
  }

  const TimingClass kind = op.instruction.timing_class();
  const Op* later = &op;
  while (later->instruction.rd != span.base && ++later != &block_.ops.back()) {
    const Instruction& other = later->instruction;
    if (!other.is_real() || other.timing_class() != kind || other.rs1 != span.base || table_of(*later) != table ||
        is_troubled(*later))
      continue;
    const int32_t first = std::min(hit.first, other.imm);
    const int32_t end = std::max(hit.end, other.imm + static_cast<int32_t>(other.access_bytes()));
    if (is_wide && (table == Table::windows || end - first <= kMostInPage) && !alternates(op)) {
      hit.first = first;
      hit.end = end;
      hit.needs_alignment = false;
    }
    serves_others |= hit.covers(other.imm, other.access_bytes());
  }
  serves_others |= later == &block_.ops.back() && first_pass_end_ != nullptr;
  return hit;
}

// ---- The probes. Each leaves the offset to host memory in rcx if it hits.

void BlockEmitter::probe(Table table, Span span, const Label& miss) {
  switch (table) {
    case Table::lines:
      return probe_lines(span, true, miss);
    case Table::windows:
      return probe_window(span, true, miss);
    case Table::shared_windows:
      return probe_shared_window(span, miss);
  }
}

void BlockEmitter::address_in_rax(Span span) { as_.lea(rax, ptr[as_.in_register(span.base, 64, rax) + span.first]); }

// Leaves the address in rax, and the slot's offset in rcx.
void BlockEmitter::find_slot(Span span) {
  constexpr int kSlotShift = std::countr_zero(sizeof(LineTable::Slot));
  const LineTable::Shape shape(rules_.data, rules_.mixes_sets);
  const int shift = static_cast<int>(shape.shift) - kSlotShift;
  address_in_rax(span);
  as_.spare();
  if (shape.colour_bits == 0 && shift < 0 && shift >= -3) {
    as_.lea(ecx, ptr[rax * (1 << -shift)]);
  } else {
    as_.mov(ecx, eax);
    if (shape.colour_bits != 0) {
      as_.shr(ecx, kPageShift);
      as_.and_(ecx, Colours::kPages - 1);
      as_.mov(ecx, dword[as_.in_state(kTables + offsetof(FastTables, data.colours)) + rcx * 4]);
      as_.xor_(ecx, eax);
    }
    if (shift != 0) shift > 0 ? as_.shr(ecx, shift) : as_.shl(ecx, -shift);
  }
  as_.and_(ecx, shape.slot_mask << kSlotShift);
}

// LineTable::tag_for(), in rax.
void BlockEmitter::make_tag(unsigned alignment) {
  const Address mask = LineTable::Shape(rules_.data).line_mask | (alignment - 1);
  if (mask != LineTable::kNoLine) return as_.and_(rax, static_cast<uint32_t>(mask));
  as_.cmp(rax, -1);
  as_.adc(rax, -1);
}

// If it need not be aligned, the first byte picks the slot and the last the tag, so that both must be in one line.
void BlockEmitter::probe_lines(Span span, bool is_aligned, const Label& miss) {
  find_slot(span);
  if (!is_aligned) as_.add(rax, span.bytes - 1);
  make_tag(is_aligned ? span.bytes : 1);
  as_.cmp(rax, qword[as_.in_data_slot(tag_of(span.lane))]);
  as_.jne(miss);
  load_line_offset();
}

// Moves the entry that matches to the front, with no branch on which one that is.
void BlockEmitter::probe_either_line(Span span, const Label& miss) {
  constexpr int kParts = sizeof(LineTable::Entry) / 16;
  const Xbyak::Address tag = qword[as_.in_data_slot(tag_of(span.lane))];
  find_slot(span);
  make_tag(span.bytes);
  as_.cmp(rax, tag);
  as_.setne(al);
  as_.shl(al, std::countr_zero(kSecond));
  as_.or_(cl, al);
  address_in_rax(span);
  make_tag(span.bytes);
  as_.cmp(rax, tag);
  as_.jne(miss);

  as_.forget_copies_in(0, 2 * kParts);
  const auto part = [this](size_t entry, int index) { return xword[as_.in_data_slot(entry + size_t{16} * index)]; };
  for (int index = 0; index < kParts; ++index) as_.movaps(Xbyak::Xmm(index), part(0, index));
  as_.xor_(ecx, kSecond);
  for (int index = 0; index < kParts; ++index) as_.movaps(Xbyak::Xmm(kParts + index), part(0, index));
  as_.and_(ecx, ~static_cast<uint32_t>(kSecond));
  for (int index = 0; index < 2 * kParts; ++index)
    as_.movaps(part(index / kParts * kSecond, index % kParts), Xbyak::Xmm(index));
  load_line_offset();
}

void BlockEmitter::load_line_offset() {
  as_.spare();
  rules_.has_one_ram ? as_.load_spare(kFirstRam) : as_.mov(rcx, qword[as_.in_data_slot(kToHost)]);
}

void BlockEmitter::probe_shared_window(Span span, const Label& miss) {
  const Xbyak::RegExp window =
      as_.in_state(kTables + offsetof(FastTables, shared_windows) + span.lane * sizeof(SharedWindow));

  address_in_rax(span);
  as_.sub(rax, qword[window + offsetof(SharedWindow, first)]);
  as_.cmp(rax, qword[window + offsetof(SharedWindow, bytes)]);
  as_.jae(miss);
  if (span.bytes > 1) {
    as_.test(al, span.bytes - 1);
    as_.jnz(miss);
  }
  as_.shr(rax, SharedWindow::kLineShift);
  as_.mov(as_.spare(), qword[window + offsetof(SharedWindow, users)]);
  as_.mov(rax, qword[rcx + rax * 8]);
  if (is_store_lane(span.lane)) {
    as_.cmp(rax, qword[window + offsetof(SharedWindow, user)]);
    as_.jne(miss);
  } else {
    as_.test(qword[window + offsetof(SharedWindow, user)], rax);
    as_.jz(miss);
  }
  as_.mov(rcx, qword[window + offsetof(SharedWindow, to_host)]);
}

void BlockEmitter::probe_window(Span span, bool is_one_access, const Label& miss) {
  const size_t starts = window_of(span.lane) + offsetof(Window, starts);
  const Xbyak::Address limit =
      qword[as_.in_state(starts + (is_one_access ? std::countr_zero(span.bytes) : 0) * sizeof(uint64_t))];

  address_in_rax(span);
  as_.sub(rax, qword[as_.in_state(window_of(span.lane) + offsetof(Window, first))]);
  as_.cmp(rax, limit);
  as_.jae(miss);
  if (!is_one_access) {
    as_.add(rax, span.bytes - 1);
    as_.cmp(rax, limit);
    as_.jae(miss);
  }
  as_.load_spare(window_of(span.lane) + offsetof(Window, to_host));
}

}  // namespace weir::iss::x86

#endif
