#include "active/active_side.hpp"

#include <fmt/format.h>

#include "base/model_error.hpp"

namespace weir {
namespace {

void trace_buffers(const ActiveSide& side, int change) {
  if (Tracer* tracer = Tracer::active) tracer->change_level({*side.config().parent(), "buffers"}, now(), change);
}

}  // namespace

ActiveSide::ActiveSide(const sc_module_name& name, const Config& config, Component& node, std::uint32_t cpus)
    : Endpoint(name, config),
      buffer_count_(node, "buffers", 4 * std::max(cpus, 4U),
                    "Data buffers, each of one MTU; by default 4 a CPU if there are more than 4 CPUs", kPaper,
                    {{3, 1024}}),
      wanted_window_(node, "stream_window", 4,
                     "Buffers for each stream; by default fewer if the CPUs must share too few",
                     assumed("two in use and two on their way"), {{1, 1023}}),
      slice_(node, "slice", 50us, "How long a handler keeps a CPU that another is ready to use",
             assumed("long beside a packet, short beside a request"), {{1us, 3600s}}),
      dispatch_by_(node, "dispatch_by", "load", {"load", "flow"},
                   "What picks a packet's CPU; the packets of a flow run on one CPU, one after the other"),
      checks_(node.child("check")),
      dispatch_(node, "dispatch", "least_loaded"),
      administrator_(node, "administrator", "lowest_free"),
      send_unit_(node.child("send_unit"), port()),
      scratchpad_(node.child("scratchpad")),
      timers_(node.child("timers"), *this,
              [this](HandlerTimers::Name timer, const Milestone& order) { fire(timer, order); }),
      room_(cpus),
      loads_(cpus),
      slots_sought_(cpus),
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
  largest_window_ = *buffer_count_ - cpus - 1;
  for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
    largest_window_ =
        std::min(largest_window_, atbs_.emplace_back(node, fmt::format("atb{}", cpu), "direct_mapped")->entries() - 1);
    cpu_ports_.push_back(make<CpuPort>(child(fmt::format("cpu_port{}", cpu)), *this, cpu, *slice_));
  }
  for (const Slot<Atb>& atb : atbs_) most_invocations_ += atb->entries();
  most_invocations_ = std::min(most_invocations_, *buffer_count_ - cpus);
  if (wanted_window_.is_set() && *wanted_window_ > largest_window_) {
    wanted_window_.reject(fmt::format("the buffers and ATB entries allow at most {}", largest_window_));
  }
  const std::uint32_t fair_window = std::max(*buffer_count_ / cpus, 4U) - 2;
  window_ = wanted_window_.is_set() ? *wanted_window_ : std::min({*wanted_window_, fair_window, largest_window_});
  ask(*dispatch_, &DispatchUnit::reset, cpus);
  ask(*administrator_, &BufferAdministrator::reset, *buffer_count_);
  ask(*administrator_, &BufferAdministrator::reserve, cpus);
  port().on_room([this] {
    for (const auto& cpu : cpu_ports_) cpu->wake_senders();
  });
}

bool ActiveSide::receive(Packet& packet) {
  timers_.note_traffic();
  switch (packet.header.kind) {
    case WEIR_KIND_INVOKE:
    case WEIR_KIND_PACKET: {
      const bool taken = invoke(packet);
      waiting_[invoke_lane] = taken ? std::nullopt : std::optional(packet.header);
      return taken;
    }
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_MESSAGE_END:
      if (rules_.classify(packet)) return take_by_rule(packet);
      return reject(packet, rules_.empty() ? "but it takes only invocations and streams"
                                           : "which is bound for this node itself, and which no further rule matches");
    case WEIR_KIND_STREAM:
      fill(packet);
      return true;
    case WEIR_KIND_STREAM_ASK:
    case WEIR_KIND_STREAM_CREDIT:
      take_control(packet);
      return true;
    default:
      return reject(packet, "but it takes only invocations and streams");
  }
}

void ActiveSide::retry() {
  while (enabled_ && !queued_runs_.empty() && try_to_start(queued_runs_.front().first, queued_runs_.front().second))
    queued_runs_.pop_front();
  if (waiting_[plain_lane] && waiting_[invoke_lane]) plain_lane_goes_first_ = !plain_lane_goes_first_;
  port().offer_again(plain_lane_goes_first_ ? plain_lane : invoke_lane);
  port().offer_again(plain_lane_goes_first_ ? invoke_lane : plain_lane);
}

void ActiveSide::enable() {
  if (starting_) return;
  enabled_ = startups_.empty();
  if (!enabled_) return invoke_startup();
  if (!std::exchange(was_enabled_, true)) on_boot();
  on_change();
  retry_timer_.at(now());
}

void ActiveSide::name_handler(std::uint32_t id, std::string name) {
  if (id >= handler_names_.size()) handler_names_.resize(id + 1);
  handler_names_[id] = std::move(name);
}

void ActiveSide::measure_handler(std::uint32_t id, HandlerFigures& figures) {
  if (id >= figures_.size()) figures_.resize(id + 1);
  figures_[id] = &figures;
}

weir_runs ActiveSide::siblings_of(const Invocation& run) const {
  weir_runs runs{};
  std::uint32_t count = 0;
  bool all_wait = true;
  for (const Invocation* other : invocations()) {
    if (other == &run || other->header.source != run.header.source || other->is_packet()) continue;
    if (other->role == Role::timer) continue;
    ++count;
    all_wait &= other->state == Invocation::State::waits_for_data;
    const auto name = static_cast<std::uint32_t>(other->team->stream_name);
    if (!all_wait || name < runs.stream) continue;
    if (const auto [begin, end] = streams_.next_gap(*other); begin != end) runs = {0, name, begin, end};
  }
  if (!all_wait) runs = {};
  runs.count = count;
  return runs;
}

void ActiveSide::report_overlap(const Header& header, const Invocation* reader, const std::string& what) {
  if (!*checks_.overlap) return;
  const std::string handler = reader != nullptr ? name_of(reader->header) : name_of_reader(header);
  simulation().fault(
      {.who = config().parent(),
       .what = fmt::format("overlapping streams in {}: {} {}", handler, network().name_of(header.source), what),
       .invocation = reader != nullptr ? std::optional(reader->number) : std::nullopt});
}

std::uint32_t ActiveSide::allocate_buffer() {
  trace_buffers(*this, +1);
  const std::uint32_t buffer = ask_for_one(*administrator_, "buffer", buffers_.size(), &BufferAdministrator::allocate);
  buffers_[buffer].clear(mtu());
  return buffer;
}

void ActiveSide::release_buffer(std::uint32_t buffer) {
  if (ask(*administrator_, &BufferAdministrator::release, buffer)) trace_buffers(*this, -1);
}

void ActiveSide::map(std::uint32_t cpu, Atb::Slots slots, std::uint32_t block, std::uint32_t buffer) {
  atbs_[cpu]->follow(*administrator_);
  ask(*atbs_[cpu], &Atb::map, slots, block, buffer);
  buffers_[buffer].mapped_at(atbs_[cpu]->answered());
}

void ActiveSide::map_in_stream(Invocation& run, const Packet& data, std::uint32_t buffer) {
  map(run.cpu, run.stream_slots(), block_of(data), buffer);
  ++run.buffers_held;
  if (run.figures != nullptr) run.figures->holds(run.buffers_held);
}

void ActiveSide::share_buffer(Invocation& run, const Packet& data, std::uint32_t buffer) {
  ask(*administrator_, &BufferAdministrator::retain, buffer);
  map_in_stream(run, data, buffer);
}

DataBuffer* ActiveSide::translate(const Invocation& invocation, Atb::Slots slots, std::uint32_t block) {
  const std::optional<std::uint32_t> buffer = ask(*atbs_[invocation.cpu], &Atb::translate, slots, block);
  if (buffer && *buffer >= buffers_.size()) reject_choice(*atbs_[invocation.cpu], "buffer", *buffer, buffers_.size());
  return buffer ? &buffers_[*buffer] : nullptr;
}

std::uint32_t ActiveSide::take_context() {
  return free_contexts_.empty() ? contexts_used_++ : free_contexts_.extract(free_contexts_.begin()).value();
}

DataBuffer& ActiveSide::take_send_buffer() {
  DataBuffer& buffer = buffers_[allocate_buffer()];
  buffer.make_valid_at(administrator_->answered());
  return buffer;
}

std::uint32_t ActiveSide::limit_of(const Invocation& invocation) const {
  std::uint64_t slowest = UINT32_MAX;
  for (const Invocation* run : invocation.team->members)
    slowest = std::min<std::uint64_t>(slowest, run->released_blocks);
  return std::min<std::uint64_t>(invocation.stream_length(), (slowest + invocation.team->window) * mtu());
}

void ActiveSide::free_stream_blocks(Invocation& invocation, std::uint32_t end_block) {
  Atb& atb = *atbs_[invocation.cpu];
  const std::uint32_t first = std::exchange(invocation.released_blocks, end_block);
  for (std::uint32_t block = first; block < std::min(end_block, first + invocation.team->window); ++block) {
    const std::optional<std::uint32_t> buffer = ask(atb, &Atb::translate, invocation.stream_slots(), block);
    if (!buffer) continue;
    ask(atb, &Atb::unmap, invocation.stream_slots(), block);
    release_buffer(*buffer);
    --invocation.buffers_held;
  }
}

void ActiveSide::release(Invocation& invocation, std::uint32_t end_offset) {
  const std::uint32_t length = invocation.stream_length();
  const std::uint32_t end_block = end_offset >= length ? (length + mtu() - 1) / mtu() : end_offset / mtu();
  if (end_block <= invocation.released_blocks) return;
  cpu_ports_[invocation.cpu]->revoke(WEIR_STREAM_BASE + invocation.released_blocks * mtu(),
                                     WEIR_STREAM_BASE + std::min(length, end_block * mtu()));
  free_stream_blocks(invocation, end_block);
  streams_.raise_limit(invocation, limit_of(invocation));
}

void ActiveSide::finish(Invocation& invocation) {
  Team& team = *invocation.team;
  std::erase(team.members, &invocation);
  if (team.members.empty() && team_size(invocation.header) > 1) team_serials_.erase(team.serial);
  cpu_ports_[invocation.cpu]->retire(invocation);
  if (team.window != 0) {
    free_stream_blocks(invocation, invocation.released_blocks + team.window);
    if (team.members.empty()) {
      streams_.close(invocation);
    } else {
      streams_.hand_over(*team.members.front());
      streams_.raise_limit(invocation, limit_of(invocation));
    }
  }
  Atb& atb = *atbs_[invocation.cpu];
  ask(atb, &Atb::unmap, invocation.args_slots(), 0);
  ask(atb, &Atb::set_reserved, invocation.slots, false);
  slots_sought_[invocation.cpu] = 0;
  release_buffer(invocation.number);
  ask(*administrator_, &BufferAdministrator::unreserve,
      (invocation.kept_at != 0 ? 0 : 1) + (team.members.empty() ? team.window : 0));
  if (KeptBuffers::Kept* kept = kept_.find(invocation.kept_at)) kept->course = invocation.course;
  semaphores_.leave(invocation);
  pass_turn_on(invocation);
  --cpu_ports_[invocation.cpu]->resident;
  if (invocation.team.use_count() == 1 && team.words.filled() == 0) spare_teams_.push_back(std::move(invocation.team));
  starting_ &= !invocation.is_startup();
  invocations_[invocation.number].reset();
  if (!enabled_) enable();
  count_invocations(-1);
  if (waiting_[invoke_lane] || waiting_[plain_lane] || !queued_runs_.empty()) retry_timer_.at(now());
  on_change();
}

}  // namespace weir
