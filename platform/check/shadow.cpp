#include "check/shadow.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace weir::check {
namespace {

// The first of the bytes whose flags, under the mask, are not the `usual` ones, or else their number.
std::uint64_t first_unusual(const Shadow::Flags* flags, std::uint64_t bytes, Shadow::Flags mask, Shadow::Flags usual) {
  std::uint64_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes; at += sizeof word) {
    std::memcpy(&word, flags + at, sizeof word);
    if ((word & in_each_byte(mask)) != in_each_byte(usual)) break;
  }
  while (at < bytes && (flags[at] & mask) == usual) ++at;
  return at;
}

void change_each(Shadow::Flags* flags, std::uint64_t bytes, Shadow::Flags cleared, Shadow::Flags set) {
  if (cleared == Shadow::kAll) return void(std::memset(flags, set, bytes));
  std::uint64_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes; at += sizeof word) {
    std::memcpy(&word, flags + at, sizeof word);
    word = (word & ~in_each_byte(cleared)) | in_each_byte(set);
    std::memcpy(flags + at, &word, sizeof word);
  }
  for (; at < bytes; ++at) flags[at] = (flags[at] & ~cleared) | set;
}

}  // namespace

Shadow::Shadow(std::uint64_t bytes)
    : bytes_(bytes), table_(reserve_lazy_pages((bytes / kPageBytes + 1) * sizeof(Flags*))) {
  if (!table_) throw std::bad_alloc();
}

Shadow::Flags* Shadow::uniform_page(Flags flags) {
  Flags* page = &uniform_[flags * kPageBytes];
  if (*page != flags) std::memset(page, flags, kPageBytes);
  return page;
}

void Shadow::replace(std::uint64_t offset, Flags* page) {
  const Flags* old = std::exchange(pages()[offset >> kPageShift], page);
  if (old == nullptr) {
    used_.push_back(offset & -kPageBytes);
  } else if (!is_uniform(old)) {
    delete[] old;
  }
}

void Shadow::for_each_part(std::uint64_t offset, std::uint64_t bytes, const auto& visit) const {
  if (offset >= bytes_) return;
  for (const std::uint64_t end = offset + std::min(bytes, bytes_ - offset); offset < end;) {
    const std::uint64_t count = std::min(end - offset, kPageBytes - offset % kPageBytes);
    if (visit(offset, count)) return;
    offset += count;
  }
}

void Shadow::change(std::uint64_t offset, std::uint64_t bytes, Flags cleared, Flags set) {
  for_each_part(offset, bytes, [&](std::uint64_t first, std::uint64_t count) {
    Flags* page = page_at(first);
    if (page == nullptr || is_uniform(page) || (count == kPageBytes && cleared == kAll)) {
      const Flags before = page != nullptr ? *page : 0;
      const Flags after = (before & ~cleared) | set;
      if (count == kPageBytes || after == before) {
        replace(first, uniform_page(after));
        return false;
      }
      page = new Flags[kPageBytes + sizeof(std::uint64_t)];
      std::memset(page, before, kPageBytes + sizeof(std::uint64_t));
      replace(first, page);
    }
    change_each(page + first % kPageBytes, count, cleared, set);
    return false;
  });
}

void Shadow::forget(std::uint64_t offset, std::uint64_t bytes) {
  const auto drop = [this](std::uint64_t page, std::uint64_t /*count*/) {
    if (page_at(page) != nullptr) replace(page, nullptr);
    return false;
  };
  if (bytes / kPageBytes <= used_.size()) return for_each_part(offset, bytes, drop);
  for (const std::uint64_t page : used_) {
    if (page - offset < bytes) drop(page, kPageBytes);
  }
}

std::optional<std::uint64_t> Shadow::find(std::uint64_t offset, std::uint64_t bytes, Flags flags) const {
  std::optional<std::uint64_t> found;
  for_each_part(offset, bytes, [&](std::uint64_t first, std::uint64_t count) {
    const Flags* page = page_at(first);
    if (page == nullptr || (is_uniform(page) && (*page & flags) == 0)) return false;
    if (const std::uint64_t at = first_unusual(page + first % kPageBytes, count, flags, 0); at != count)
      found = first + at;
    return found.has_value();
  });
  return found;
}

std::vector<Shadow::Run> Shadow::unwritten_runs(std::uint64_t offset, std::uint64_t bytes) const {
  std::vector<Run> runs;
  const std::uint64_t end = std::min(offset + bytes, bytes_);
  for (std::uint64_t at = offset; at < end;) {
    const std::optional<std::uint64_t> first = find(at, end - at, kUnwritten);
    if (!first) break;
    at = *first;
    for_each_part(at, end - at, [&](std::uint64_t part, std::uint64_t count) {
      const Flags* page = page_at(part);
      if (page != nullptr) at += first_unusual(page + part % kPageBytes, count, kUnwritten, kUnwritten);
      return at != part + count;
    });
    runs.push_back({*first - offset, at - *first});
  }
  return runs;
}

const std::vector<std::uint64_t>& Shadow::used_pages() {
  std::erase_if(used_, [this](std::uint64_t page) { return page_at(page) == nullptr; });
  std::ranges::sort(used_);
  used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
  return used_;
}

}  // namespace weir::check
