#include "active/cpu_port.hpp"

#include <fmt/format.h>

#include "active/active_side.hpp"
#include "base/model_error.hpp"

namespace weir {
namespace {

std::uint8_t* word_of(Header& header, std::uint32_t offset) {
  return reinterpret_cast<std::uint8_t*>(&header) + offset;
}

}  // namespace

CpuPort::CpuPort(const sc_module_name& name, const Config& config, ActiveSide& side, std::uint32_t index, Picos slice)
    : Device(name, config),
      buffers("buffers", [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); }),
      side_(side),
      index_(index),
      queue_(*this, slice,
             [this] {
               if (meter_) meter_->resume();
               wake();
             }),
      slice_(slice) {
  buffers.on_dmi([this](Transaction& transaction, tlm::tlm_dmi& dmi) { return grant(transaction, dmi); });
  buffers.on_debug([this](Transaction& transaction) { return debug(transaction); });
  add_kernel_registers();
  add_handler_registers();
}

void CpuPort::note_use(const Registers& page) {
  if (meter_ && &page == &handler_registers) meter_->note_register_use();
}

void CpuPort::on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&)> read) {
  page.on_read(offset, [this, &page, read = std::move(read)](Access& access) {
    note_use(page);
    if (queue_.current() != nullptr) return read(*queue_.current());
    access.refuse(kNoHandler);
    return 0U;
  });
}

void CpuPort::on_write(Registers& page, std::uint32_t offset,
                       std::function<void(Invocation&, std::uint32_t, Access&)> write) {
  page.on_write(offset, [this, &page, write = std::move(write)](std::uint32_t value, Access& access) {
    note_use(page);
    if (queue_.current() == nullptr) return access.refuse(kNoHandler);
    write(*queue_.current(), value, access);
  });
}

void CpuPort::retire(const Invocation& run) { tied_to_retired_ += time_tied(run); }

// Short work that any CPU could have had says nothing of this one's headroom.
Picos CpuPort::time_tied(const Invocation& run) const {
  const Picos life = std::max(now() - run.arrived, Picos{0});
  return run.header.cpu != WEIR_ANY_CPU || run.team->window != 0 || life > slice_ ? life : Picos{0};
}

std::uint64_t CpuPort::all_time_tied() const {
  Picos time = tied_to_retired_;
  if (resident == 0) return time.count();
  for (const Invocation* run : side_.invocations()) {
    if (run->cpu == index_) time += time_tied(*run);
  }
  return time.count();
}

void CpuPort::add_kernel_registers() {
  Registers& page = kernel_registers;
  page.on_read(WEIR_DISPATCH_NEXT, [this](Access&) { return run_next(); });
  on_read(page, WEIR_DISPATCH_LENGTH, [](Invocation& run) { return run.header.length; });
  on_read(page, WEIR_DISPATCH_ENTRY, [](Invocation& run) { return run.entry; });
  on_read(page, WEIR_DISPATCH_HANDLER, [](Invocation& run) { return run.header.handler; });
  page.on_read(WEIR_DISPATCH_SEND_DIRTY, [this](Access&) { return send_buffer_dirty_ ? 1U : 0U; });
  on_write(page, WEIR_DISPATCH_FINISH, [this](Invocation& run, std::uint32_t, Access& access) { finish(run, access); });
  on_write(page, WEIR_DISPATCH_ACCESS_FAULT, [this](Invocation& run, std::uint32_t stack_pointer, Access& access) {
    check_trap(run, stack_pointer, access);
  });
  page.hold(WEIR_DISPATCH_TABLE_ID, table_id_);
  page.on_write(WEIR_DISPATCH_TABLE_PC, [this](std::uint32_t pc, Access& access) {
    if (table_id_ >= WEIR_MAX_HANDLERS) return access.refuse(fmt::format("the jump table has no entry {}", table_id_));
    ask(side_.dispatch(), &DispatchUnit::set_entry, table_id_, pc);
  });
  page.on_write(WEIR_DISPATCH_STARTUP, [this](std::uint32_t pc, Access& access) {
    constexpr std::size_t kMostStartups = 65'536;
    if (side_.enabled_) return access.refuse("start-up functions must be named before dispatch is enabled");
    if (table_id_ - WEIR_STARTUP_HANDLER >= WEIR_MAX_IMAGES)
      return access.refuse(fmt::format("handler {} is not for start-up functions", table_id_));
    if (side_.startups_.size() == kMostStartups)
      return access.refuse(fmt::format("a node can have at most {} start-up functions", kMostStartups));
    side_.startups_.push_back({static_cast<std::uint8_t>(table_id_), pc});
  });
  page.on_write(WEIR_DISPATCH_RESUME, [this](std::uint32_t, Access&) { queue_.restart_slice(); });
  page.on_write(WEIR_DISPATCH_ENABLE, [this](std::uint32_t, Access&) { side_.enable(); });
}

void CpuPort::add_handler_registers() {
  Registers& page = handler_registers;
  // These need no invocation, so the kernel can read them as it starts.
  const auto add_constant = [&](std::uint32_t offset, auto value) {
    page.on_read(offset, [this, value](Access&) -> std::uint32_t {
      note_use(handler_registers);
      return value();
    });
  };
  add_constant(WEIR_HANDLER_MTU, [this] { return side_.mtu(); });
  add_constant(WEIR_HANDLER_WINDOW, [this] {
    const Invocation* run = queue_.current();
    return run != nullptr && run->team->window != 0 ? run->team->window : side_.window();
  });
  add_constant(WEIR_HANDLER_NODE, [this] { return side_.network().self; });
  add_constant(WEIR_HANDLER_CPU, [this] { return index_; });
  add_constant(WEIR_HANDLER_CPUS, [this] { return side_.cpu_count(); });
  add_constant(WEIR_HANDLER_SCRATCHPAD_BYTES, [this] { return side_.scratchpad_.size(); });
  add_constant(WEIR_HANDLER_MOST_INVOCATIONS, [this] { return side_.most_invocations_; });
  on_read(page, WEIR_HANDLER_RANK, [](Invocation& run) { return run.rank; });
  on_read(page, WEIR_HANDLER_TEAM_SIZE, [](Invocation& run) { return team_size(run.header); });
  for (const std::uint32_t offset : {0, 4}) {
    on_read(page, WEIR_HANDLER_STREAM_NAME + offset,
            [offset](Invocation& run) { return static_cast<std::uint32_t>(run.team->stream_name >> 8 * offset); });
  }
  on_write(page, WEIR_HANDLER_AWAIT, [this](Invocation& run, std::uint32_t end, Access& access) {
    end = std::min(end, run.stream_length());
    if (end == 0 || side_.streams_.filled(run) >= end) return;
    run.awaited_offset = end - 1;
    block(Invocation::State::waits_for_data, access);
  });
  on_write(page, WEIR_HANDLER_RELEASE, [this](Invocation& run, std::uint32_t end, Access& access) {
    if (end < WEIR_STREAM_BASE || end > WEIR_STREAM_END) {
      return access.refuse(fmt::format("released up to {:#x}, which is not in a stream", end));
    }
    const std::uint32_t released = run.released_blocks;
    side_.release(run, end - WEIR_STREAM_BASE);
    if (meter_ && run.released_blocks != released) meter_->note_progress();
  });
  on_read(page, WEIR_HANDLER_BOUND_FOR, [](Invocation& run) { return run.bound_for; });
  on_write(page, WEIR_HANDLER_BOUND_FOR, [](Invocation& run, std::uint32_t word, Access&) { run.bound_for = word; });
  on_write(page, WEIR_HANDLER_FORWARD, [this](Invocation& run, std::uint32_t word, Access& access) {
    run.send_header = {};
    run.send_header.destination = static_cast<NodeId>(run.bound_for);
    run.send_header.tag = run.bound_for >> 16;
    std::memcpy(word_of(run.send_header, offsetof(Header, length)), &word, sizeof word);
    send(run, access);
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

void CpuPort::watch(CoreView& core) {
  core_ = &core;
  meter_.emplace(*this, side_.checks(), core,
                 [this](std::string what) { simulation().fault({&core_->core(), std::move(what), core_->pc()}); });
}

void CpuPort::settle() {
  if (meter_) meter_->settle();
}

void CpuPort::trace_arrival(Invocation& run, TraceMark cause) const {
  if (&run == queue_.current()) Tracer::active->mark(handler_track(), now(), std::exchange(cause, {}));
  run.lineage.last_seen = cause;
}

void CpuPort::trace_turn(Invocation* run) const {
  if (Tracer::active == nullptr) return;
  Tracer::active->state(handler_track(), run != nullptr ? side_.name_of(run->header) : "", now());
  if (run != nullptr) trace_arrival(*run, run->lineage.last_seen);
}

std::uint32_t CpuPort::run_next() {
  revoke(kBuffersBase, WEIR_STREAM_END);
  send_buffer_dirty_ = false;
  Invocation* next = queue_.next();
  trace_turn(next);
  if (meter_) meter_->switch_to(next);
  if (next == nullptr) return WEIR_NEXT_NONE;
  if (std::exchange(next->has_run, true)) {
    ++switches_;
    return next->number;
  }
  if (meter_ && next->figures != nullptr) {
    next->figures->started(*next);
    core_->starts(*next);
  }
  return next->number | WEIR_NEXT_FRESH;
}

void CpuPort::finish(Invocation& run, Access& access) {
  if (meter_ && run.figures != nullptr) {
    meter_->switch_to(nullptr);
    const std::string flaw = flaw_at_return(run);
    if (!flaw.empty()) return blame(run.entry, flaw, access);
    run.figures->returned(run, access.time());
  }
  revoke(kBuffersBase, WEIR_STREAM_END);
  stop_waiting(run);
  queue_.finish_current();
  trace_turn(nullptr);
  side_.finish(run);
}

void CpuPort::block(Invocation::State reason, Access& access) {
  if (meter_) meter_->pause();
  stop_waiting(*queue_.current());
  queue_.block_current(reason);
  access.block();
}

void CpuPort::wait_to_send(std::list<Invocation*>& line, Access& access) {
  block(Invocation::State::waits_to_send, access);
  line.push_back(queue_.current());
}

// A CPU may try again without having been woken, and a kernel may end a run that waits.
void CpuPort::stop_waiting(Invocation& sender) {
  if (sender.state != Invocation::State::waits_to_send) return;
  for (std::list<Invocation*>& line : waiting_for_room_) line.remove(&sender);
  waiting_for_credit_.remove(&sender);
  sender.state = Invocation::State::ready;
}

void CpuPort::wake_senders() {
  for (const Lane lane : {plain_lane, invoke_lane, stream_lane}) {
    std::list<Invocation*>& line = waiting_for_room_[lane];
    if (line.empty() || !side_.send_unit().has_room(lane)) continue;
    queue_.make_ready(*line.front());
    line.pop_front();
  }
}

void CpuPort::wake_feeders(const Header& credit) {
  waiting_for_credit_.remove_if([&](Invocation* run) {
    const bool feeds =
        run->send_header.destination == credit.source && stream_name(run->send_header) == stream_name(credit);
    if (feeds) queue_.make_ready(*run);
    return feeds;
  });
}

// If not, it answers the access.
bool CpuPort::may_feed(const Header& header, Access& access) {
  if (const std::uint32_t next = side_.feeds_.next_address(header); header.address != next) {
    access.refuse(fmt::format("fed a stream at offset {}, but it goes on at {}; feed it in order",
                              header.address - WEIR_STREAM_BASE, next - WEIR_STREAM_BASE));
    return false;
  }
  if (side_.feeds_.spend(header)) return true;
  wait_to_send(waiting_for_credit_, access);
  wake_senders();
  return false;
}

void CpuPort::send(Invocation& sender, Access& access) {
  stop_waiting(sender);
  Header header = sender.send_header;
  const Lane lane = lane_of(header.kind);
  if (header.kind != WEIR_KIND_PACKET && (header.kind < WEIR_KIND_MESSAGE || header.kind > WEIR_KIND_STREAM)) {
    return access.refuse(fmt::format("a handler cannot send {}", describe_kind(header.kind)));
  }
  if (!side_.network().exists(header.destination)) {
    return access.refuse(fmt::format("sent to node {}, which does not exist", header.destination));
  }
  if (header.length > side_.mtu()) {
    return access.refuse(fmt::format("sent {} bytes in one packet, but the MTU is {}", header.length, side_.mtu()));
  }
  if (header.length != 0 && sender.send_from < kBuffersBase) return access.refuse("sent from outside the data buffers");
  const std::optional<Picos> complete = reach(sender.send_from, header.length, "sent", access);
  if (!complete) return;
  if (!side_.send_unit().has_room(lane)) return wait_to_send(waiting_for_room_[lane], access);

  header.source = side_.network().self;
  if (header.kind == WEIR_KIND_STREAM && !may_feed(header, access)) return;
  sender.forwarded |=
      (header.kind == WEIR_KIND_PACKET ? header.address : header.destination) == static_cast<NodeId>(sender.bound_for);
  if (header.kind == WEIR_KIND_MESSAGE || header.kind == WEIR_KIND_MESSAGE_END) {
    // Receivers tell concurrent messages from this node apart by these.
    const bool is_alone = team_size(sender.header) == 1;
    const std::uint32_t name = is_alone ? sender.number : sender.team->serial;
    header.serial = static_cast<std::uint8_t>(name);
    header.handler = static_cast<std::uint8_t>(name >> 8);
    header.cpu = static_cast<std::uint8_t>(is_alone ? index_ : sender.header.cpu);
  }
  Packet packet{header, std::vector<std::uint8_t>(header.length)};
  packet.lineage = sender.lineage;
  if (Tracer* tracer = Tracer::active) packet.lineage.last_seen = tracer->mark(handler_track(), now());
  copy(sender.send_from, packet.payload, false);
  const Picos read = side_.send_unit().send(std::move(packet), *complete);
  wake_senders();  // the packet may have left at once
  if (header.length == 0 || !in_send_buffer(sender.send_from) || send_buffer_ == nullptr) return;
  send_buffer_->make_valid_at(read);
  send_buffer_dirty_ = false;
  revoke(WEIR_SEND_BASE, WEIR_SEND_BASE + side_.mtu());
}

}  // namespace weir
