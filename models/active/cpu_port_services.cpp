// The registers of what a handler can ask of its node besides sending: ports, time, kept buffers, locks and its host.
#include <fmt/format.h>

#include "active/active_side.hpp"

namespace weir {

bool CpuPort::has_port(std::uint32_t port, Access& access) const {
  const std::size_t ports = side_.neighbours().size();
  if (port < ports || (port == WEIR_HOST_PORT && side_.has_host())) return true;
  access.refuse(port == WEIR_HOST_PORT
                    ? "named WEIR_HOST_PORT, which only a NIC has"
                    : fmt::format("named port {}, but only ports 0 to {} have links", port, ports - 1));
  return false;
}

void CpuPort::add_port_registers() {
  Registers& page = handler_registers;
  for (std::uint32_t index = 0; index < std::tuple_size_v<decltype(Invocation::operands)>; ++index) {
    on_write(page, WEIR_HANDLER_OPERANDS + 4 * index,
             [index](Invocation& run, std::uint32_t word, Access&) { run.operands[index] = word; });
  }
  const auto neighbour_at = [this](std::uint32_t port) {
    return port == WEIR_HOST_PORT ? Neighbour{side_.network().self, false} : side_.neighbours()[port];
  };
  on_read(page, WEIR_HANDLER_PORTS, [this](Invocation&) { return side_.neighbours().size(); });
  on_read(page, WEIR_HANDLER_NEIGHBOUR, [=, this](Invocation& run, Access& access) {
    return has_port(run.operands[0], access) ? neighbour_at(run.operands[0]).node : 0;
  });
  on_read(page, WEIR_HANDLER_INGRESS, [](Invocation& run) { return run.course.steering.ingress; });
  on_write(page, WEIR_HANDLER_EGRESS, [=, this](Invocation& run, std::uint32_t port, Access& access) {
    if (!has_port(port, access)) return;
    // A node that forwards nothing must be the destination, and then the routes lead there too.
    const Neighbour next = neighbour_at(port);
    if (!next.forwards) run.course.bound_for = (run.course.bound_for & 0xffff0000) | next.node;
    run.redirected = run.redirected.value_or(0) | (next.forwards ? 0 : 0xffff);
    run.course.steering.egress = next.forwards ? port : Steering::kNone;
  });
  on_read(page, WEIR_HANDLER_MARKS, [](Invocation& run) { return run.course.marks; });
  on_write(page, WEIR_HANDLER_MARKS, [](Invocation& run, std::uint32_t marks, Access&) {
    // The parts of a longer message are never datagrams.
    if (!run.course.is_part) run.course.marks = marks & (WEIR_DATAGRAM | WEIR_CONGESTED);
  });
  on_read(page, WEIR_HANDLER_OFFSET, [](Invocation& run) { return run.course.steering.offset; });
  on_read(page, WEIR_HANDLER_IS_LAST, [](Invocation& run) { return run.course.original.kind != WEIR_KIND_MESSAGE; });
}

void CpuPort::add_timer_registers() {
  Registers& page = handler_registers;
  on_read(page, WEIR_HANDLER_NOW, [](Invocation& run, Access& access) {
    const std::uint64_t nanoseconds = access.time() / 1ns;
    run.high_time = nanoseconds >> 32;
    return static_cast<std::uint32_t>(nanoseconds);
  });
  on_read(page, WEIR_HANDLER_NOW + 4, [](Invocation& run) { return run.high_time; });
  on_read(page, WEIR_HANDLER_TIMER_WAS_SET, [](Invocation& run) { return run.timer_was_set; });
  on_write(page, WEIR_HANDLER_TIMER, [this](Invocation& run, std::uint32_t word, Access& access) {
    HandlerTimers& timers = side_.timers();
    const HandlerTimers::Name name{static_cast<std::uint8_t>(word), run.operands[0]};
    const std::uint64_t nanoseconds = run.operands[1] | std::uint64_t{run.operands[2]} << 32;
    if (word >> 8 << 8 == WEIR_TIMER_CANCEL) return void(run.timer_was_set = timers.cancel(name));
    if (name.handler == WEIR_LOOKUP_HANDLER || name.handler >= WEIR_MAX_HANDLERS || side_.entry(name.handler) == 0)
      return access.refuse(fmt::format("started a timer for handler {}, which this node does not have", name.handler));
    if (nanoseconds > static_cast<std::uint64_t>(Simulation::kLongestRun / 1ns))
      return access.refuse(fmt::format("started a timer of {} ns, but a run lasts at most 30 days", nanoseconds));
    const bool repeats = (word & WEIR_TIMER_REPEAT) != 0;
    if (repeats && nanoseconds == 0) return access.refuse("started a repeating timer with a period of 0 ns");
    if (std::string problem = timers.lack_of_room(name); !problem.empty()) return access.refuse(std::move(problem));
    const Picos delay = 1ns * static_cast<std::int64_t>(nanoseconds);
    const Milestone started;
    if (run.strand) *started.history() = run.strand->history();
    run.timer_was_set = timers.start(name, delay, repeats ? delay : Picos{0}, started);
  });
}

// Refuses the access, and returns null, if the address is in none.
KeptBuffers::Kept* CpuPort::kept_at(std::uint32_t address, const char* verb, Access& access) {
  if (KeptBuffers::Kept* kept = side_.kept_.find(address)) return kept;
  access.refuse(KeptBuffers::covers(address)
                    ? fmt::format("use after release: {} a kept buffer that was already discarded or forwarded", verb)
                    : fmt::format("{} {:#x}, which did not come from weir_keep()", verb, address));
  return nullptr;
}

void CpuPort::add_kept_registers() {
  Registers& page = handler_registers;
  on_read(page, WEIR_HANDLER_KEEP, [this](Invocation& run) { return side_.keep(run); });
  on_read(page, WEIR_HANDLER_MOST_KEPT, [this](Invocation&) { return side_.most_kept(); });
  on_write(page, WEIR_HANDLER_DISCARD, [this](Invocation&, std::uint32_t address, Access& access) {
    if (KeptBuffers::Kept* kept = kept_at(address, "discarded", access)) side_.discard(*kept);
  });
  on_read(page, WEIR_HANDLER_KEPT_LENGTH, [this](Invocation& run, Access& access) {
    const KeptBuffers::Kept* kept = kept_at(run.operands[0], "asked for the length of", access);
    return kept != nullptr ? side_.buffers_[kept->buffer].filled() : 0;
  });
  on_write(page, WEIR_HANDLER_FORWARD_KEPT, [this](Invocation& run, std::uint32_t length, Access& access) {
    if (const KeptBuffers::Kept* kept = kept_at(run.send_from, "forwarded", access))
      forward(run, run.redirect(kept->course), length, WEIR_KIND_MESSAGE_END, access);
  });
}

void CpuPort::add_semaphore_registers() {
  on_write(handler_registers, WEIR_HANDLER_SEMAPHORE_WAIT, [this](Invocation& run, std::uint32_t name, Access& access) {
    if (!side_.semaphores_.take(name, run)) block(Invocation::State::waits_for_lock, access);
  });
  on_write(handler_registers, WEIR_HANDLER_SEMAPHORE_POST, [this](Invocation&, std::uint32_t name, Access&) {
    if (Invocation* waiter = side_.semaphores_.post(name)) side_.cpu_port(waiter->cpu).queue().make_ready(*waiter);
  });
}

bool CpuPort::may_reach_host(const Invocation& run, std::uint32_t length, bool is_write, Access& access) const {
  const std::string problem =
      !side_.has_host()      ? "used its host's memory, but only a NIC's handlers have a host"
      : length > side_.mtu() ? fmt::format("moved {} bytes at once, but the MTU is {}", length, side_.mtu())
                             : side_.host_memory_->problem_with({run.operands[0], run.operands[1]}, length, is_write);
  if (!problem.empty()) access.refuse(problem);
  return problem.empty();
}

void CpuPort::add_host_registers() {
  Registers& page = handler_registers;
  on_read(page, WEIR_HANDLER_HOST_BYTES,
          [this](Invocation& run) { return side_.has_host() ? side_.host_memory_->bytes_of(run.operands[0]) : 0; });
  on_write(page, WEIR_HANDLER_HOST_WRITE, [this](Invocation& run, std::uint32_t length, Access& access) {
    if (!may_reach_host(run, length, true, access)) return;
    if (run.send_from < kBuffersBase) return access.refuse("wrote to its host from outside the data buffers");
    const std::optional<Picos> complete = reach(run.send_from, length, "sent", access);
    if (!complete) return;
    if (run.strand) {
      run.strand->sends(run.send_from, length);
      if (Messenger* host = side_.port().messenger()) host->hear(run.strand->history());
    }
    std::vector<std::uint8_t> bytes(length);
    copy(run.send_from, bytes, false);
    const HostMemory::Move move = side_.host_memory_->write({run.operands[0], run.operands[1]}, bytes, *complete);
    access.stall_until(move.accepted);
    note_read(run.send_from, move.done);
  });
  on_write(page, WEIR_HANDLER_HOST_READ, [this](Invocation& run, std::uint32_t length, Access& access) {
    if (!may_reach_host(run, length, false, access)) return;
    DataBuffer& buffer = *locate(WEIR_SEND_BASE).buffer;
    const Picos free = buffer.valid_at(0);
    const HostMemory::Move move = side_.host_memory_->read({run.operands[0], run.operands[1]}, {buffer.data(), length});
    access.stall_until(move.accepted);
    note_read(WEIR_SEND_BASE, std::max(free, move.done));
    send_buffer_dirty_ = true;
    if (run.strand) run.strand->receives_in_send_buffer(length);
  });
}

}  // namespace weir
