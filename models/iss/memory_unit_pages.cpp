// How a hart turns virtual addresses into physical ones.
#include <cstring>
#include <utility>

#include "iss/memory_unit.hpp"
#include "iss/shared_memory.hpp"

namespace weir::iss {
namespace {

// Past this many it starts afresh, so that its memory does not follow the guest's.
constexpr size_t kMostKnownPages = 1 << 18;
constexpr size_t kMostUserPages = 16;

}  // namespace

// ---- The context

void MemoryUnit::set_context(const Rights& for_data, const PageTable& table) {
  const Rights before = std::exchange(rights_, for_data);
  const bool changes_kernel =
      !is_user(state_.privilege) && std::exchange(kernel_mode_, state_.privilege) != state_.privilege;
  const bool borrows = borrows_rights();
  if (changes_kernel || (borrows && rights_ != before) || borrows != std::exchange(was_borrowing_, borrows) ||
      (before.reads_code_pages && !rights_.reads_code_pages))
    protection_changed();
  if (std::exchange(table_, table) != table) {
    paging_ ? fence_pages({}) : void(wants_new_rules_ |= table.levels != 0);
  }
  if (!paging_ || rights_.reaches_user_pages) return;
  if (paging_->user_pages.size() > kMostUserPages) protection_changed();
  for (const auto& [page, to_physical] : paging_->user_pages)
    state_.tables.data.drop(AddressRange::of(page, kPageBytes), to_physical);
  paging_->user_pages.clear();
}

void MemoryUnit::start_paging() {
  paging_ = std::make_unique<Paging>();
  state_.tables.code.reshape(fetch_rule_, paging_->mixes_sets, paging_->code_sources, timing_);
  state_.tables.data.is_paged = true;
  protection_changed();
  timing_.start_paging();
  choose_refills();
}

// A cache's set is picked by the physical address, which the tables must guess from now on. They stay empty until the
// hart has adapted.
void MemoryUnit::mix_sets() {
  unmixed_set_bits_ = 0;
  paging_->mixes_sets = state_.tables.data.mixes_sets = wants_new_rules_ = true;
  state_.tables.code.reshape(fetch_rule_, paging_->mixes_sets, paging_->code_sources, timing_);
  state_.tables.data.reshape(data_rule_, timing_);
  protection_changed();
  state_.meter.end_slice();
}

void MemoryUnit::add_user_page(Address address) {
  auto& pages = paging_->user_pages;
  const std::pair page(page_of(address), page_->to_physical);
  if (pages.size() <= kMostUserPages && std::ranges::count(pages, page) == 0) pages.push_back(page);
}

void MemoryUnit::fence_pages(std::optional<Address> address) {
  if (!paging_) return;
  if (!address) return forget_pages(AddressRange::everything());
  if (const Page* page = paging_->pages.find(*address)) forget_pages(page->range, page->to_physical);
}

void MemoryUnit::forget_pages(AddressRange range, std::optional<Address> to_physical) {
  paging_->pages.erase(range);
  paging_->code_pages.forget_translations();
  timing_.forget_pages(range);
  state_.tables.code.drop(range);
  to_physical ? state_.tables.data.drop(range, *to_physical) : state_.tables.data.drop(range);
}

// ---- Translating

// What a known page forbids is looked up again, since software need not fence before a fault.
Completion MemoryUnit::walk(AccessKind access, Address& address) {
  has_page_fault_ = false;
  if (look_up(access, address)) return Completion::done;
  fault_address_ = address;
  const auto read = [this](Address physical, unsigned bytes) -> std::optional<uint64_t> {
    const std::byte* host = page_table_entry(AccessKind::load, physical, bytes);
    if (host == nullptr) return {};
    uint64_t entry = 0;
    std::memcpy(&entry, host, bytes);
    return entry;
  };
  Page page;
  Completion found = table_.find(address, read, page);
  if (found == Completion::done && !page.permits(access, rights_for(access))) found = Completion::page_fault;
  has_page_fault_ = found == Completion::page_fault;
  if (found != Completion::done) return found;

  if (!page.is_ready_for(access, rights_for(access))) {
    std::byte* host =
        page_table_entry(AccessKind::store, page.walk.entries[page.walk.levels - 1], page.walk.entry_bytes);
    if (host == nullptr) return Completion::fault;
    page.entry |= Page::marks_for(access);
    std::memcpy(host, &page.entry, page.walk.entry_bytes);
  }
  fence_pages(address);
  if (paging_->pages.size() >= kMostKnownPages) fence_pages({});
  if (paging_->pages.may_have_smaller_within(page)) forget_pages(page.range);
  paging_->pages.add(page);
  look_up(access, address);
  return Completion::done;
}

// Null unless it is in memory that supervisor mode may use in that way.
std::byte* MemoryUnit::page_table_entry(AccessKind access, Address physical, unsigned bytes) {
  const AddressRange range = AddressRange::of(physical, bytes);
  const Region* region = region_at(physical, access);
  const Pmp::Verdict verdict = pmp_.check(physical, Privilege::supervisor);
  if (region == nullptr || (region->permissions & verdict.permissions & permission(access)) == 0 ||
      !(region->range & verdict.range).contains(range))
    return nullptr;
  if (region->ram != nullptr) {
    region->ram->expect(region->host_range(range), access);
    if (access == AccessKind::store)
      region->ram->break_reservations(this, region->host_range(range), environment_.local_time());
  }
  return host_pointer(physical, region->to_host);
}

std::optional<Address> MemoryUnit::locate_code(Address pc, bool may_walk) {
  const bool is_found = may_walk ? walk(AccessKind::fetch, pc) == Completion::done : look_up(AccessKind::fetch, pc);
  return is_found ? std::optional(page_of(pc)) : std::nullopt;
}

CodePages::Bytes MemoryUnit::whole_page(Address physical) {
  const AddressRange page = AddressRange::of(physical, kPageBytes);
  const auto region =
      std::ranges::find_if(regions_, [page](const Region& known) { return known.range.contains(page); });
  if (region == regions_.end() || region->ram == nullptr) return {};
  if (is_sharing_) region->ram->expect(region->host_range(page), AccessKind::fetch);
  return {host_pointer(physical, region->to_host), kPageBytes};
}

// Neither part happens unless both pages allow it.
Completion MemoryUnit::transfer_across_pages(AccessKind access, Address address, std::span<std::byte> data) {
  const size_t first_bytes = page_of(address) + kPageBytes - address;
  const std::array parts{std::pair(address, data.first(first_bytes)),
                         std::pair(isa_.wrap(address + first_bytes), data.subspan(first_bytes))};
  for (const bool moves : {false, true}) {
    for (auto [start, bytes] : parts) {
      const bool is_second = start != address;
      Completion completion = walk(access, start);
      if (moves && completion == Completion::done) completion = transfer(access, start, bytes, is_second);
      if (completion != Completion::done) return completion;
    }
  }
  return Completion::done;
}

}  // namespace weir::iss
