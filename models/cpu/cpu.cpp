#include "cpu/cpu.hpp"

#include "base/model_error.hpp"
#include "base/tracer.hpp"
#include "cpu/activity.hpp"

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

// When some other process of the simulation next runs, or a time far in the future.
Picos next_activity() {
  const sc_core::sc_time wait = sc_core::sc_time_to_pending_activity();
  return now() + Picos(std::min<std::uint64_t>(wait.value(), (kNever / 4).count()));
}

// SystemC would turn an exception into a report of its own, which names no block.
void run_until_mistake(const Cpu& cpu, const std::function<void()>& run) {
  try {
    run();
  } catch (const InputError&) {
    cpu.simulation().abandon(std::current_exception());
  } catch (const ModelError& error) {
    cpu.simulation().fault({&error.block(), error.mistake()});
  }
}

}  // namespace

Cpu::Cpu(const sc_module_name& name, const Config& config, std::uint64_t hart_id)
    : Device(name, config), hart_(hart_options(hart_id), *pipeline_, hierarchy_, *this) {
  hierarchy_.seed(*simulation().options().seed);
  socket.on_invalidate([this](std::uint64_t first, std::uint64_t last) { hart_.revoke({first, last}); });
}

iss::Hart::Options Cpu::hart_options(std::uint64_t hart_id) const {
  const bool translates = *simulation().options().engine == "translator";
  try {
    return {iss::Isa(*isa_), hart_id, translates ? iss::EngineKind::translator : iss::EngineKind::interpreter};
  } catch (const std::invalid_argument& error) {
    isa_.reject(error.what());
  }
}

void Cpu::start(std::uint64_t pc) {
  hart_.state.pc = isa().wrap(pc) & ~iss::Address{1};
  phase_ = Phase::running;
  spawn();
}

// The thread may still be inside the hart, so it is the one to reset it.
void Cpu::restart(std::uint64_t pc) {
  restart_at_ = isa().wrap(pc) & ~iss::Address{1};
  resume_.notify(sc_core::SC_ZERO_TIME);
  spawn();
}

void Cpu::spawn() {
  if (std::exchange(has_thread_, true)) return;
  sc_core::sc_spawn([this] { run_until_mistake(*this, [this] { run(); }); }, sc_core::sc_gen_unique_name("core"));
}

bool Cpu::is_on() {
  if (restart_at_) {
    hart_.reset(*std::exchange(restart_at_, std::nullopt));
    spend_until(now(), Activity::idle);
    phase_ = Phase::running;
    trace_activity(*this, Activity::busy);
  }
  return phase_ != Phase::off;
}

// ---- Time

void Cpu::run() {
  const std::uint64_t limit = *simulation().options().instruction_limit;
  stack_top_ = static_cast<const char*>(__builtin_frame_address(0));
  process_ = sc_core::sc_get_current_process_b();
  trace_activity(*this, Activity::busy);
  while (is_on() && !simulation().ended()) {
    const Stop stop = hart_.run(deadline());
    // A decoupled core falls asleep ahead of its time, unless it would wake at once.
    const bool waits = stop == Stop::wait_for_interrupt || stop == Stop::wait_for_store;
    if (!is_decoupled_ || !waits || hart_.can_resume(stop)) catch_up();
    if (stop == Stop::unhandled_trap) {
      report_trap(hart_.last_trap());
    } else if (limit != 0 && hart_.instructions() >= limit && phase_ != Phase::off) {
      simulation().end(Status::limit, "the limit on instructions was reached", {{this, "was running", pc()}});
    } else if (stop != Stop::deadline && phase_ != Phase::off) {
      sleep(stop);
    }
  }
  has_thread_ = false;
}

// Nothing can affect the core before the simulation's next activity, so it may always run that far.
Cycles Cpu::deadline() {
  const SimulationOptions& options = simulation().options();
  quiet_until_ = next_activity();
  const Picos ahead = std::max(now() + quantum_, quiet_until_);
  const Picos until = std::min({ahead, timeline().next_event(), simulation().time_limit()});
  Cycles turn = kLongestTurn;
  if (const std::uint64_t limit = *options.instruction_limit; limit != 0) {
    turn = std::min(turn, limit - std::min(limit, hart_.instructions()));
  }
  return std::min(clock_.cycles_covering(until), hart_.cycles() + turn);
}

// After anything that may have set a timer, woken a core or ended the run.
void Cpu::renew_deadline() { hart_.state.meter.set_deadline(simulation().ended() ? 0 : deadline()); }

// Waits for the simulation to reach the core's time, and for the node's events at that very time.
void Cpu::catch_up() {
  const Picos time = local_time();
  if (is_decoupled_) {
    while (time > now() || timeline().next_event() <= now()) await_resumption(time);
  } else {
    if (time > now()) wait(to_sc(time - now()));
    while (timeline().next_event() <= now()) wait(sc_core::SC_ZERO_TIME);
  }
  // Here, since a core that spins on a device renews its deadline at each access, and never ends its turn.
  simulation().poll();
}

void Cpu::synchronize() {
  if (is_decoupled_ && timeline().next_event() > local_time()) return;
  // Whatever this core does that can start other activity also renews its deadline, or clears it.
  const Picos time = local_time();
  if ((hart_.state.meter.deadline != 0 && quiet_until_ > time) || next_activity() > time) return;
  catch_up();
  renew_deadline();
}

void Cpu::spend_until(Picos time, Activity activity) {
  const Cycles until = clock_.cycles_covering(time);
  if (until > hart_.cycles()) hart_.state.meter.spend(activity, until - hart_.cycles());
}

// ---- Sleep

void Cpu::sleep(Stop stop) {
  waiting_for_ = stop;
  phase_ = Phase::asleep;
  trace_activity(*this, activity_while(stop));
  const Picos timeout = stop == Stop::wait_briefly ? clock_.time_of(hart_.cycles() + kShortWait) : kNever;
  while (!may_resume() && now() < timeout) {
    // A write that is under way already ends the wait when it is complete.
    const Picos until = hart_.can_resume(stop) ? std::min(written_at_, timeout) : timeout;
    await_resumption(until);
  }
  if (phase_ == Phase::off) return;
  spend_until(now(), activity_while(stop));
  phase_ = Phase::running;
  trace_activity(*this, Activity::busy);
}

void Cpu::resume_at(Picos time) { is_decoupled_ ? turn_.no_later_than(time) : resume_.notify(to_sc(time - now())); }

void Cpu::await_resumption(Picos at_latest) {
  if (!is_decoupled_ && at_latest != kNever) return wait(to_sc(at_latest - now()), resume_);
  turn_.no_later_than(at_latest);
  wait(resume_);
  turn_.cancel();
}

bool Cpu::may_resume() const {
  if (phase_ == Phase::off || hart_.moved_pc()) return true;
  if (waiting_for_ == Stop::blocked) return woken_ || hart_.can_resume(waiting_for_);
  return hart_.csrs().interrupt_pending() || (hart_.can_resume(waiting_for_) && now() >= written_at_);
}

void Cpu::resume_if_ready() {
  if (phase_ != Phase::asleep || !may_resume()) return;
  is_decoupled_ ? simulation().scheduler().hand_over(resume_) : resume_.notify(sc_core::SC_ZERO_TIME);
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
  if (phase_ == Phase::asleep && activity_while(waiting_for_) == Activity::polling) {
    resume_at(std::max(when, now()));
  }
}

void Cpu::halt() {
  if (phase_ == Phase::asleep) spend_until(now(), activity_while(waiting_for_));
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
  const bool stays_ahead = posted_.contains(address) && (access == iss::AccessKind::store ||
                                                         (is_decoupled_ && timeline().next_event() > local_time()));
  if (!locked && !stays_ahead) catch_up();
  if (!locked && hart_.moved_pc()) return iss::Completion::blocked;  // A debugger has taken the core elsewhere.
  device_address_ = address;
  woken_ = false;
  const BusPort::Reply reply = port_.transport(access, address, data, local_time() - now());
  spend_until(now() + reply.delay, reply.is_buffer_stall ? Activity::buffer_stall : Activity::busy);
  renew_deadline();

  if (reply.completion == iss::Completion::refused) {
    simulation().fault({this, port_.refusal(), pc()});
    halt();
  } else if (reply.offers_region) {
    if (const auto region = port_.find_region(address, access, true)) hart_.memory().grant(*region);
  }
  return reply.completion;
}

bool Cpu::read_memory(std::uint64_t address, std::span<std::uint8_t> data) {
  return port_.debug(tlm::TLM_READ_COMMAND, address, data);
}

bool Cpu::write_memory(std::uint64_t address, std::span<const std::uint8_t> data) {
  // A transaction's data pointer is not const even when it is only read.
  return port_.debug(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::uint8_t*>(data.data()), data.size()});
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
  catch_up();
  for (const Watch& watch : watches_) {
    if (watch.range.overlaps(stored)) watch.stored();
  }
  renew_deadline();
}

bool Cpu::semihost() {
  if (!semihosting_) return false;
  catch_up();
  semihosting_();
  renew_deadline();
  return true;
}

std::optional<std::uint64_t> Cpu::read_timer() { return timer_ ? std::optional(timer_(local_time())) : std::nullopt; }

}  // namespace weir
