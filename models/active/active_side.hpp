#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "active/administrator.hpp"
#include "active/cpu_port.hpp"
#include "active/dispatch_unit.hpp"
#include "active/feeds.hpp"
#include "active/handler_figures.hpp"
#include "active/handler_timers.hpp"
#include "active/host_memory.hpp"
#include "active/kept_buffers.hpp"
#include "active/rules.hpp"
#include "active/scratchpad.hpp"
#include "active/semaphores.hpp"
#include "active/send_unit.hpp"
#include "active/streams.hpp"
#include "kernel/agenda.hpp"
#include "net/crossbar.hpp"
#include "net/endpoint.hpp"
#include "timing/memory_model.hpp"

namespace weir {

// The hardware that runs handlers: data buffers and their administrator, the dispatch unit, an ATB for each CPU and
// the send unit. It is an endpoint like any other, so a switch, a NIC or a disk controller can have one.
//
// An invocation starts only when all that it will need is reserved: a buffer for its arguments, a window of buffers
// for its stream, and their ATB slots. Until then it waits in the network.
class ActiveSide final : public Endpoint, public Crossbar::Handlers {
 public:
  // Its parameters and blocks are declared on `node`.
  ActiveSide(const sc_module_name& name, const Config& config, Component& node, std::uint32_t cpus);

  // Told +1 when an invocation is given to a CPU, and -1 when it has returned.
  std::function<void(int)> count_invocations = [](int) {};

  // For --check: asked for each new invocation of a user's handler.
  std::function<std::unique_ptr<Strand>(const Invocation&)> make_strand;
  // Called once, when it first takes invocations.
  std::function<void()> on_boot = [] {};

  Rules& rules() { return rules_; }
  const KeptBuffers& kept() const { return kept_; }
  std::span<const std::uint8_t> contents_of(const KeptBuffers::Kept& kept) const {
    return buffers_[kept.buffer].contents();
  }
  HandlerTimers& timers() { return timers_; }
  void classify(Packet& packet) override { rules_.classify(packet); }
  bool has_booted() const override { return enabled_; }

  // What lies at each of its node's ports.
  void set_neighbours(std::vector<Neighbour> neighbours) { neighbours_ = std::move(neighbours); }
  const std::vector<Neighbour>& neighbours() const { return neighbours_; }
  void set_host_memory(HostMemory& memory) { host_memory_ = &memory; }
  bool has_host() const { return host_memory_ != nullptr; }

  CpuPort& cpu_port(std::uint32_t cpu) const { return *cpu_ports_[cpu]; }
  std::uint32_t cpu_count() const { return atbs_.size(); }
  std::uint32_t buffer_count() const { return *buffer_count_; }
  std::uint32_t mtu() const { return network().mtu; }
  std::uint32_t window() const { return window_; }

  // By handler ID, for reports.
  void name_handlers(std::vector<std::string> names) { handler_names_ = std::move(names); }
  void name_handler(std::uint32_t id, std::string name);
  // A handler without figures is not checked for leaks or cycles either.
  void measure_handler(std::uint32_t id, HandlerFigures& figures);
  bool has_handler(std::uint32_t id) const { return id < figures_.size() && figures_[id] != nullptr; }
  std::string name_of(const Header& header) const;
  void describe_waits(std::vector<Finding>& findings) const override;

  // For reports and debuggers. A CPU may have no current invocation. The others are ready or wait; if they have run,
  // their registers are in the kernel's frame for their context.
  const Invocation* current(std::uint32_t cpu) const { return cpu_ports_[cpu]->queue().current(); }
  std::vector<const Invocation*> invocations() const;
  weir_runs siblings_of(const Invocation& run) const;
  // Without --check, its payload is as the handler has left it.
  std::shared_ptr<const Trigger> trigger_of(const Invocation& run) const;
  std::span<const std::uint8_t> scratchpad_contents() const { return scratchpad_.contents(); }
  // Lines of text: who holds each buffer, and how much of it has arrived.
  std::string describe_buffers() const;

  // Makes the data buffers an uncached part of that memory. Otherwise they are on the chip, and a load costs nothing.
  void keep_buffers_in(MemoryModel& memory) { buffer_memory_ = &memory; }

  // The steps of dispatch. For packets that come to its port it takes them itself; on a NIC, firmware does.

  // For each CPU, where its ATB has room. It is empty while the invocation must wait for something else.
  using Room = std::vector<std::optional<Atb::Slots>>;
  struct Seat {
    std::uint32_t cpu;
    Atb::Slots slots;
    std::uint32_t entry;
  };

  // Called when dispatch is enabled, and when a run returns.
  std::function<void()> on_change = [] {};
  std::uint32_t entry(std::uint32_t handler) const { return dispatch_->entry(handler); }
  // Ends the run if it is not.
  bool is_valid_invocation(const Packet& packet);
  // It is good until the next call.
  const Room& room_for(const Header& header);
  void start(const Packet& packet, std::span<const Seat> seats) {
    const Call call{packet.header};
    start(packet, call, flow_of(packet, call), seats);
  }

  // Counts a packet of a stream as come, and returns the team that reads it, if any.
  std::shared_ptr<Team> accept(const Packet& data);
  bool starts_block(const Packet& data) const { return (data.header.address - WEIR_STREAM_BASE) % mtu() == 0; }
  bool wants(const Invocation& run, const Packet& data) const {
    return !data.payload.empty() && block_of(data) >= run.released_blocks;
  }
  DataBuffer* buffer_for(const Invocation& run, const Packet& data) {
    return translate(run, run.stream_slots(), block_of(data));
  }
  // The caller has the new buffer's one reference. Sharing adds one.
  std::uint32_t allocate_buffer();
  void share_buffer(Invocation& run, const Packet& data, std::uint32_t buffer);
  void release_buffer(std::uint32_t buffer);
  // All that want the packet must have its buffer mapped.
  void store(const Team& team, const Packet& data);
  // A stream's ask or credit.
  void take_control(const Packet& packet);

 private:
  friend class CpuPort;

  // What a packet is to start. The header is that of an invocation.
  struct Call {
    Header header;
    Role role = Role::plain;
    std::shared_ptr<MatchedMessage> message = {};
    Milestone timer_order = {};
  };

  DispatchUnit& dispatch() const { return *dispatch_; }
  const Checks& checks() const { return checks_; }
  SendUnit& send_unit() { return send_unit_; }
  DataBuffer* translate(const Invocation& invocation, Atb::Slots slots, std::uint32_t block);
  DataBuffer& take_send_buffer();
  // Runs the next start-up function or, if none is left, begins to take invocations.
  void enable();
  void invoke_startup();
  Packet own_invocation(std::uint8_t handler) const;
  void release(Invocation& invocation, std::uint32_t end_offset);
  void finish(Invocation& invocation);

  bool receive(Packet& packet) override;
  void retry();
  bool invoke(const Packet& packet);
  bool try_to_start(const Packet& packet, const Call& call);
  void start(const Packet& packet, const Call& call, std::optional<std::uint64_t> flow, std::span<const Seat> seats);
  Moment ready_time(const Invocation& run, const Packet& packet);
  void open_gate(Invocation& run);
  std::uint32_t window_for(const Header& header) const;
  void begin_record(Invocation& invocation, const Packet& packet, const Call& call);
  void fill(const Packet& packet);
  std::uint16_t take_team_serial();
  std::string name_of_reader(const Header& sender) const;
  void report_overlap(const Header& header, const Invocation* reader, const std::string& what);
  std::uint32_t block_of(const Packet& data) const { return (data.header.address - WEIR_STREAM_BASE) / mtu(); }
  void map(std::uint32_t cpu, Atb::Slots slots, std::uint32_t block, std::uint32_t buffer);
  void map_in_stream(Invocation& run, const Packet& data, std::uint32_t buffer);
  void free_stream_blocks(Invocation& invocation, std::uint32_t end_block);
  std::uint32_t limit_of(const Invocation& invocation) const;
  std::uint32_t take_context();

  // In active_side_packets.cpp.
  bool take_by_rule(Packet& packet);
  Call call_by_rule(const Packet& packet, std::uint8_t handler, Role role = Role::plain,
                    std::shared_ptr<MatchedMessage> message = {}) const;
  void queue_runs_for(Packet packet);
  void queue_run(Packet packet, Call call);
  void fire(HandlerTimers::Name timer, const Milestone& order);
  std::optional<std::uint64_t> flow_of(const Packet& packet, const Call& call) const;
  bool goes_on_in_parts(const Packet& packet, const Call& call) const {
    return call.message && !rules_.of(packet).handles_messages();
  }
  void wait_for_turn(Invocation& run);
  void state_order(const Invocation& run, const Call& call);
  void pass_turn_on(Invocation& run);
  Picos send(const Invocation& sender, Packet&& packet);
  std::uint32_t most_kept() const;
  std::uint32_t keep(Invocation& run);
  void discard(KeptBuffers::Kept& kept);
  void revoke_from_readers(KeptBuffers::Kept& kept, const CpuPort* except);

  Param<std::uint32_t> buffer_count_;
  Param<std::uint32_t> wanted_window_;
  Param<Picos> slice_;
  Choice dispatch_by_;
  const bool dispatches_by_flow_ = *dispatch_by_ == "flow";
  std::uint32_t window_ = 0;
  std::uint32_t largest_window_ = 0;
  std::uint32_t most_invocations_ = 0;

  Checks checks_;
  Slot<DispatchUnit> dispatch_;
  Slot<BufferAdministrator> administrator_;
  SendUnit send_unit_;
  Scratchpad scratchpad_;
  HandlerTimers timers_;
  std::vector<Slot<Atb>> atbs_;
  std::vector<std::unique_ptr<CpuPort>> cpu_ports_;

  // These three are kept from one dispatch to the next, to spare the heap.
  Room room_;
  std::vector<DispatchUnit::CpuLoad> loads_;
  std::vector<Seat> seats_;
  // For each CPU, the size of the run of slots that `room_` has, or 0 if its ATB has changed since.
  std::vector<std::uint32_t> slots_sought_;
  std::vector<std::shared_ptr<Team>> spare_teams_;

  std::vector<DataBuffer> buffers_;
  std::vector<std::unique_ptr<Invocation>> invocations_;  // by number
  Streams streams_;
  Feeds feeds_{port()};
  Rules rules_;
  KeptBuffers kept_;
  Semaphores semaphores_;
  std::vector<Neighbour> neighbours_;
  HostMemory* host_memory_ = nullptr;
  // Runs that the node has brought about itself. They go before any from the network.
  std::deque<std::pair<Packet, Call>> queued_runs_;
  std::map<std::tuple<std::uint64_t, NodeId, std::uint16_t>, std::shared_ptr<MatchedMessage>> open_messages_;
  std::unordered_map<std::uint64_t, Invocation*> last_of_flow_;
  std::unordered_map<std::uint64_t, Milestone> flow_orders_;  // only with --check
  std::uint32_t contexts_used_ = 0;
  std::set<std::uint32_t> free_contexts_;  // among those
  const Picos jitter_ = *simulation().options().jitter;
  Random jitter_random_{*simulation().options().seed, path()};
  MemoryModel* buffer_memory_ = nullptr;
  std::uint64_t triggers_ = 0;
  std::uint16_t next_team_serial_ = 0;
  std::set<std::uint16_t> team_serials_;  // those in use
  Agenda dispatching_{*this};
  Timer retry_timer_{*this, [this] { retry(); }};
  struct Startup {
    std::uint8_t handler;
    std::uint32_t entry;
  };
  std::deque<Startup> startups_;  // those that have not been invoked
  bool starting_ = false;         // one is running
  bool enabled_ = false;
  bool was_enabled_ = false;
  std::array<std::optional<Header>, kLanes> waiting_;  // the invocations that hold their lanes
  bool plain_lane_goes_first_ = false;
  std::vector<std::string> handler_names_;
  std::vector<HandlerFigures*> figures_;  // by handler ID

  Counter invoked_{*this, "invocations", "Handlers started"};
  Counter stream_bytes_{*this, "stream_bytes", "Bytes that arrived in streams"};
  Counter kept_buffers_{*this, "kept_buffers", "Buffers that handlers have kept and not discarded", Counter::Level{},
                        [this] { return kept_.size(); }};
  Counter credits_{*this, "stream_credits", "Credits sent to the senders of streams"};
};

}  // namespace weir
