// What an active side does with the packets that come to it.
#include <fmt/format.h>

#include "active/active_side.hpp"
#include "base/model_error.hpp"

namespace weir {

bool ActiveSide::is_valid_invocation(const Packet& packet) {
  const Header& header = packet.header;
  const bool opens_stream = header.kind == WEIR_KIND_INVOKE && header.address != 0;
  const std::uint32_t team = team_size(header);
  std::string cause;
  if (header.handler >= WEIR_MAX_HANDLERS || ask(*dispatch_, &DispatchUnit::entry, header.handler) == 0) {
    cause = fmt::format("but has no handler {}", header.handler);
  } else if (header.cpu < WEIR_TEAM_OF(0) && header.cpu >= cpu_count()) {
    cause = fmt::format("for CPU {}, but has only {}", header.cpu, cpu_count());
  } else if (team == 0 || team > cpu_count()) {
    cause = fmt::format("for a team of {}, but has {} CPUs", team, cpu_count());
  } else if (const std::uint32_t needed = cpu_count() + team + (opens_stream ? 1 : 0); needed > *buffer_count_) {
    cause = fmt::format("for a team of {}, which needs {} buffers, but has only {}", team, needed, *buffer_count_);
  } else if (packet.payload.size() > mtu()) {
    cause = fmt::format("of {} bytes, but the MTU is {}", packet.payload.size(), mtu());
  } else if (opens_stream && (header.address < WEIR_STREAM_BASE || header.address > WEIR_STREAM_END)) {
    cause = fmt::format("whose stream is longer than the limit of {} bytes", WEIR_STREAM_END - WEIR_STREAM_BASE);
  } else if (header.kind == WEIR_KIND_PACKET && !network().exists(static_cast<NodeId>(header.address))) {
    cause = fmt::format("bound for node {}, which does not exist", static_cast<NodeId>(header.address));
  }
  if (!cause.empty()) reject(packet, cause);
  return cause.empty();
}

void ActiveSide::begin_record(Invocation& invocation, const Packet& packet, const Call& call) {
  Header& header = invocation.header;
  Course& course = invocation.course;
  // With its address moved here, a packet is an invocation that has no stream.
  const std::uint32_t address = invocation.is_packet() ? std::exchange(header.address, 0) : header.source;
  course.bound_for = static_cast<NodeId>(address) | std::uint32_t{header.tag} << 16;
  course.marks =
      call.role == Role::timer || invocation.is_startup() ? WEIR_DATAGRAM : address & (WEIR_DATAGRAM | WEIR_CONGESTED);
  course.steering = packet.steering;
  course.lineage = packet.lineage;
  if (course.follows_rule()) {
    course.original = packet.header;
    course.members = packet.route.members;
    course.is_part = goes_on_in_parts(packet, call);
  }
  invocation.role = call.role;
  if (call.role == Role::timer) invocation.timer_key = packet.payload_as<std::uint32_t>().value_or(0);
  invocation.message = call.message;
  invocation.arrived = packet.head;
  if (header.handler < figures_.size()) invocation.figures = figures_[header.handler];
  if (invocation.figures == nullptr) return;
  if (!invocation.is_startup() && call.role != Role::timer)
    invocation.trigger_number = triggers_ += invocation.rank == 0 ? 1 : 0;
  if (make_strand) invocation.strand = make_strand(invocation);
}

// A team's members are spread over more of the stream than one reader is.
std::uint32_t ActiveSide::window_for(const Header& header) const {
  if (header.kind != WEIR_KIND_INVOKE || header.address <= WEIR_STREAM_BASE) return 0;
  const std::uint32_t team = team_size(header);
  return std::min({window_ + 2 * (team - 1), largest_window_, *buffer_count_ - cpu_count() - team});
}

const ActiveSide::Room& ActiveSide::room_for(const Header& header) {
  static const Room kNone;
  const std::uint32_t window = window_for(header);
  if (window != 0 && !streams_.may_open(header)) return kNone;
  if (ask(*administrator_, &BufferAdministrator::unreserved) < team_size(header) + window) return kNone;
  for (std::size_t cpu = 0; cpu < room_.size(); ++cpu) {
    if (slots_sought_[cpu] == 1 + window) continue;
    Atb& atb = *atbs_[cpu];
    room_[cpu] = ask(atb, &Atb::find_free, 1 + window);
    // A model whose answers take time is asked every time.
    slots_sought_[cpu] = atb.answered() == Picos{0} ? 1 + window : 0;
    dispatch_->follow(atb);
  }
  return room_;
}

bool ActiveSide::invoke(const Packet& packet) {
  if (!enabled_) return false;
  return !is_valid_invocation(packet) || (queued_runs_.empty() && try_to_start(packet, {packet.header}));
}

bool ActiveSide::try_to_start(const Packet& packet, const Call& call) {
  const Room& room = room_for(call.header);
  if (room.empty()) return false;

  for (std::size_t cpu = 0; cpu < room.size(); ++cpu) {
    const CpuPort& port = *cpu_ports_[cpu];
    loads_[cpu] = {room[cpu].has_value(), port.resident != 0 ? port.queue().runnable() : 0, port.resident};
  }
  Header header = call.header;
  const std::optional<std::uint64_t> flow = flow_of(packet, call);
  if (flow && dispatches_by_flow_) {
    header.cpu = *flow % cpu_count();
  } else if (header.cpu == WEIR_ANY_CPU && jitter_ != Picos{0}) {
    if (const std::uint32_t cpu = jitter_random_.below(cpu_count()); room[cpu]) header.cpu = cpu;
  } else if (header.cpu >= WEIR_TEAM_OF(0)) {
    header.cpu = WEIR_ANY_CPU;
  }
  seats_.clear();
  while (seats_.size() < team_size(call.header)) {
    const std::optional<std::uint32_t> cpu = ask(*dispatch_, &DispatchUnit::choose_cpu, header, loads_);
    if (!cpu) return false;
    if (*cpu >= cpu_count()) reject_choice(*dispatch_, "CPU", *cpu, cpu_count());
    if (!loads_[*cpu].has_room) throw ModelError(*dispatch_, fmt::format("chose CPU {}, whose ATB has no room", *cpu));
    seats_.push_back({*cpu, room[*cpu].value(), entry(header.handler)});
    loads_[*cpu].has_room = false;
  }
  start(packet, call, flow, seats_);
  return true;
}

Packet ActiveSide::own_invocation(std::uint8_t handler) const {
  Packet packet{.head = now(), .tail = now()};
  packet.header.destination = packet.header.source = network().self;
  packet.header.kind = WEIR_KIND_INVOKE;
  packet.header.handler = handler;
  return packet;
}

void ActiveSide::invoke_startup() {
  const auto [handler, entry] = startups_.front();
  const Packet packet = own_invocation(handler);
  const Room& room = room_for(packet.header);
  // At first nothing else runs, so only a faulty model has no room. Later, a run that returns makes some.
  if (was_enabled_ && (room.empty() || !room[0])) return;
  if (room.empty()) throw ModelError(*administrator_, "has no buffer for the start-up code");
  if (!room[0]) throw ModelError(*atbs_[0], "has no room for the start-up code");
  startups_.pop_front();
  starting_ = true;
  start(packet, std::array{Seat{0, *room[0], entry}});
}

// There are fewer buffers than serials, so one is free.
std::uint16_t ActiveSide::take_team_serial() {
  while (!team_serials_.insert(next_team_serial_).second) ++next_team_serial_;
  return next_team_serial_++;
}

void ActiveSide::start(const Packet& packet, const Call& call, std::optional<std::uint64_t> flow,
                       std::span<const Seat> seats) {
  const std::uint16_t serial = seats.size() > 1 ? take_team_serial() : 0;
  const std::shared_ptr<Team> team = spare_teams_.empty() ? std::make_shared<Team>() : std::move(spare_teams_.back());
  if (!spare_teams_.empty()) spare_teams_.pop_back();
  team->window = window_for(call.header);
  team->serial = serial;
  team->stream_name = 0;
  administrator_->follow(*dispatch_);
  ask(*administrator_, &BufferAdministrator::reserve, seats.size() + team->window);
  for (const auto& [cpu, slots, entry] : seats) {
    atbs_[cpu]->follow(*dispatch_);
    ask(*atbs_[cpu], &Atb::set_reserved, slots, true);
    slots_sought_[cpu] = 0;
    const std::uint32_t number = allocate_buffer();
    map(cpu, {slots.first, 1}, 0, number);
    buffers_[number].append(packet);
    const auto rank = static_cast<std::uint32_t>(team->members.size());
    invocations_[number] = std::make_unique<Invocation>(number, call.header, cpu, slots, entry, team, rank);
    team->members.push_back(invocations_[number].get());
    begin_record(*invocations_[number], packet, call);
    invocations_[number]->flow = flow;
    ++cpu_ports_[cpu]->resident;
    count_invocations(+1);
    ++invoked_;
  }
  if (team->window != 0) streams_.open(*team->members.front(), limit_of(*team->members.front()));
  for (Invocation* run : team->members) {
    wait_for_turn(*run);
    state_order(*run, call);
    dispatching_.at(ready_time(*run, packet), [this, run] { open_gate(*run); });
  }
}

Moment ActiveSide::ready_time(const Invocation& run, const Packet& packet) {
  // A filter and the flow's hash need the headers of a frame.
  constexpr std::size_t kParsedBytes = 128;
  const bool is_parsed = (run.flow && !run.message) || (run.course.follows_rule() && rules_.of(packet).filter);
  const Picos known = is_parsed ? std::max(now(), packet.time_of(kParsedBytes)) : now();
  const Atb& atb = *atbs_[run.cpu];
  Moment ready = latest(Moment{known + dispatch_->latency(), {&*dispatch_, "the dispatch"}},
                        Moment{atb.answered(), {&atb, "the mapping"}});
  if (jitter_ == Picos{0}) return ready;
  // A CPU still gets its runs in their order.
  Picos& last = cpu_ports_[run.cpu]->last_ready;
  ready.time = last = std::max(last, ready.time + Picos(jitter_random_.below(jitter_.count() + 1)));
  return ready;
}

void ActiveSide::open_gate(Invocation& run) {
  if (--run.gates == 0) cpu_ports_[run.cpu]->queue().make_ready(run);
}

std::shared_ptr<Team> ActiveSide::accept(const Packet& data) {
  if ((data.header.address - WEIR_STREAM_BASE) % mtu() + data.payload.size() > mtu()) {
    reject(data, "which crosses the end of a buffer");
    return nullptr;
  }
  const Invocation* reader = streams_.take(data);
  stream_bytes_ += data.payload.size();
  return reader != nullptr ? reader->team : nullptr;
}

void ActiveSide::fill(const Packet& packet) {
  const std::shared_ptr<Team> team = accept(packet);
  if (!team) return;
  std::optional<std::uint32_t> buffer;
  for (Invocation* run : team->members) {
    if (!starts_block(packet) || !wants(*run, packet)) continue;
    buffer ? share_buffer(*run, packet, *buffer) : map_in_stream(*run, packet, buffer.emplace(allocate_buffer()));
  }
  store(*team, packet);
}

void ActiveSide::store(const Team& team, const Packet& data) {
  const auto reader = std::ranges::find_if(team.members, [&](const Invocation* run) { return wants(*run, data); });
  if (reader != team.members.end()) buffer_for(**reader, data)->append(data);
  const bool ends = data.payload.empty();
  const std::uint32_t end = data.header.address - WEIR_STREAM_BASE + data.payload.size();
  for (Invocation* run : team.members) {
    if (run->strand) run->strand->learns(data.lineage.history);
    if (ends) run->header.address = data.header.address;
    if (Tracer::active != nullptr && wants(*run, data))
      cpu_ports_[run->cpu]->trace_arrival(*run, data.lineage.last_seen);
    if (run->state == Invocation::State::waits_for_data && (ends || run->awaited_offset < end))
      cpu_ports_[run->cpu]->queue().make_ready(*run);
  }
}

void ActiveSide::take_control(const Packet& packet) {
  if (packet.header.kind == WEIR_KIND_STREAM_ASK) return streams_.ask(packet);
  feeds_.take_credit(packet);
  for (const auto& cpu : cpu_ports_) cpu->wake_feeders(packet.header);
}

}  // namespace weir
