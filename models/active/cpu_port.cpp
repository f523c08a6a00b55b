#include "active/cpu_port.hpp"

#include <fmt/format.h>

#include "active/active_side.hpp"

namespace weir {
namespace {

constexpr const char* kNoHandler = "no handler is running on this CPU";

std::uint8_t* word_of(Header& header, std::uint32_t offset) {
  return reinterpret_cast<std::uint8_t*>(&header) + offset;
}

bool in_send_buffer(std::uint32_t address) { return address >= WEIR_SEND_BASE && address < WEIR_STREAM_BASE; }

}  // namespace

CpuPort::CpuPort(const sc_module_name& name, const Config& config, ActiveSide& side, std::uint32_t index, Picos slice)
    : Device(name, config),
      buffers("buffers", [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); }),
      side_(side),
      index_(index),
      queue_(*this, slice, [this] { wake(); }) {
  buffers.on_dmi([this](Transaction& transaction, tlm::tlm_dmi& dmi) { return grant(transaction, dmi); });
  buffers.on_debug([this](Transaction& transaction) { return debug(transaction); });
  add_kernel_registers();
  add_handler_registers();
}

void CpuPort::on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&)> read) {
  page.on_read(offset, [this, read = std::move(read)](Access& access) {
    if (queue_.current() != nullptr) return read(*queue_.current());
    access.refuse(kNoHandler);
    return 0U;
  });
}

void CpuPort::on_write(Registers& page, std::uint32_t offset,
                       std::function<void(Invocation&, std::uint32_t, Access&)> write) {
  page.on_write(offset, [this, write = std::move(write)](std::uint32_t value, Access& access) {
    if (queue_.current() == nullptr) return access.refuse(kNoHandler);
    write(*queue_.current(), value, access);
  });
}

void CpuPort::add_kernel_registers() {
  Registers& page = kernel_registers;
  page.on_read(WEIR_DISPATCH_NEXT, [this](Access&) {
    revoke(kBuffersBase, WEIR_STREAM_END);
    send_buffer_dirty_ = false;
    Invocation* next = queue_.next();
    if (next == nullptr) return WEIR_NEXT_NONE;
    if (!std::exchange(next->has_run, true)) return next->number | WEIR_NEXT_FRESH;
    ++switches_;
    return next->number;
  });
  on_read(page, WEIR_DISPATCH_ENTRY, [this](Invocation& run) { return side_.dispatch().entry(run.header.handler); });
  on_read(page, WEIR_DISPATCH_HANDLER, [](Invocation& run) { return run.header.handler; });
  page.on_read(WEIR_DISPATCH_SEND_DIRTY, [this](Access&) { return send_buffer_dirty_ ? 1U : 0U; });
  on_write(page, WEIR_DISPATCH_FINISH, [this](Invocation& run, std::uint32_t, Access&) {
    revoke(kBuffersBase, WEIR_STREAM_END);
    queue_.finish_current();
    side_.finish(run);
  });
  page.hold(WEIR_DISPATCH_TABLE_ID, table_id_);
  page.on_write(WEIR_DISPATCH_TABLE_PC, [this](std::uint32_t pc, Access& access) {
    if (table_id_ >= WEIR_MAX_HANDLERS) return access.refuse(fmt::format("the jump table has no entry {}", table_id_));
    side_.dispatch().set_entry(table_id_, pc);
  });
  page.on_write(WEIR_DISPATCH_RESUME, [this](std::uint32_t, Access&) { queue_.restart_slice(); });
  page.on_write(WEIR_DISPATCH_ENABLE, [this](std::uint32_t, Access&) { side_.enable(); });
}

void CpuPort::add_handler_registers() {
  Registers& page = handler_registers;
  page.on_read(WEIR_HANDLER_MTU, [this](Access&) { return side_.mtu(); });
  page.on_read(WEIR_HANDLER_WINDOW, [this](Access&) { return side_.window(); });
  page.on_read(WEIR_HANDLER_NODE, [this](Access&) { return side_.network().self; });
  page.on_read(WEIR_HANDLER_CPU, [this](Access&) { return index_; });
  page.on_read(WEIR_HANDLER_CPUS, [this](Access&) { return side_.cpu_count(); });
  on_write(page, WEIR_HANDLER_RELEASE, [this](Invocation& run, std::uint32_t end, Access& access) {
    if (end < WEIR_STREAM_BASE || end > WEIR_STREAM_END) {
      return access.refuse(fmt::format("released up to {:#x}, which is not in a stream", end));
    }
    side_.release(run, end - WEIR_STREAM_BASE);
  });
  on_write(page, WEIR_HANDLER_SEND_FROM,
           [](Invocation& run, std::uint32_t address, Access&) { run.send_from = address; });
  for (std::uint32_t offset = 0; offset < sizeof(Header); offset += 4) {
    on_read(page, WEIR_HANDLER_INVOKED_BY + offset, [offset](Invocation& run) {
      std::uint32_t word = 0;
      std::memcpy(&word, word_of(run.header, offset), sizeof word);
      return word;
    });
    on_write(page, WEIR_HANDLER_SEND_HEADER + offset,
             [this, offset](Invocation& run, std::uint32_t word, Access& access) {
               std::memcpy(word_of(run.send_header, offset), &word, sizeof word);
               if (offset == offsetof(Header, length)) send(run, access);
             });
  }
}

void CpuPort::revoke(std::uint32_t begin, std::uint32_t end) {
  buffers->invalidate_direct_mem_ptr(begin - kBuffersBase, end - kBuffersBase - 1);
}

CpuPort::Place CpuPort::locate(std::uint32_t address) {
  const Invocation* run = queue_.current();
  if (run == nullptr) return {.refusal = kNoHandler};
  const auto outside = [&](const char* what, std::uint32_t base, std::uint32_t size) {
    return Place{.refusal = fmt::format("offset {} is outside {} of {} bytes", address - base, what, size)};
  };
  if (in_send_buffer(address)) {
    if (address - WEIR_SEND_BASE >= side_.mtu()) return outside("a send buffer", WEIR_SEND_BASE, side_.mtu());
    if (send_buffer_ == nullptr) send_buffer_ = &side_.take_send_buffer();
    return {send_buffer_, address - WEIR_SEND_BASE};
  }
  if (address < WEIR_SEND_BASE) {
    if (address - WEIR_ARGS_BASE >= run->header.length) return outside("a message", WEIR_ARGS_BASE, run->header.length);
    return {side_.translate(*run, run->args_slots(), 0), address - WEIR_ARGS_BASE};
  }
  const std::uint32_t offset = address - WEIR_STREAM_BASE;
  if (offset >= run->stream_length()) return outside("a stream", WEIR_STREAM_BASE, run->stream_length());
  if (offset / side_.mtu() < run->released_blocks) {
    return {.refusal = fmt::format("offset {} of the stream is in a buffer that was released", offset)};
  }
  DataBuffer* buffer = side_.translate(*run, run->stream_slots(), offset / side_.mtu());
  const std::uint32_t within = offset % side_.mtu();
  return buffer != nullptr && within < buffer->filled() ? Place{buffer, within} : Place{};
}

// Returns when the last of the bytes is valid. If some are not in a buffer, it answers the access instead.
std::optional<Picos> CpuPort::reach(std::uint32_t address, std::uint32_t length, Access& access) {
  Picos valid{0};
  for (const std::uint64_t end = std::uint64_t{address} + length; address < end;) {
    const Place place = locate(address);
    if (!place.refusal.empty()) {
      access.refuse(place.refusal);
      return std::nullopt;
    }
    if (place.buffer == nullptr) {
      queue_.current()->awaited_offset = address - WEIR_STREAM_BASE;
      queue_.block_current(Invocation::State::waits_for_data);
      access.block();
      return std::nullopt;
    }
    const auto count =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(end - address, place.buffer->filled() - place.offset));
    valid = std::max(valid, place.buffer->valid_at(place.offset + count - 1));
    address += count;
  }
  return valid;
}

void CpuPort::copy(std::uint32_t address, std::span<std::uint8_t> data, bool into_buffers) {
  while (!data.empty()) {
    const Place place = locate(address);
    const std::size_t count = std::min<std::size_t>(data.size(), place.buffer->filled() - place.offset);
    std::uint8_t* held = place.buffer->data() + place.offset;
    std::memcpy(into_buffers ? held : data.data(), into_buffers ? data.data() : held, count);
    address += count;
    data = data.subspan(count);
  }
}

void CpuPort::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  Access access(transaction, delay);
  const auto address = static_cast<std::uint32_t>(kBuffersBase + transaction.get_address());
  std::span<std::uint8_t> data = data_of(transaction);
  if (transaction.is_read() && !data.empty() && address % data.size() == 0) {
    // String functions load whole aligned words, of which the last may reach past the end. That part reads as zero.
    for (; data.size() > 1 && !locate(address + data.size() - 1).refusal.empty(); data = data.first(data.size() - 1))
      data.back() = 0;
  }
  const std::optional<Picos> valid = reach(address, data.size(), access);
  if (!valid) return;
  access.stall_until(*valid);
  copy(address, data, transaction.is_write());
  send_buffer_dirty_ |= in_send_buffer(address);
  last_access_ = access.time();
  transaction.set_dmi_allowed(true);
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
  const bool granted = place.offset < valid && (send_buffer_dirty_ || !in_send_buffer(address));
  dmi.set_start_address(transaction.get_address() - (granted ? place.offset : 0));
  dmi.set_end_address(dmi.get_start_address() + (granted ? valid - 1 : 0));
  if (!granted) return false;
  dmi.set_dmi_ptr(place.buffer->data());
  dmi.allow_read_write();
  return true;
}

void CpuPort::send(Invocation& sender, Access& access) {
  Header header = sender.send_header;
  const Lane lane = lane_of(header.kind);
  if (header.kind < WEIR_KIND_MESSAGE || header.kind > WEIR_KIND_INVOKE) {
    return access.refuse(fmt::format("a handler cannot send {}", describe_kind(header.kind)));
  }
  if (!side_.network().exists(header.destination)) {
    return access.refuse(fmt::format("sent to node {}, which does not exist", header.destination));
  }
  if (header.length > side_.mtu()) {
    return access.refuse(fmt::format("sent {} bytes in one packet, but the MTU is {}", header.length, side_.mtu()));
  }
  if (header.length != 0 && sender.send_from < kBuffersBase) return access.refuse("sent from outside the data buffers");
  const std::optional<Picos> complete = reach(sender.send_from, header.length, access);
  if (!complete) return;
  if (!side_.send_unit().has_room(lane)) {
    queue_.block_current(Invocation::State::waits_to_send);
    return access.block();
  }

  header.source = side_.network().self;
  if (header.kind == WEIR_KIND_MESSAGE || header.kind == WEIR_KIND_MESSAGE_END) {
    // Receivers tell concurrent messages from this node apart by these.
    header.serial = static_cast<std::uint8_t>(sender.number);
    header.handler = static_cast<std::uint8_t>(sender.number >> 8);
    header.cpu = static_cast<std::uint8_t>(index_);
  }
  Packet packet{header, std::vector<std::uint8_t>(header.length)};
  copy(sender.send_from, packet.payload, false);
  const Picos read = side_.send_unit().send(std::move(packet), *complete);
  if (header.length == 0 || !in_send_buffer(sender.send_from)) return;
  send_buffer_->make_valid_at(read);
  send_buffer_dirty_ = false;
  revoke(WEIR_SEND_BASE, WEIR_SEND_BASE + side_.mtu());
}

}  // namespace weir
