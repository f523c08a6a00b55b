#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "iss/code_pages.hpp"
#include "iss/environment.hpp"
#include "iss/known_pages.hpp"
#include "iss/miss.hpp"
#include "iss/miss_window.hpp"
#include "iss/pmp.hpp"
#include "iss/state.hpp"

namespace weir::iss {

// A hart's slow path to memory: translation, protection, timing, devices, reservations and watches. It fills the fast
// tables with whatever it need not see again.
class MemoryUnit {
 public:
  MemoryUnit(State& state, const Isa& isa, const Pmp& pmp, MemoryTiming& timing, Environment& environment,
             unsigned miss_window);

  // refill.hpp
  template <class Model>
  static Refills refills_with(bool is_paged);
  // One of State::refills, for the interpreter. If it returns null, the step must be reached.
  std::byte* refill(AccessKind access, Address address, Miss miss) {
    std::byte* const host = state_.refills[static_cast<size_t>(access)](*this, address, miss);
    if (host == nullptr) state_.throw_if_failed();
    return host;
  }
  // After a refill() whose stall ended the slice: the access is paid for, but its block must not just go on.
  std::byte* take_held_back();
  // Pays for a misaligned access that hits in each of its lines. Like any hit it need not be reached, and must not be
  // when the hart goes back, since that happens in the middle of another's access.
  std::byte* find_misaligned(AccessKind access, Address address, Miss miss);
  // For a load or store that has been reached.
  std::byte* refill_in_order(AccessKind access, Address address, Miss miss);

  // For the hart's instructions. Values are zero-extended, and atomic operations aligned.
  Completion load(Address address, unsigned bytes, uint64_t& value);
  Completion store(Address address, unsigned bytes, uint64_t value);
  Completion load_reserved(Address address, unsigned bytes, uint64_t& value);
  Completion store_conditional(Address address, unsigned bytes, uint64_t value, bool& stored);
  using Combine = uint64_t (*)(uint64_t old_value, uint64_t operand);
  Completion modify(Address address, unsigned bytes, Combine combine, uint64_t operand, uint64_t& old_value);
  void prefetch(Address address);
  Address fault_address() const { return isa_.wrap(fault_address_ + to_virtual_); }

  // Charges for code within one line. Returns false if some of it may not be executed.
  bool fetch(AddressRange virtual_code);
  // The bytes from `pc` on, up to a block's worth and whatever PMP says. Valid until the next call. With paging they
  // end with the page, or with a first instruction that lies across its end.
  std::span<const std::byte> code_at(Address pc);
  // Why the latest of those two found no more.
  Exception fetch_fault() const { return has_page_fault_ ? Exception::fetch_page_fault : Exception::fetch_fault; }

  // ---- Virtual memory. Once a hart has turned paging on, it keeps to the rules for that.

  bool is_paging() const { return paging_ != nullptr; }
  // Null until it pages.
  CodePages* code_pages() const { return paging_ ? &paging_->code_pages : nullptr; }
  // After any change of these, or of the hart's privilege.
  void set_context(const Rights& for_data, const PageTable& table);
  // sfence.vma
  void fence_pages(std::optional<Address> address);
  // The physical page of that code. Only if it `may_walk` can that be one which it has not translated yet.
  std::optional<Address> locate_code(Address pc, bool may_walk);
  CodePages::Bytes whole_page(Address physical);

  // Whether a store or a device can be expected to end the reservation. A data buffer reports no writes.
  bool can_wait_for_store() const { return reservation_ && reservation_->reports_writes; }
  Address reserved_address() const { return reservation_ ? reservation_->bytes.first : 0; }
  void drop_reservation();
  void adopt_light_reservation() {
    if (state_.reservation.bytes != 0) [[unlikely]]
      reserve_again();
  }
  void protection_changed();
  // Some lines get no entries until the hart has called adapt(), and made its code again by those rules.
  bool wants_new_rules() const { return wants_new_rules_; }
  void adapt(BlockRules& rules);
  bool has_volatile_region() const { return has_volatile_region_; }
  // Where those bytes are, if they lie in known memory and nobody need hear of the access.
  std::byte* find_unseen(AccessKind access, AddressRange bytes);
  // Meanwhile, such an access costs nothing, and the timing model does not see it.
  void pretend(bool pretends) { pretends_ = pretends; }
  bool pretends() const { return pretends_; }

  // For the system around the hart.
  void grant(const Region& region);
  // Says whether code may have been read from there.
  bool revoke(AddressRange range);
  void watch_stores(AddressRange range);
  // Ends a reservation on a device's register.
  void drop_device_reservation() {
    if (can_wait_for_store() && reservation_->ram == nullptr) drop_reservation();
  }
  // Loads and stores that went, or would have gone, to the timing model.
  uint64_t cached_accesses() const;

  // Before someone else's access to these guest addresses: closes the entries that it conflicts with.
  void give_up_lines(AddressRange guest, AccessKind access);

  // For SharedMemory, in host addresses.
  void start_sharing();
  void expect(AddressRange host, AccessKind access);
  void give_up(AddressRange host, AccessKind access);
  void withhold(AddressRange host);
  void invalidate(AddressRange host);
  void lose_reservation(Picos when);

 private:
  // A part of a region over which the hart's rights do not change.
  struct Reach : Region {
    bool allows(AccessKind access, AddressRange bytes) const {
      return (permissions & permission(access)) != 0 && range.contains(bytes);
    }
  };
  // The latest of each kind, so that a cache miss searches neither PMP nor the regions.
  struct Reaches {
    Reach code, ram, uncached;
    Pmp::Verdict device;
  };

  // Whole lines of RAM, by physical address, that one lane may use with no further check.
  struct PlainRam {
    Address first = 0;
    uint64_t bytes = 0;
    uintptr_t to_host = 0;
    SharedMemory* shared = nullptr;  // if other harts use it too
    uint64_t user = 0;

    bool serves(Address address, Miss miss) const { return address - first < bytes && miss.is_aligned(address); }
  };

  struct Paging {
    KnownPages pages;
    bool mixes_sets = false;
    std::vector<std::pair<Address, Address>>
        user_pages;  // for which supervisor mode may have entries, with to_physical
    std::vector<CodeTable::Sources> code_sources;
    CodePages code_pages;
  };

  struct HeldBack {
    std::byte* host = nullptr;
    std::span<Address> tags{};  // in its table
    std::array<Address, kLanes> open_tags{};
  };

  enum class Rams : uint8_t { none, one, several };

  struct Reservation {
    AddressRange bytes;
    uint64_t value;
    SharedMemory* ram;
    bool reports_writes;
  };

  Privilege data_privilege() const { return rights_.privilege; }
  // mstatus.MPRV. The tables are chosen by the real privilege, so they stay empty meanwhile.
  bool borrows_rights() const { return rights_.privilege != state_.privilege; }

  // memory_unit_pages.cpp. Each translation sets `page_` and `to_virtual_`, for the physical access that follows.
  Rights rights_for(AccessKind access) const {
    return access == AccessKind::fetch ? Rights{state_.privilege} : rights_;
  }
  bool translates(AccessKind access) const {
    return table_.levels != 0 && rights_for(access).privilege != Privilege::machine;
  }
  Completion translate(AccessKind access, Address& address) {
    return paging_ ? walk(access, address) : Completion::done;
  }
  Completion walk(AccessKind access, Address& address);
  // Among the pages that it knows. It changes nothing that lasts, so the hart may be ahead.
  bool look_up(AccessKind access, Address& address) {
    page_ = nullptr;
    to_virtual_ = 0;
    if (!translates(access)) return true;
    const Page* page = paging_->pages.find(address);
    if (page == nullptr || !page->is_ready_for(access, rights_for(access))) return false;
    page_ = page;
    to_virtual_ = -page->to_physical;
    address += page->to_physical;
    return true;
  }
  // The same, but false too if the hart's blocks for that page were read from elsewhere.
  bool look_up_code(Address& address) {
    CodePages::Recent& recent = paging_->code_pages.recall(block_key(page_of(address), state_.privilege));
    if (recent.translation == nullptr || !translates(AccessKind::fetch)) {
      if (!look_up(AccessKind::fetch, address) || page_of(address) != recent.physical) return false;
      recent.translation = page_;
      return true;
    }
    page_ = recent.translation;
    to_virtual_ = page_of(address) - recent.physical;
    address -= to_virtual_;
    return true;
  }
  std::byte* page_table_entry(AccessKind access, Address physical, unsigned bytes);
  void forget_pages(AddressRange range, std::optional<Address> to_physical = {});
  void start_paging();
  // Whether the latest translation is the first to move a line to another set. If it is of RAM, mix_sets() must follow.
  bool moves_to_other_set() const { return (to_virtual_ & unmixed_set_bits_) != 0; }
  void mix_sets();
  void note_user_page(Address address) {
    if (page_ != nullptr && (page_->entry & Page::user) != 0 && rights_.privilege != Privilege::user) [[unlikely]]
      add_user_page(address);
  }
  [[gnu::noinline]] void add_user_page(Address address);
  Completion transfer_across_pages(AccessKind access, Address address, std::span<std::byte> data);
  void charge_translation(auto& model, AccessKind access, Address address, Cycles now) {
    if (page_ != nullptr)
      state_.meter.spend(Activity::cache_stall, model.translate(access, address, page_->walk, now, state_.tables));
  }

  const Region* region_at(Address address, AccessKind access);
  bool permitted(AccessKind access, AddressRange bytes);
  bool may_store(AddressRange bytes);
  const Reach* reach_for(AccessKind access, AddressRange bytes);
  const Reach* recall_reach(AccessKind access, AddressRange bytes);
  const Reach* find_reach(AccessKind access, AddressRange bytes);

  std::span<const std::byte> physical_code_at(Address physical, size_t found, size_t most);
  Completion access_virtual(AccessKind access, Address address, std::span<std::byte> data);
  Completion transfer(AccessKind access, Address address, std::span<std::byte> data, bool locked = false);
  Completion transfer_misaligned(AccessKind access, Address address, std::span<std::byte> data, bool locked);
  Completion transfer_piece(AccessKind access, Address address, std::span<std::byte> data, bool locked);
  void load_from(const Reach& reach, Address address, std::span<std::byte> data);
  void store_to(const Reach& reach, Address address, std::span<const std::byte> data);
  AddressRange unwatched(const Region& region, Address keep) const;
  void charge_and_admit(const Reach& reach, AccessKind access, AddressRange bytes, AddressRange unseen);
  // `to_host` is for a virtual address.
  template <bool IsPaged>
  void admit(LineTable::Entry& entry, unsigned lane, bool loads_too, uintptr_t to_host) const {
    if (data_rule_.sets == 0) [[unlikely]]
      return;
    if (IsPaged && entry.to_host != to_host) entry.close();  // It was for another name of the same line.
    const Address tag = IsPaged ? entry.line + to_virtual_ : entry.line;
    entry.to_host = to_host;
    entry.tags[lane] = tag;
    if (loads_too) entry.tags[lane & ~1U] = tag;  // RAM that may be stored to may be loaded from.
  }
  template <class Model>
  Charge charge_for(Model& model, AccessKind access, Address physical, uintptr_t to_host, Miss miss) {
    const Cycles now = state_.meter.cycles() + miss.cycle();
    const bool may_overlap = Model::kMayOverlap && window_.exists() && access == AccessKind::load;
    const MissWindow::Load load{state_.meter.instructions() + miss.instruction(), state_.predictor.mispredictions,
                                miss.may_overlap(), physical + to_virtual_};
    const Cycles lead = may_overlap ? window_.lead_of(load) : 0;
    Charge charge = model.access(access, physical, miss.bytes(), now - lead, state_.tables);
    if (may_overlap) {
      const Address bytes = std::min<Address>(state_.tables.data.shape.line_bytes(), MissWindow::kMostLineBytes);
      charge = {window_.stall_of(load, lead, charge.stall, {host_pointer(physical & -bytes, to_host), bytes})};
    }
    state_.meter.spend(Activity::cache_stall, charge.stall);
    return charge;
  }
  // `code` is physical.
  void charge_for_code(auto& model, const Reach& reach, Address address, AddressRange code, Cycles now) {
    CodeTable& table = state_.tables.code;
    CodeTable::Entry& entry = table.claim(address, code.first, model);
    const bool is_cached = reach.ram != nullptr && !fetch_rule_.is_free;
    state_.meter.spend(
        Activity::cache_stall,
        is_cached ? model.access(AccessKind::fetch, code.first, code.last - code.first + 1, now, state_.tables).stall
                  : reach.read_cycles);
    const bool repeats_for_free = fetch_rule_.sets != 0 && reach.read_cycles == 0 && !wants_new_rules_;
    if (repeats_for_free &&
        reach.range.contains(AddressRange::of(table.shape.line_of(code.first), table.shape.line_bytes())))
      table.open(entry, address, state_.privilege);
  }
  // With paging, it also sets `page_` and `to_virtual_`.
  template <bool IsPaged>
  const PlainRam* plain_ram_for(AccessKind access, Address address, Miss miss) {
    Address physical = address;
    if (IsPaged && (isa_.wrap(address) != address || !look_up(access, physical) || moves_to_other_set()))
      return nullptr;
    const PlainRam& ram = plain_ram_[miss.lane(access)];
    if (!ram.serves(physical, miss)) return nullptr;
    if (IsPaged) note_user_page(address);
    return &ram;
  }
  const PlainRam* plain_ram_for(AccessKind access, Address address, Miss miss) {
    return paging_ ? plain_ram_for<true>(access, address, miss) : plain_ram_for<false>(access, address, miss);
  }
  bool is_out_of_order(Miss miss) const {
    return (!state_.meter.in_slice() || state_.tables.undo.is_on()) && !miss.is_reached();
  }
  void choose_refills();

  // refill.hpp
  template <class Model, AccessKind Access, bool IsPaged>
  static std::byte* refill_as(MemoryUnit& unit, Address address, Miss miss) noexcept;
  template <class Model, bool IsPaged>
  std::byte* refill_data(AccessKind access, Address address, Miss miss);
  template <class Model, bool IsPaged>
  std::byte* refill_code(Address address, Miss miss);
  template <class Model, bool IsPaged>
  std::byte* fill(const PlainRam& ram, AccessKind access, Address address, Miss miss);

  // Only memory that costs nothing can be refilled out of order, or while other harts use it.
  [[gnu::noinline, gnu::flatten]] std::byte* refill_for_free(AccessKind access, Address address, Miss miss);
  [[gnu::noinline]] std::byte* refill_misaligned(AccessKind access, Address address, Miss miss);
  [[gnu::noinline, gnu::cold]] std::byte* hold_back(std::byte* host, std::span<Address> tags);
  AddressRange host_line(Address address, uintptr_t to_host) const {
    const LineTable::Shape& shape = state_.tables.data.shape;
    return AddressRange::of(shape.line_of(address) + to_host, shape.line_bytes());
  }
  void claim(const Reach& reach, AccessKind access, Address address);
  bool may_have_used(AddressRange guest, AccessKind access) const;
  void reserve(AddressRange bytes, uint64_t value);
  void reserve_again();
  void forget_reservation();
  Completion retire(Completion completion);

  State& state_;
  const Isa& isa_;
  const Pmp& pmp_;
  MemoryTiming& timing_;
  Environment& environment_;
  SkipRule fetch_rule_;
  SkipRule data_rule_;
  const Cycles misaligned_cycles_;
  MissWindow window_;

  std::array<Reaches, 2> reaches_;          // By is_user().
  std::array<PlainRam, kLanes> plain_ram_;  // By lane.
  std::vector<Region> regions_;
  std::vector<AddressRange> watches_;
  std::optional<Reservation> reservation_;
  AddressRange uncached_code_;  // Spans all code that has been read from outside RAM.
  std::array<std::byte, Block::kMostBytes> joined_code_;
  Address fault_address_ = 0;
  uint64_t instructions_seen_ = 0;
  uint64_t cached_accesses_seen_ = 0;
  Rams rams_ = Rams::none;
  HeldBack held_back_;
  bool wants_new_rules_ = false;
  bool is_sharing_ = false;
  bool has_volatile_region_ = false;
  bool pretends_ = false;
  bool has_page_fault_ = false;
  bool was_borrowing_ = false;

  Rights rights_;
  Privilege kernel_mode_ = Privilege::machine;  // whose entries are in the lanes that are not user mode's
  PageTable table_;
  std::unique_ptr<Paging> paging_;
  const Page* page_ = nullptr;  // Null if the address was not translated.
  Address to_virtual_ = 0;
  Address unmixed_set_bits_ = 0;  // Those that pick a line and its set, until some page has changed them.
};

}  // namespace weir::iss
