#include "memory/ram.hpp"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <sys/mman.h>

#include "timing/checked_access.hpp"

namespace weir {
namespace {

void require_inside(const Ram& ram, std::uint64_t offset, std::uint64_t bytes) {
  if (!ram.contains(offset, bytes))
    throw std::out_of_range(fmt::format("{} bytes at {:#x} are outside {}", bytes, offset, ram.path()));
}

}  // namespace

Ram::Ram(const sc_module_name& name, const Config& config, Bytes most)
    : Device(name, config),
      size_(*this, "size", 128_MiB, "Capacity", assumed("as on QEMU's virt machine"), {{4_KiB, most}}) {
  ask(*timing_, &MemoryModel::fit, size());
  bytes_ = reserve_lazy_pages(size());
  if (!bytes_) size_.reject(fmt::format("this machine cannot reserve so much: {}", std::strerror(errno)));
  hook_.place(host_range(0, size()));
#ifdef MADV_NOHUGEPAGE
  // Huge pages speed up scattered accesses, but one touched byte commits 2 MiB. Only a system's first nodes get them.
  constexpr std::size_t kFirstBlocks = 6;
  madvise(bytes_.get(), size(), simulation().children().size() <= kFirstBlocks ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

TargetSocket& Ram::add_port() {
  auto port = std::make_unique<TargetSocket>(
      fmt::format("{}_port{}", basename(), ports_.size()).c_str(),
      [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); });
  port->on_debug([this](Transaction& transaction) { return debug(transaction); });
  port->on_dmi([this](Transaction& transaction, tlm::tlm_dmi& dmi) { return grant(transaction, dmi); });
  return *ports_.emplace_back(std::move(port));
}

void Ram::load(std::uint64_t offset, std::span<const std::uint8_t> data) {
  write(offset, data.first(peek(offset, data.size()).size()), now());
}

std::span<const std::uint8_t> Ram::peek(std::uint64_t offset, std::uint64_t bytes) const {
  require_inside(*this, offset, bytes);
  expect(offset, bytes, false);
  const Piece piece = piece_at(offset);
  if (bytes > 1 && !piece.offsets.contains(offset + bytes - 1)) {
    joined_.resize(bytes);
    read(offset, joined_);
    return joined_;
  }
  const std::span found(piece.bytes + (offset - piece.offsets.first), bytes);
  touch_lazy_pages(found);
  return found;
}

Ram::Piece Ram::piece_at(std::uint64_t offset) const {
  iss::AddressRange own{0, size() - 1};
  for (const auto& shared : shared_) {
    if (shared->bytes == nullptr) continue;
    if (shared->offsets.contains(offset)) return {shared->offsets, shared->bytes, shared.get()};
    own.avoid(shared->offsets, offset);
  }
  return {own, bytes_.get() + own.first, nullptr};
}

void Ram::read(std::uint64_t offset, std::span<std::uint8_t> data) const {
  while (!data.empty()) {
    const Piece piece = piece_at(offset);
    const std::size_t bytes = std::min<std::uint64_t>(data.size(), piece.offsets.last - offset + 1);
    std::copy_n(piece.bytes + (offset - piece.offsets.first), bytes, data.begin());
    offset += bytes;
    data = data.subspan(bytes);
  }
}

void Ram::load_shared(std::uint64_t offset, std::span<const std::uint8_t> data) {
  if (data.empty()) return;
  require_inside(*this, offset, data.size());
  const auto offsets = iss::AddressRange::of(offset, data.size());
  stop_sharing(offsets);
  shared_.push_back(std::make_unique<Shared>(Shared{offsets, data.data()}));
  shared_.back()->hook.place(iss::AddressRange::of(reinterpret_cast<std::uintptr_t>(data.data()), data.size()));
  revoke_grants();
}

void Ram::stop_sharing(iss::AddressRange offsets) {
  for (const auto& shared : shared_) {
    if (shared->bytes == nullptr || !shared->offsets.overlaps(offsets)) continue;
    std::copy_n(std::exchange(shared->bytes, nullptr), shared->offsets.last - shared->offsets.first + 1,
                bytes_.get() + shared->offsets.first);
    revoke_grants();
  }
}

void Ram::revoke_grants() {
  if (!std::exchange(has_granted_, false)) return;
  for (const auto& port : ports_) (*port)->invalidate_direct_mem_ptr(0, size() - 1);
}

void Ram::clear() {
  stop_sharing(iss::AddressRange::everything());
  expect(0, size(), true);
  // Linux takes the pages back and gives zeros, where filling would commit every one. ENOMEM only says that some
  // are not mapped yet.
  if (madvise(bytes_.get(), size(), MADV_DONTNEED) != 0 && errno != ENOMEM) std::memset(bytes_.get(), 0, size());
  hook_.device_wrote(host_range(0, size()), now());
  if (on_write) on_write(0, size());
}

void Ram::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  const std::span<std::uint8_t> data = data_of(transaction);
  if (!contains(transaction.get_address(), data.size())) {
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  transaction.set_dmi_allowed(true);
  if (transaction.get_command() == tlm::TLM_IGNORE_COMMAND || data.empty()) return;

  const Picos start = now() + from_sc(delay);
  const Picos done = ask_memory(*timing_, transaction.get_address(), data.size(), transaction.is_write(), start).done;
  move(transaction, data, done);
  delay = to_sc(done - now());
}

unsigned Ram::debug(Transaction& transaction) {
  if (transaction.get_address() >= size()) return 0;
  const auto bytes = std::min<std::uint64_t>(transaction.get_data_length(), size() - transaction.get_address());
  move(transaction, data_of(transaction).first(bytes), now());
  return bytes;
}

bool Ram::grant(Transaction& transaction, tlm::tlm_dmi& dmi) {
  if (transaction.get_address() >= size()) {
    dmi.set_start_address(size());
    return false;
  }
  const Piece piece = piece_at(transaction.get_address());
  has_granted_ = true;
  dmi.set_dmi_ptr(const_cast<std::uint8_t*>(piece.bytes));
  dmi.set_start_address(piece.offsets.first);
  dmi.set_end_address(piece.offsets.last);
  auto* core = transaction.get_extension<RamGrant>();
  if (core == nullptr) {
    transaction.is_write() ? dmi.allow_write() : dmi.allow_read();  // On a refusal, this names what is refused.
    return !transaction.is_write();
  }
  core->is_revoked_on_change = true;
  core->hook = piece.shared != nullptr ? &piece.shared->hook : &hook_;
  core->timing = &*timing_;
  core->offset = piece.offsets.first;
  piece.shared != nullptr ? dmi.allow_read() : dmi.allow_read_write();
  return true;
}

iss::AddressRange Ram::host_range(std::uint64_t offset, std::uint64_t bytes) const {
  return iss::AddressRange::of(reinterpret_cast<std::uintptr_t>(bytes_.get() + offset), bytes);
}

// Cores that have run ahead over these bytes go back to the present.
void Ram::expect(std::uint64_t offset, std::uint64_t bytes, bool is_write) const {
  if (bytes != 0) hook_.expect(host_range(offset, bytes), is_write ? iss::AccessKind::store : iss::AccessKind::load);
}

void Ram::move(const Transaction& transaction, std::span<std::uint8_t> data, Picos done) {
  if (transaction.is_write()) write(transaction.get_address(), data, done);
  if (!transaction.is_read()) return;
  expect(transaction.get_address(), data.size(), false);
  read(transaction.get_address(), data);
}

void Ram::write(std::uint64_t offset, std::span<const std::uint8_t> data, Picos done) {
  if (data.empty()) return;
  expect(offset, data.size(), true);
  stop_sharing(iss::AddressRange::of(offset, data.size()));
  std::memmove(bytes_.get() + offset, data.data(), data.size());
  hook_.device_wrote(host_range(offset, data.size()), done);
  if (on_write) on_write(offset, data.size());
}

}  // namespace weir
