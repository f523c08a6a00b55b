#include "cpu/cpu.hpp"

#include "base/tracer.hpp"

namespace weir {
namespace {

using iss::Activity;
using iss::Stop;

// However quiet the system, a core yields this often, so that an interrupted run ends soon.
constexpr Cycles kLongestTurn = 1 << 20;
// How long wrs.sto waits.
constexpr Cycles kShortWait = 128;

// An idle core leaves a gap on the timeline.
void trace_activity(const Cpu& cpu, Activity activity) {
  if (Tracer::active == nullptr) return;
  const char* name = activity == Activity::busy      ? "runs"
                     : activity == Activity::polling ? "polls"
                                                     : "waits for a buffer";
  Tracer::active->state(cpu, activity == Activity::idle ? "" : name, cpu.local_time());
}

}  // namespace

Cpu::Cpu(const sc_module_name& name, const Config& config, std::uint64_t hart_id)
    : Device(name, config), hart_(hart_options(hart_id), *pipeline_, hierarchy_, *this) {
  timeline().add(*this);
  hierarchy_.seed(*simulation().options().seed);
  socket.on_invalidate([this](std::uint64_t first, std::uint64_t last) { hart_.revoke({first, last}); });
}

iss::Hart::Options Cpu::hart_options(std::uint64_t hart_id) const {
  const SimulationOptions& options = simulation().options();
  const bool translates = *options.engine != "interpreter";
  const iss::WarmUp warm_up = *options.engine == "eager_translator" ? iss::WarmUp{.cold_runs = 0} : iss::WarmUp{};
  try {
    return {iss::Isa(*isa_, *has_supervisor_),
            hart_id,
            translates ? iss::EngineKind::translator : iss::EngineKind::interpreter,
            options.is_reference(),
            *options.instruction_limit != 0 ? *options.instruction_limit : UINT64_MAX,
            warm_up};
  } catch (const std::invalid_argument& error) {
    isa_.reject(error.what());
  }
}

void Cpu::start(std::uint64_t pc) {
  hart_.state.pc = isa().wrap(pc) & ~iss::Address{1};
  phase_ = Phase::running;
  turn_.at(now());
}

// The hart may be running, so it is reset in its next turn.
void Cpu::restart(std::uint64_t pc) {
  fall_back();
  restart_at_ = isa().wrap(pc) & ~iss::Address{1};
  turn_.at(now());
}

// ---- Time

void Cpu::take_turn() {
  if (!std::exchange(has_had_turn_, true) && phase_ == Phase::running) trace_activity(*this, Activity::busy);
  if (is_on_thread_) return turn_.cancel();
  if (!needs_thread_) return set_turn(run());
  if (!simulation().outside().admits()) return;
  turn_.cancel();
  is_on_thread_ = true;
  simulation().scheduler().run_on_thread([this] {
    const Picos next = run();
    is_on_thread_ = false;
    set_turn(restart_at_ ? now() : next);
  });
}

// Returns the time of its next turn.
Picos Cpu::run() {
  needs_thread_ = false;
  spins_on_.reset();
  if (restart_at_) {
    hart_.reset(*std::exchange(restart_at_, std::nullopt));
    spend_until(now(), Activity::idle);
    phase_ = Phase::running;
    trace_activity(*this, Activity::busy);
  }
  if (phase_ == Phase::off) return kNever;
  if (phase_ == Phase::asleep) {
    if (const Picos end = end_of_sleep(); end > now()) return end;
    wake_up();
  }
  if (hart_.is_parked()) fall_back();
  // A thread is only for the access that asked for it.
  turn_ends_ = hart_.cycles() + (is_on_thread_ ? 1 : kLongestTurn);
  const Stop stop = hart_.run(clock_.cycles_in(now()));
  return stop == Stop::early ? local_time() : act_on(stop);
}

Picos Cpu::act_on(Stop stop) {
  if (stop == Stop::spins)
    return clock_.time_of(std::min(hart_.parked_until(), clock_.cycles_covering(Simulation::kLongestRun)));
  timeline().keep_busy_until(local_time());
  if (stop == Stop::unhandled_trap) {
    report_trap(hart_.last_trap());
  } else if (stop == Stop::limit) {
    simulation().end(Status::limit, "the limit on instructions was reached", {{this, "was running", pc()}});
  } else if (stop != Stop::halted) {
    fall_asleep(stop);
    return end_of_sleep();
  }
  return kNever;
}

// The first cycle in which a step of this core would not come before that key.
Cycles Cpu::first_cycle_from(Key key) const {
  return clock_.cycles_covering(key.time + Picos{turn_.key_at(key.time) < key ? 1 : 0});
}

Cycles Cpu::due() {
  if (is_on_thread_) return turn_ends_;
  Key rival = timeline().next_rival();
  if (quantum_ != 0ns) rival.time = std::min(rival.time + quantum_, simulation().time_limit());
  const Key next = sooner_of(rival, timeline().next_event());
  if (std::exchange(due_key_, next) != next) due_cycle_ = first_cycle_from(next);
  return std::min(due_cycle_, turn_ends_);
}

void Cpu::arrive(Cycles cycle) {
  const Key key = turn_.key_at(clock_.time_of(cycle));
  if (quantum_ == 0ns || key < timeline().next_rival()) timeline().advance_to(key);
}

void Cpu::fall_back() {
  if (!hart_.is_ahead()) return;
  hart_.rewind(first_cycle_from(timeline().present()));
  turn_.at(local_time());
}

Runner::Prospect Cpu::prospect(bool is_thorough, std::vector<Touch>& touches) {
  spins_on_.reset();
  if (!turn_.pending()) return Prospect::rests;
  if (phase_ != Phase::running || restart_at_) return Prospect::works;
  spins_on_ = hart_.foresee_spin(is_thorough, touches);
  return spins_on_ ? Prospect::spins : Prospect::works;
}

void Cpu::spend_until(Picos time, Activity activity) {
  const Cycles until = clock_.cycles_covering(time);
  if (until > hart_.cycles()) hart_.state.meter.spend(activity, until - hart_.cycles());
}

// ---- Sleep

void Cpu::fall_asleep(Stop stop) {
  waiting_for_ = stop;
  const bool is_idle = stop == Stop::wait_for_interrupt || (stop == Stop::blocked && port_.is_blocked_idly());
  sleeps_as_ = is_idle ? Activity::idle : stop == Stop::blocked ? Activity::buffer_stall : Activity::polling;
  phase_ = Phase::asleep;
  trace_activity(*this, sleeps_as_);
  wakes_at_latest_ = stop == Stop::wait_briefly ? clock_.time_of(hart_.cycles() + kShortWait) : kNever;
}

// As far as it is known.
Picos Cpu::end_of_sleep() const {
  if (may_resume()) return local_time();
  // A write that is under way already ends the wait when it is complete.
  const Picos end = hart_.can_resume(waiting_for_) ? std::min(written_at_, wakes_at_latest_) : wakes_at_latest_;
  return std::max(end, local_time());
}

void Cpu::wake_up() {
  if (Tracer* tracer = Tracer::active; tracer != nullptr && timeline().cause().block != this) {
    const Cause& cause = timeline().cause();
    tracer->span({*this, "woken by"}, cause.block->path() + ": " + cause.what, now(), now());
  }
  spend_until(now(), sleeps_as_);
  phase_ = Phase::running;
  trace_activity(*this, Activity::busy);
}

bool Cpu::may_resume() const {
  if (hart_.moved_pc()) return true;
  if (waiting_for_ == Stop::blocked) return woken_ || hart_.can_resume(waiting_for_);
  return hart_.csrs().interrupt_pending() || (hart_.can_resume(waiting_for_) && now() >= written_at_);
}

void Cpu::resume_if_ready() {
  if (phase_ == Phase::asleep && may_resume()) turn_.no_later_than({local_time(), timeline().cause()});
}

void Cpu::set_interrupt(Interrupt interrupt, bool level) {
  hart_.set_interrupt(interrupt, level);
  resume_if_ready();
}

void Cpu::wake() {
  woken_ = true;
  hart_.memory().drop_device_reservation();
  resume_if_ready();
}

void Cpu::reservation_lost(Picos when) {
  written_at_ = when;
  if (phase_ == Phase::asleep && sleeps_as_ == Activity::polling)
    turn_.no_later_than({std::max(when, local_time()), timeline().cause()});
}

void Cpu::halt() {
  fall_back();
  if (phase_ == Phase::asleep) spend_until(now(), sleeps_as_);
  phase_ = Phase::off;
  trace_activity(*this, Activity::idle);
  hart_.halt();
}

// ---- The bus

std::optional<iss::Region> Cpu::find_region(iss::Address address, iss::AccessKind access) {
  return port_.find_region(address, access, false);
}

iss::Completion Cpu::access_device(iss::AccessKind access, iss::Address address, std::span<std::byte> data,
                                   bool locked) {
  // A quantum is for memory alone.
  if (quantum_ != 0ns && !locked && local_time() > now()) return iss::Completion::early;
  device_address_ = address;
  woken_ = false;
  if (iss::ProbeReader* reader = hart_.probe_reader()) reader->uses_device(access, address, data);
  const BusPort::Reply reply = port_.transport(access, address, data, local_time() - now());
  spend_until(now() + reply.delay, reply.is_buffer_stall ? Activity::buffer_stall : Activity::busy);
  needs_thread_ = reply.needs_thread;

  if (reply.completion == iss::Completion::refused) {
    simulation().fault({this, port_.refusal(), pc()});
    halt();
  } else if (reply.offers_region) {
    if (const auto region = port_.find_region(address, access, true)) hart_.memory().grant(*region);
  }
  return reply.completion;
}

bool Cpu::translates() const {
  return hart_.csrs().page_table().levels != 0 && hart_.state.privilege != iss::Privilege::machine;
}

std::optional<std::uint64_t> Cpu::physical_address(std::uint64_t address) {
  if (!translates()) return machine_view_ ? machine_view_(address) : address;
  const auto read = [this](iss::Address physical, unsigned bytes) {
    std::uint64_t entry = 0;
    const bool is_there =
        port_.debug(tlm::TLM_READ_COMMAND, physical, {reinterpret_cast<std::uint8_t*>(&entry), bytes});
    return is_there ? std::optional(entry) : std::nullopt;
  };
  iss::Page page;
  if (isa().wrap(address) != address || hart_.csrs().page_table().find(address, read, page) != iss::Completion::done)
    return {};
  return address + page.to_physical;
}

bool Cpu::debug(tlm::tlm_command command, std::uint64_t address, std::span<std::uint8_t> data) {
  while (!data.empty()) {
    const std::size_t bytes = std::min<std::size_t>(data.size(), iss::kPageBytes - address % iss::kPageBytes);
    const std::optional<std::uint64_t> physical = physical_address(address);
    if (!physical || !port_.debug(command, *physical, data.first(bytes))) return false;
    address += bytes;
    data = data.subspan(bytes);
  }
  return true;
}

bool Cpu::read_memory(std::uint64_t address, std::span<std::uint8_t> data) {
  return debug(tlm::TLM_READ_COMMAND, address, data);
}

bool Cpu::write_memory(std::uint64_t address, std::span<const std::uint8_t> data) {
  // A transaction's data pointer is not const even when it is only read.
  return debug(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::uint8_t*>(data.data()), data.size()});
}

// ---- Hooks

void Cpu::set_reg(unsigned index, std::uint64_t value) {
  if (index != 0) hart_.state.registers.at(index) = isa().wrap(value);
}

void Cpu::on_store(std::uint64_t address, std::uint64_t bytes, std::function<void()> stored) {
  watches_.push_back({iss::AddressRange::of(address, bytes), std::move(stored)});
  hart_.memory().watch_stores(watches_.back().range);
}

void Cpu::watched_store(iss::AddressRange stored) {
  for (const Watch& watch : watches_) {
    if (watch.range.overlaps(stored)) watch.stored();
  }
}

iss::Completion Cpu::semihost() {
  if (!semihosting_) return iss::Completion::fault;
  if (local_time() > now() || !simulation().outside().admits()) return iss::Completion::early;
  return semihosting_() ? iss::Completion::done : iss::Completion::fault;
}

std::optional<std::uint64_t> Cpu::read_timer() {
  return timer_ != nullptr ? std::optional(timer_->ticks_at(local_time())) : std::nullopt;
}

void Cpu::set_supervisor_alarm(std::uint64_t ticks) {
  if (timer_ != nullptr) timer_->set_supervisor_alarm(ticks);
}

}  // namespace weir
