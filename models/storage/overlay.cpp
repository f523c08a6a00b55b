#include "storage/overlay.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

#include "base/error.hpp"

namespace weir {
namespace {

constexpr std::size_t kMostHeldPages = 64;

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void fail_to_store(int cause) {
  throw InputError(fmt::format("cannot keep what the guest wrote to its disk in '{}': {}; TMPDIR names another folder",
                               temporary_folder(), std::strerror(cause)));
}

std::shared_ptr<std::FILE> open_nameless_file() {
  std::string name = temporary_folder() + "/weir-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_store(errno);
  unlink(name.c_str());
  std::FILE* file = fdopen(descriptor, "r+b");
  if (file == nullptr) fail_to_store(errno);
  return {file, std::fclose};
}

}  // namespace

Overlay::Opened Overlay::open(std::uint64_t page_offset) {
  const auto [found, is_new] = pages_.try_emplace(page_offset);
  Page& page = found->second;
  if (!page.held.empty()) return {page.held, false};
  std::vector<std::uint8_t> bytes(kPageBytes);
  if (!is_new) fetch(page, 0, bytes);
  page.held = std::move(bytes);
  held_.push_back(page_offset);
  if (held_.size() > kMostHeldPages) {
    put_away(pages_.at(held_.front()));
    held_.erase(held_.begin());
  }
  return {page.held, is_new};
}

void Overlay::apply(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  const std::uint64_t limit = offset + bytes.size();
  for (auto page = pages_.lower_bound(offset - offset % kPageBytes); page != pages_.end() && page->first < limit;
       ++page) {
    const std::uint64_t begin = std::max(offset, page->first);
    const std::uint64_t count = std::min(limit - begin, kPageBytes - (begin - page->first));
    fetch(page->second, begin - page->first, bytes.subspan(begin - offset, count));
  }
}

void Overlay::put_away(Page& page) {
  if (!store_) store_ = open_nameless_file();
  if (page.stored_at < 0) page.stored_at = std::exchange(store_bytes_, store_bytes_ + kPageBytes);
  const ssize_t written = pwrite(fileno(store_.get()), page.held.data(), kPageBytes, page.stored_at);
  if (written != kPageBytes) fail_to_store(written < 0 ? errno : ENOSPC);
  page.held = std::vector<std::uint8_t>();
}

void Overlay::fetch(const Page& page, std::uint64_t from, std::span<std::uint8_t> bytes) const {
  if (!page.held.empty()) {
    std::copy_n(page.held.data() + from, bytes.size(), bytes.begin());
    return;
  }
  const ssize_t got = pread(fileno(store_.get()), bytes.data(), bytes.size(), page.stored_at + static_cast<long>(from));
  if (got != std::ssize(bytes)) fail_to_store(got < 0 ? errno : EIO);
}

}  // namespace weir
