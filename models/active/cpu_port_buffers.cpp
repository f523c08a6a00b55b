// A CPU's loads and stores in the data buffers.
#include "active/active_side.hpp"
#include "memory/ram.hpp"
#include "timing/checked_access.hpp"

namespace weir {

CpuPort::Place CpuPort::locate(std::uint32_t address) {
  const Invocation* run = queue_.current();
  if (run == nullptr) return {.flaw = Place::Flaw::no_handler};
  if (in_scratchpad(address)) {
    if (address - WEIR_TEAM_BASE < WEIR_TEAM_BYTES)
      return {&Scratchpad::ready(run->message ? run->message->words : run->team->words, WEIR_TEAM_BYTES),
              address - WEIR_TEAM_BASE};
    if (address - WEIR_SCRATCHPAD_BASE >= side_.scratchpad_.size()) return {.flaw = Place::Flaw::outside};
    return {&side_.scratchpad_.bytes(), address - WEIR_SCRATCHPAD_BASE};
  }
  if (in_send_buffer(address)) {
    if (address - WEIR_SEND_BASE >= side_.mtu()) return {.flaw = Place::Flaw::outside};
    if (send_buffer_ == nullptr) send_buffer_ = &side_.take_send_buffer();
    return {send_buffer_, address - WEIR_SEND_BASE};
  }
  if (address < WEIR_SEND_BASE) {
    if (address - WEIR_ARGS_BASE >= run->header.length) return {.flaw = Place::Flaw::outside};
    return {side_.translate(*run, run->args_slots(), 0), address - WEIR_ARGS_BASE};
  }
  if (KeptBuffers::covers(address)) {
    const KeptBuffers::Kept* kept = side_.kept_.find(address);
    if (kept == nullptr) return {.flaw = Place::Flaw::discarded};
    DataBuffer& buffer = side_.buffers_[kept->buffer];
    const std::uint32_t offset = address - kept->address;
    return offset < buffer.filled() ? Place{&buffer, offset} : Place{.flaw = Place::Flaw::outside};
  }
  const std::uint32_t offset = address - WEIR_STREAM_BASE;
  if (offset >= run->stream_length()) return {.flaw = Place::Flaw::outside};
  if (offset / side_.mtu() < run->released_blocks) return {.flaw = Place::Flaw::released};
  DataBuffer* buffer = side_.translate(*run, run->stream_slots(), offset / side_.mtu());
  const std::uint32_t within = offset % side_.mtu();
  return buffer != nullptr && within < buffer->filled() ? Place{buffer, within} : Place{};
}

// Returns when the last of the bytes is valid. If some are not in a buffer, it answers the access instead.
std::optional<Picos> CpuPort::reach(std::uint32_t address, std::uint32_t length, const char* verb, Access& access) {
  Picos valid{0};
  for (const std::uint32_t end = address + length; address != end;) {
    const Place place = locate(address);
    if (is_checked(place.flaw)) {
      access.refuse(describe_access(place.flaw, address, verb));
      return std::nullopt;
    }
    if (place.flaw != Place::Flaw::none) {
      ++address;
      continue;
    }
    if (place.buffer == nullptr) {
      queue_.current()->awaited_offset = address - WEIR_STREAM_BASE;
      block(Invocation::State::waits_for_data, access);
      return std::nullopt;
    }
    const std::uint32_t count = std::min(end - address, place.buffer->filled() - place.offset);
    valid = std::max(valid, place.buffer->valid_at(place.offset + count - 1));
    address += count;
  }
  return valid;
}

// Where no buffer is, and no checker objects, bytes read as zero and writes are lost.
void CpuPort::copy(std::uint32_t address, std::span<std::uint8_t> data, bool into_buffers) {
  while (!data.empty()) {
    const Place place = locate(address);
    std::uint8_t nothing = 0;
    const std::size_t count =
        place.buffer == nullptr ? 1 : std::min<std::size_t>(data.size(), place.buffer->filled() - place.offset);
    std::uint8_t* held = place.buffer == nullptr ? &nothing : place.buffer->data() + place.offset;
    std::memcpy(into_buffers ? held : data.data(), into_buffers ? data.data() : held, count);
    address += count;
    data = data.subspan(count);
  }
}

void CpuPort::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  Access access(transaction, delay);
  const auto address = static_cast<std::uint32_t>(kBuffersBase + transaction.get_address());
  const std::span<std::uint8_t> data = data_of(transaction);
  const std::size_t wanted = transaction.is_read() ? string_bytes(address, data.size()) : data.size();
  const std::optional<Picos> valid = reach(address, wanted, transaction.is_read() ? "read" : "wrote", access);
  if (!valid) return;
  access.stall_until(*valid);
  if (transaction.is_write() && is_shared_window(address)) revoke_from_others(address, address + data.size());
  copy(address, data, transaction.is_write());
  if (wanted < data.size() && std::ranges::count(data.first(wanted), 0) == 0 && is_checked(Place::Flaw::outside))
    return access.refuse(describe_access(Place::Flaw::outside, address + wanted, "looked for the end of a string at"));
  if (in_scratchpad(address)) return use_scratchpad(address, transaction.is_write(), access);
  if (MemoryModel* memory = side_.buffer_memory_) {
    const MemoryModel::Transfer transfer =
        ask_memory(*memory, address, data.size(), transaction.is_write(), access.time());
    access.take((transaction.is_write() ? transfer.accepted : transfer.first_word) - access.time());
  }
  send_buffer_dirty_ |= in_send_buffer(address);
  last_access_ = access.time();
  transaction.set_dmi_allowed(true);
}

// By its own address, or as the message of the run that has kept it. Null for any other.
KeptBuffers::Kept* CpuPort::kept_behind(std::uint32_t address) const {
  const std::uint32_t kept = address < WEIR_SEND_BASE ? queue_.current()->kept_at : address;
  return KeptBuffers::covers(kept) ? side_.kept_.find(kept) : nullptr;
}

// Other CPUs read such a buffer unseen, so each write to it must come here.
bool CpuPort::is_shared_window(std::uint32_t address) const {
  return side_.buffer_memory_ == nullptr && !in_send_buffer(address) && !in_scratchpad(address) &&
         (team_size(queue_.current()->header) > 1 || kept_behind(address) != nullptr);
}

void CpuPort::revoke_from_others(std::uint32_t begin, std::uint32_t end) {
  if (KeptBuffers::Kept* kept = kept_behind(begin)) return side_.revoke_from_readers(*kept, this);
  for (const auto& other : side_.cpu_ports_) {
    const Invocation* run = other->queue_.current();
    if (other.get() != this && run != nullptr && run->team == queue_.current()->team) other->revoke(begin, end);
  }
}

// A write ends the wait of the CPUs that poll that word.
void CpuPort::use_scratchpad(std::uint32_t address, bool is_write, Access& access) {
  access.take(side_.scratchpad_.access());
  const Place place = locate(address & ~3U);
  const std::uint8_t* word = place.buffer != nullptr ? place.buffer->data() + place.offset : nullptr;
  if (!is_write) {
    polled_ = word;
    return;
  }
  for (const auto& other : side_.cpu_ports_) {
    if (other.get() != this && other->polled_ == word) other->wake();
  }
}

// Reaches the packets whose headers have arrived, one buffer at a time.
unsigned CpuPort::debug(Transaction& transaction) {
  const auto address = static_cast<std::uint32_t>(kBuffersBase + transaction.get_address());
  if (in_send_buffer(address) && send_buffer_ == nullptr) return 0;
  const Place place = locate(address);
  if (place.buffer == nullptr) return 0;
  const unsigned count = std::min(transaction.get_data_length(), place.buffer->filled() - place.offset);
  if (transaction.is_read() || transaction.is_write())
    copy(address, data_of(transaction).first(count), transaction.is_write());
  return count;
}

// Grants the lines that are valid by the end of the CPU's last access.
bool CpuPort::grant(Transaction& transaction, tlm::tlm_dmi& dmi) {
  const auto address = static_cast<std::uint32_t>(kBuffersBase + transaction.get_address());
  const Place place = locate(address);
  const std::uint32_t valid = place.buffer == nullptr ? 0 : place.buffer->valid_bytes(std::max(now(), last_access_));
  KeptBuffers::Kept* kept = place.buffer != nullptr ? kept_behind(address) : nullptr;
  const bool granted = place.offset < valid && !in_scratchpad(address) &&
                       (send_buffer_dirty_ || !in_send_buffer(address)) &&
                       (kept == nullptr || KeptBuffers::covers(address));
  dmi.set_start_address(transaction.get_address() - (granted ? place.offset : 0));
  dmi.set_end_address(dmi.get_start_address() + (granted ? valid - 1 : 0));
  if (!granted) return false;
  has_granted_ = true;
  if (kept != nullptr) kept->readers |= std::uint64_t{1} << index_;
  if (auto* core = transaction.get_extension<RamGrant>()) {
    core->timing = side_.buffer_memory_;
    core->is_revoked_on_change = true;
  }
  dmi.set_dmi_ptr(place.buffer->data());
  is_shared_window(address) ? dmi.allow_read() : dmi.allow_read_write();
  return true;
}

}  // namespace weir
