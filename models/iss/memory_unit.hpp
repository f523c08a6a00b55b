#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "iss/environment.hpp"
#include "iss/known_pages.hpp"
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

  // A load or store that the fast tables could not serve, packed so that translated code passes it as a constant.
  struct Miss {
    Miss(const Op& op, unsigned lane, unsigned bytes)
        : cycle(cycles_in(op.before)),
          instruction(instructions_in(op.before)),
          lane(lane),
          bytes(bytes),
          may_overlap(op.may_overlap) {}

    uint32_t cycle;  // These two are within its block.
    uint8_t instruction;
    uint8_t lane;
    uint8_t bytes;
    bool may_overlap;
  };

  // The usual miss, which concerns the timing model alone: charges for it, and says where the data is. Otherwise
  // it returns null, and the step must be reached. Within a slice, and unless the hart is ahead, every step is in
  // order.
  std::byte* refill(Address address, Miss miss) {
    const PlainRam& ram = plain_ram_[miss.lane];
    if (ram.is_unusual || !state_.meter.in_slice() || state_.tables.undo.is_on()) [[unlikely]]
      return refill_unusually(address, miss);
    if (!ram.serves(address, miss)) return nullptr;
    std::byte* const host = fill<false>(ram, address, miss);
    return state_.meter.in_slice() ? host : hold_back(host, address);
  }
  // After a refill() whose stall ended the slice: the access is paid for, but its block must not just go on.
  std::byte* take_held_back();
  std::byte* refill_in_order(Address address, Miss miss);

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
  // After any change of these, or of the hart's privilege.
  void set_context(const Rights& for_data, const PageTable& table);
  // sfence.vma
  void fence_pages(std::optional<Address> address);
  // The physical page of that code. Only if it `may_walk` can that be one which it has not translated yet.
  std::optional<Address> locate_code(Address pc, bool may_walk);

  // Whether a store or a device can be expected to end the reservation. A data buffer reports no writes.
  bool can_wait_for_store() const { return reservation_ && reservation_->reports_writes; }
  Address reserved_address() const { return reservation_ ? reservation_->bytes.first : 0; }
  void drop_reservation();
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
    if (can_wait_for_store() && reservation_->ram == nullptr) reservation_.reset();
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
  };

  // Whole lines of RAM that one lane may use with no further check.
  struct PlainRam {
    Address first = 0;
    uint64_t bytes = 0;
    uintptr_t to_host = 0;
    SharedMemory* shared = nullptr;  // if other harts use it too
    uint64_t user = 0;
    bool is_unusual = false;  // It is shared, or the hart pages.

    bool serves(Address address, Miss miss) const {
      return address - first < bytes && (address & (miss.bytes - 1)) == 0;
    }
  };

  // With paging, `plain_ram_` serves nothing, and this has the physical ranges.
  struct Paging {
    KnownPages pages;
    std::array<PlainRam, kLanes> plain_ram;
    std::vector<Address> user_pages;  // for which supervisor mode may have entries
    std::array<CodeTable::Sources, CodeTable::kSlots> code_sources;
  };

  struct HeldBack {
    std::byte* host = nullptr;
    LineTable::Entry* entry = nullptr;
    std::array<Address, kLanes> tags{};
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
  bool look_up(AccessKind access, Address& address);
  std::byte* page_table_entry(AccessKind access, Address physical, unsigned bytes);
  void forget_pages(AddressRange range);
  void start_paging();
  static SkipRule within_page(SkipRule rule);
  void note_user_page(Address address);
  Completion transfer_across_pages(AccessKind access, Address address, std::span<std::byte> data);
  std::optional<PlainRam> paged_ram(Address address, Miss miss);
  void charge_translation(AccessKind access, Address address, Cycles now) {
    if (page_ != nullptr)
      state_.meter.spend(Activity::cache_stall, timing_.translate(access, address, page_->walk, now, state_.tables));
  }
  void clear_plain_ram(unsigned lane);

  const Region* region_at(Address address, AccessKind access);
  bool permitted(AccessKind access, AddressRange bytes);
  bool may_store(AddressRange bytes);
  const Reach* reach_for(AccessKind access, AddressRange bytes);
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
  void admit(LineTable::Entry& entry, unsigned lane, uintptr_t to_host, Charge charge) const {
    if (data_rule_.sets == 0) return;
    if (IsPaged && entry.to_host != to_host) entry.close();  // It was for another name of the same line.
    const Address tag = IsPaged ? entry.line + to_virtual_ : entry.line;
    entry.to_host = to_host;
    entry.tags[lane] = tag;
    if (charge.settled) entry.tags[lane & ~1U] = tag;  // RAM that may be stored to may be loaded from.
  }
  [[gnu::always_inline]] Charge charge_for(Address physical, Miss miss) {
    const auto access = static_cast<AccessKind>(miss.lane & 1);
    const Cycles now = state_.meter.cycles() + miss.cycle;
    const Charge charge = window_.exists() && access == AccessKind::load
                              ? overlap(physical, miss, now)
                              : timing_.access(access, physical, miss.bytes, now, state_.tables);
    state_.meter.spend(Activity::cache_stall, charge.stall);
    return charge;
  }
  [[gnu::noinline]] Charge overlap(Address physical, Miss miss, Cycles now);
  template <bool IsPaged>
  [[gnu::always_inline]] std::byte* fill(const PlainRam& ram, Address address, Miss miss) {
    State& state = state_;
    const auto access = static_cast<AccessKind>(miss.lane & 1);
    const Address physical = IsPaged ? address - to_virtual_ : address;
    std::byte* const host = host_pointer(address, ram.to_host);
    __builtin_prefetch(host);
    if (IsPaged) charge_translation(access, address, state.meter.cycles() + miss.cycle);
    // The entry is filled first, so that little has to survive the call.
    LineTable::Entry& entry = state.tables.data.claim(address, physical, access, timing_);
    admit<IsPaged>(entry, miss.lane, ram.to_host, {});
    const Charge charge = charge_for(physical, miss);
    if (!charge.settled) entry.tags[miss.lane & ~1U] = LineTable::kNoLine;
    return host;
  }
  // The RAM that serves it, with `to_host` for its virtual address.
  std::optional<PlainRam> plain_ram_for(Address address, Miss miss) {
    if (paging_) return paged_ram(address, miss);
    return plain_ram_[miss.lane].serves(address, miss) ? std::optional(plain_ram_[miss.lane]) : std::nullopt;
  }
  [[gnu::noinline]] std::byte* refill_unusually(Address address, Miss miss);
  [[gnu::noinline]] std::byte* hold_back(std::byte* host, Address address);
  AddressRange host_line(Address address, uintptr_t to_host) const {
    const LineTable::Shape& shape = state_.tables.data.shape;
    return AddressRange::of(shape.line_of(address) + to_host, shape.line_bytes());
  }
  void claim(const Reach& reach, AccessKind access, Address address);
  bool may_have_used(AddressRange guest, AccessKind access) const;
  Completion retire(Completion completion);

  State& state_;
  const Isa& isa_;
  const Pmp& pmp_;
  MemoryTiming& timing_;
  Environment& environment_;
  SkipRule fetch_rule_;
  SkipRule data_rule_;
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
};

}  // namespace weir::iss
