#include "active/active_side.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

void trace_buffers(const ActiveSide& side, int change) {
  if (Tracer* tracer = Tracer::active) tracer->change_level({*side.config().parent(), "buffers"}, now(), change);
}

}  // namespace

ActiveSide::ActiveSide(const sc_module_name& name, const Config& config, Component& node, std::uint32_t cpus,
                       std::uint32_t mtu)
    : Endpoint(name, config),
      buffer_count_(node, "buffers", 4 * std::max(cpus, 4U),
                    "Data buffers, each of one MTU; by default 4 a CPU if there are more than 4 CPUs", kPaper,
                    {{3, 1024}}),
      wanted_window_(node, "stream_window", 4,
                     "Buffers for each stream; by default fewer if the CPUs must share too few",
                     assumed("two in use and two on their way"), {{1, 1023}}),
      slice_(node, "slice", 50us, "How long a handler keeps a CPU that another is ready to use",
             assumed("long beside a packet, short beside a request"), {{1us, 3600s}}),
      mtu_(mtu),
      checks_(node.child("check")),
      dispatch_(node, "dispatch", "least_loaded"),
      administrator_(node, "administrator", "lowest_free"),
      send_unit_(node.child("send_unit"), port()),
      buffers_(*buffer_count_),
      invocations_(*buffer_count_),
      streams_(
          [this](Packet credit) {
            ++credits_;
            port().send(std::move(credit));
          },
          [this](const Header& header, const std::string& cause) { reject({header}, cause); },
          [this](const Header& header, const Invocation* reader, const std::string& what) {
            report_overlap(header, reader, what);
          }) {
  // Each CPU keeps one for sending; a stream handler takes one for its arguments and at least one for its stream.
  if (*buffer_count_ < cpus + 2) {
    buffer_count_.reject(
        fmt::format("{} is too few for {} CPUs, which need at least {}", *buffer_count_, cpus, cpus + 2));
  }
  std::uint32_t largest_window = *buffer_count_ - cpus - 1;
  for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
    largest_window =
        std::min(largest_window, atbs_.emplace_back(node, fmt::format("atb{}", cpu), "direct_mapped")->entries() - 1);
    cpu_ports_.push_back(make<CpuPort>(child(fmt::format("cpu_port{}", cpu)), *this, cpu, *slice_));
  }
  if (wanted_window_.is_set() && *wanted_window_ > largest_window) {
    wanted_window_.reject(fmt::format("the buffers and ATB entries allow at most {}", largest_window));
  }
  const std::uint32_t fair_window = std::max(*buffer_count_ / cpus, 4U) - 2;
  window_ = wanted_window_.is_set() ? *wanted_window_ : std::min({*wanted_window_, fair_window, largest_window});
  dispatch_->reset(cpus);
  administrator_->reset(*buffer_count_);
  administrator_->reserve(cpus);
  port().on_room([this] { wake_senders(); });
}

bool ActiveSide::receive(Packet& packet) {
  switch (packet.header.kind) {
    case WEIR_KIND_INVOKE:
    case WEIR_KIND_PACKET: {
      const bool taken = invoke(packet);
      waiting_ = taken ? std::nullopt : std::optional(packet.header);
      return taken;
    }
    case WEIR_KIND_STREAM:
      fill(packet);
      return true;
    case WEIR_KIND_STREAM_ASK:
      streams_.ask(packet);
      return true;
    default:
      return reject(packet, "but it takes only invocations and streams");
  }
}

void ActiveSide::enable() {
  enabled_ = true;
  retry_timer_.at(now());
}

void ActiveSide::measure_handler(std::uint32_t id, HandlerFigures& figures) {
  if (id >= figures_.size()) figures_.resize(id + 1);
  figures_[id] = &figures;
}

// Ends the run if it is not.
bool ActiveSide::is_valid_invocation(const Packet& packet) {
  const Header& header = packet.header;
  const bool opens_stream = header.kind == WEIR_KIND_INVOKE && header.address != 0;
  std::string cause;
  if (dispatch_->entry(header.handler) == 0) {
    cause = fmt::format("but has no handler {}", header.handler);
  } else if (header.cpu != WEIR_ANY_CPU && header.cpu >= cpu_count()) {
    cause = fmt::format("for CPU {}, but has only {}", header.cpu, cpu_count());
  } else if (packet.payload.size() > mtu_) {
    cause = fmt::format("of {} bytes, but the MTU is {}", packet.payload.size(), mtu_);
  } else if (opens_stream && (header.address < WEIR_STREAM_BASE || header.address > WEIR_STREAM_END)) {
    cause = fmt::format("whose stream is longer than the limit of {} bytes", WEIR_STREAM_END - WEIR_STREAM_BASE);
  } else if (header.kind == WEIR_KIND_PACKET && header.address >= network().names->size()) {
    cause = fmt::format("bound for node {}, which does not exist", header.address);
  }
  if (!cause.empty()) reject(packet, cause);
  return cause.empty();
}

void ActiveSide::report_overlap(const Header& header, const Invocation* reader, const std::string& what) {
  if (!*checks_.overlap) return;
  simulation().fault(
      {.who = config().parent(),
       .what = fmt::format("overlapping streams in {}: {} {}", name_of(header), network().name_of(header.source), what),
       .invocation = reader != nullptr ? std::optional(reader->number) : std::nullopt});
}

void ActiveSide::begin_record(Invocation& invocation, const Packet& packet) const {
  Header& header = invocation.header;
  // With its address moved here, a packet is an invocation that has no stream.
  invocation.bound_for = (invocation.is_packet() ? std::exchange(header.address, 0) : header.source) | header.tag
                                                                                                           << 16U;
  invocation.lineage = packet.lineage;
  invocation.arrived = packet.head;
  if (header.handler < figures_.size()) invocation.figures = figures_[header.handler];
}

bool ActiveSide::invoke(const Packet& packet) {
  const Header& header = packet.header;
  if (!enabled_) return false;
  if (!is_valid_invocation(packet)) return true;
  const bool opens_stream = header.kind == WEIR_KIND_INVOKE && header.address > WEIR_STREAM_BASE;
  if (opens_stream && !streams_.may_open(header)) return false;
  const std::uint32_t needed = 1 + (opens_stream ? window_ : 0);
  if (administrator_->unreserved() < needed) return false;

  std::vector<DispatchUnit::CpuLoad> loads;
  std::vector<std::optional<Atb::Slots>> room(cpu_count());
  for (std::uint32_t cpu = 0; cpu < cpu_count(); ++cpu) {
    room[cpu] = atbs_[cpu]->find_free(needed);
    loads.push_back({room[cpu].has_value(), cpu_ports_[cpu]->queue().runnable(), cpu_ports_[cpu]->resident});
    dispatch_->follow(*atbs_[cpu]);
  }
  const std::optional<std::uint32_t> cpu = dispatch_->choose_cpu(header, loads);
  if (!cpu) return false;

  const Atb::Slots slots = room[*cpu].value();
  atbs_[*cpu]->follow(*dispatch_);
  administrator_->follow(*dispatch_);
  atbs_[*cpu]->set_reserved(slots, true);
  administrator_->reserve(needed);
  const std::uint32_t number = map_new_buffer(*cpu, {slots.first, 1}, 0);
  buffers_[number].append(packet);
  invocations_[number] = std::make_unique<Invocation>(Invocation{number, header, *cpu, slots});
  Invocation& invocation = *invocations_[number];
  begin_record(invocation, packet);
  ++cpu_ports_[*cpu]->resident;
  if (invocation.stream_length() != 0) streams_.open(invocation, limit_of(invocation));
  dispatching_.at(std::max(now() + dispatch_->latency(), atbs_[*cpu]->answered()),
                  [this, &invocation] { cpu_ports_[invocation.cpu]->queue().make_ready(invocation); });
  ++invoked_;
  return true;
}

void ActiveSide::fill(const Packet& packet) {
  const std::uint32_t offset = packet.header.address - WEIR_STREAM_BASE;
  if (offset % mtu_ + packet.payload.size() > mtu_) {
    reject(packet, "which crosses the end of a buffer");
    return;
  }
  Invocation* reader = streams_.take(packet);
  stream_bytes_ += packet.payload.size();
  const std::uint32_t block = offset / mtu_;
  if (reader == nullptr || block < reader->released_blocks) return;
  if (offset % mtu_ == 0) {
    map_new_buffer(reader->cpu, reader->stream_slots(), block);
    ++reader->buffers_held;
    if (reader->figures != nullptr) reader->figures->holds(reader->buffers_held);
  }
  translate(*reader, reader->stream_slots(), block)->append(packet);
  if (Tracer::active != nullptr) cpu_ports_[reader->cpu]->trace_arrival(*reader, packet.lineage.last_seen);
  if (reader->state == Invocation::State::waits_for_data && reader->awaited_offset < offset + packet.payload.size()) {
    cpu_ports_[reader->cpu]->queue().make_ready(*reader);
  }
}

void ActiveSide::wake_senders() {
  for (const auto& invocation : invocations_) {
    if (invocation && invocation->state == Invocation::State::waits_to_send) {
      cpu_ports_[invocation->cpu]->queue().make_ready(*invocation);
    }
  }
}

std::uint32_t ActiveSide::map_new_buffer(std::uint32_t cpu, Atb::Slots slots, std::uint32_t block) {
  const std::uint32_t buffer = administrator_->allocate();
  trace_buffers(*this, +1);
  atbs_[cpu]->follow(*administrator_);
  atbs_[cpu]->map(slots, block, buffer);
  buffers_[buffer].clear(mtu_, atbs_[cpu]->answered());
  return buffer;
}

DataBuffer* ActiveSide::translate(const Invocation& invocation, Atb::Slots slots, std::uint32_t block) {
  const std::optional<std::uint32_t> buffer = atbs_[invocation.cpu]->translate(slots, block);
  return buffer ? &buffers_[*buffer] : nullptr;
}

DataBuffer& ActiveSide::take_send_buffer() {
  DataBuffer& buffer = buffers_[administrator_->allocate()];
  trace_buffers(*this, +1);
  buffer.clear(mtu_);
  buffer.make_valid_at(administrator_->answered());
  return buffer;
}

std::uint32_t ActiveSide::limit_of(const Invocation& invocation) const {
  return std::min<std::uint64_t>(invocation.stream_length(),
                                 std::uint64_t{invocation.released_blocks + window_} * mtu_);
}

void ActiveSide::free_stream_blocks(Invocation& invocation, std::uint32_t end_block) {
  Atb& atb = *atbs_[invocation.cpu];
  const std::uint32_t first = std::exchange(invocation.released_blocks, end_block);
  for (std::uint32_t block = first; block < std::min(end_block, first + window_); ++block) {
    const std::optional<std::uint32_t> buffer = atb.translate(invocation.stream_slots(), block);
    if (!buffer) continue;
    atb.unmap(invocation.stream_slots(), block);
    administrator_->release(*buffer);
    trace_buffers(*this, -1);
    --invocation.buffers_held;
  }
}

void ActiveSide::release(Invocation& invocation, std::uint32_t end_offset) {
  const std::uint32_t length = invocation.stream_length();
  const std::uint32_t end_block = end_offset >= length ? (length + mtu_ - 1) / mtu_ : end_offset / mtu_;
  if (end_block <= invocation.released_blocks) return;
  cpu_ports_[invocation.cpu]->revoke(WEIR_STREAM_BASE + invocation.released_blocks * mtu_,
                                     WEIR_STREAM_BASE + std::min(length, end_block * mtu_));
  free_stream_blocks(invocation, end_block);
  streams_.raise_limit(invocation, limit_of(invocation));
}

void ActiveSide::finish(Invocation& invocation) {
  if (invocation.stream_length() != 0) {
    free_stream_blocks(invocation, invocation.released_blocks + window_);
    streams_.close(invocation);
  }
  Atb& atb = *atbs_[invocation.cpu];
  atb.unmap(invocation.args_slots(), 0);
  atb.set_reserved(invocation.slots, false);
  administrator_->release(invocation.number);
  trace_buffers(*this, -1);
  administrator_->unreserve(invocation.slots.count);
  --cpu_ports_[invocation.cpu]->resident;
  invocations_[invocation.number].reset();
  if (waiting_) retry_timer_.at(now());
}

}  // namespace weir
