#include "active/cpu_port.hpp"

#include <bit>
#include <fmt/format.h>

#include "active/active_side.hpp"
#include "base/model_error.hpp"

namespace weir {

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
  add_send_registers();
  add_port_registers();
  add_timer_registers();
  add_kept_registers();
  add_semaphore_registers();
  add_host_registers();
}

void CpuPort::note_use(const Registers& page) {
  if (meter_ && &page == &handler_registers) meter_->note_register_use();
}

void CpuPort::on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&)> read) {
  on_read(page, offset, [read = std::move(read)](Invocation& run, Access&) { return read(run); });
}

void CpuPort::on_read(Registers& page, std::uint32_t offset, std::function<std::uint32_t(Invocation&, Access&)> read) {
  page.on_read(offset, [this, &page, read = std::move(read)](Access& access) {
    note_use(page);
    if (queue_.current() != nullptr) return read(*queue_.current(), access);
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
  for (std::uint32_t word = 0; word < sizeof(weir_runs) / 4; ++word) {
    on_read(page, WEIR_DISPATCH_SIBLINGS + 4 * word, [this, word](Invocation& run) {
      return std::bit_cast<std::array<std::uint32_t, sizeof(weir_runs) / 4>>(side_.siblings_of(run))[word];
    });
  }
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
  page.on_read(WEIR_HANDLER_AGAIN, [this](Access& access) { return run_again(access); });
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
  for (std::uint32_t offset = 0; offset < sizeof(Header); offset += 4) {
    on_read(page, WEIR_HANDLER_INVOKED_BY + offset, [offset](Invocation& run) {
      return std::bit_cast<std::array<std::uint32_t, sizeof(Header) / 4>>(run.header)[offset / 4];
    });
  }
}

void CpuPort::revoke(std::uint32_t begin, std::uint32_t end) {
  if (!has_granted_) return;
  has_granted_ = begin != kBuffersBase || end != WEIR_STREAM_END;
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
  run.course.lineage.last_seen = cause;
}

void CpuPort::trace_turn(Invocation* run) const {
  if (Tracer::active == nullptr) return;
  Tracer::active->state(handler_track(), run != nullptr ? side_.name_of(run->header) : "", now());
  if (run != nullptr) trace_arrival(*run, run->course.lineage.last_seen);
}

std::uint32_t CpuPort::run_next() {
  revoke(kBuffersBase, WEIR_STREAM_END);
  send_buffer_dirty_ = false;
  Invocation* next = queue_.next();
  trace_turn(next);
  if (meter_) meter_->switch_to(next);
  if (next == nullptr) return WEIR_NEXT_NONE;
  if (next->strand) next->strand->takes_cpu();
  if (std::exchange(next->has_run, true)) {
    ++switches_;
    return next->context;
  }
  next->context = last_ ? std::exchange(last_, {})->context : side_.take_context();
  if (meter_ && next->figures != nullptr) {
    next->figures->started(*next);
    core_->starts(*next);
  }
  return next->context | WEIR_NEXT_FRESH;
}

std::uint32_t CpuPort::run_again(Access& access) {
  queue_.await_next();
  if (Invocation* run = queue_.current()) finish(*run, access);
  if (queue_.current() != nullptr) return WEIR_NEXT_NONE;  // It was blamed for something.
  const Invocation* next = queue_.first_ready();
  if (next == nullptr) {
    access.block_idly();
    return WEIR_NEXT_NONE;
  }
  if (next->has_run || !last_ || next->header.handler != last_->handler || next->entry != last_->entry)
    return WEIR_NEXT_NONE;
  run_next();
  return next->header.length;
}

void CpuPort::finish(Invocation& run, Access& access) {
  if (meter_ && run.figures != nullptr) {
    meter_->switch_to(nullptr);
    const std::string flaw = flaw_at_return(run);
    if (!flaw.empty()) return blame(run.entry, flaw, access);
    run.figures->returned(run, access.time());
  }
  if (run.strand) run.strand->returns();
  revoke(kBuffersBase, WEIR_STREAM_END);
  stop_waiting(run);
  send_gathered(run);
  if (last_) side_.free_contexts_.insert(last_->context);
  last_ = {run.context, run.header.handler, run.entry};
  queue_.finish_current();
  trace_turn(nullptr);
  side_.finish(run);
}

void CpuPort::block(Invocation::State reason, Access& access) {
  if (meter_) meter_->pause();
  if (Strand* strand = queue_.current()->strand.get(); strand != nullptr && reason != Invocation::State::waits_for_data)
    strand->yields();
  stop_waiting(*queue_.current());
  queue_.block_current(reason);
  access.block();
}

}  // namespace weir
