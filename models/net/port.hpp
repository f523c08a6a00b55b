#pragma once

#include <array>
#include <list>
#include <set>

#include "base/prefetch.hpp"
#include "kernel/device.hpp"
#include "net/credits.hpp"
#include "net/link.hpp"
#include "net/resequencer.hpp"

namespace weir {

class LinkFaults;
class PortSockets;

// One end of a link. A packet leaves only with a credit for its lane, which comes back when the far owner takes it.
// Two ports call each other, unless they are given PortSockets.
class Port final : public Component {
 public:
  // Offered each packet once its header has arrived. It takes the packet and returns true, or returns false, which
  // holds that lane until offer_again().
  using Receiver = std::function<bool(Packet&)>;

  // It must be inside a device, and may be added after that is built.
  Port(const Config& config, Receiver receiver);
  ~Port() override;

  // For --pcap: sees each packet once, with the time at which it leaves the port of the device that made it.
  static inline std::function<void(const Packet&, Picos)> on_departure;

  Simulation& simulation() const { return *enclosing<Simulation>(); }
  Timeline& timeline() const { return timeline_; }

  enum class Span { within_node, between_nodes };
  static void connect(Port& a, Port& b, const Link& link, Span span = Span::within_node);
  bool is_connected() const { return peer_ != nullptr; }
  // Between two switches, packets keep their level of lanes, or go up one at a dateline. Anywhere else they go back to
  // the first level.
  void lead_to_switch(bool is_dateline, const std::set<Picos>& route_changes);
  bool leads_to_switch() const { return leads_to_switch_; }
  // Its owner is a crossbar, so packets are not put back in order here.
  void pass_packets_on() { passes_packets_on_ = true; }
  // From now on a packet is offered only when its last byte has arrived.
  void offer_whole_packets() { offers_whole_ = true; }

  // For --check. It hears of each packet that arrives, and gives a history to each that is born here.
  void post(Messenger& messenger) { messenger_ = &messenger; }
  Messenger* messenger() const { return messenger_; }

  // Queues a packet, which may start at its `head`. The owner bounds the queue.
  void send(Packet&& packet);
  void send(const Packet& packet) { send(Packet(packet)); }
  std::size_t queued(Lane lane) const;
  // Those that are not the first of their lanes.
  std::size_t queued_behind() const { return queued_ - busy_lanes_; }
  // Packets that wait here, or whose credits are not yet back.
  std::size_t backlog() const;
  // When the link has finished with the packets that have left the queues.
  Picos busy_until() const { return busy_until_; }
  Moment free_again() const { return {busy_until_, {this, "the link"}}; }
  std::uint64_t packets() const { return packets_.value(); }
  std::uint64_t corrupted() const { return noise_ ? noise_->corrupted() : 0; }

  // Called when a packet that had to queue has left.
  void on_room(std::function<void()> callback) { room_ = std::move(callback); }
  // The same, before the callback that it has already.
  void also_on_room(std::function<void()> callback);
  // Offered each packet that waits here once the link is known to be down. It returns false if it has no other way.
  void on_outage(Receiver divert) { divert_ = std::move(divert); }

  void offer_again(Lane lane);

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  friend class PortSockets;

  // A packet goes from one list to the next without being copied, and an idle lane holds no memory.
  using Queue = std::list<Packet>;

  struct LaneState {
    Queue incoming;
    std::unique_ptr<Packet> sorted;  // It came early, and is now next. Its credit has gone back.
    bool held = false;
    Queue outgoing;
    Credits credits;
  };

  std::size_t lane_count() const { return kLanes + higher_lanes_.size(); }
  LaneState& at(std::size_t lane) { return lane < kLanes ? first_lanes_[lane] : *higher_lanes_[lane - kLanes]; }
  const LaneState& at(std::size_t lane) const { return const_cast<Port*>(this)->at(lane); }
  LaneState& state_of(std::size_t lane) { return lane < kLanes ? first_lanes_[lane] : higher_state_of(lane); }
  LaneState& higher_state_of(std::size_t lane);
  void enqueue(Packet&& packet);
  Picos earliest_time(const LaneState& lane) const;
  Moment earliest_start(const LaneState& lane) const;
  void on_send_timer();
  bool transmit_next();
  bool transmit(LaneState& lane, Picos earliest);
  Link::Passage pass(const Packet& packet, Picos earliest) const;
  Link::Passage pass_with_noise(Packet& packet, Picos earliest);
  void put_on_wire(Queue& queue, const Link::Passage& passage);
  bool is_known_down() const;
  void await_other_routes();
  bool divert_waiting();
  Tracer::Track track();

  // These two are the far end's calls. The first takes the front of that queue.
  void arrive(Queue& from);
  void take_credit(Lane lane, Picos arrival);
  // Among thousands of nodes, the far end has left the simulating machine's cache.
  void prefetch_for_use() const { prefetch_between(&higher_lanes_, &first_lanes_[invoke_lane]); }
  Moment offer_time(const Packet& packet) const;
  void deliver_all();
  void deliver(std::size_t lane);
  bool hand_over(LaneState& state, Packet& packet);

  // The places of packets that have been delivered. Using them again is quicker than the heap.
  static inline Queue spare_places;

  Timeline& timeline_;
  Receiver receiver_;
  const Link* link_ = nullptr;
  Port* peer_ = nullptr;
  PortSockets* sockets_ = nullptr;
  Messenger* messenger_ = nullptr;
  std::unique_ptr<LinkNoise> noise_;
  std::unique_ptr<LinkFaults> faults_;
  std::vector<std::unique_ptr<LaneState>> higher_lanes_;  // They are made when first used.
  std::uint32_t queued_ = 0;                              // in all lanes
  std::uint32_t busy_lanes_ = 0;                          // those with packets to send
  std::uint32_t last_lane_ = 0;
  std::uint32_t arrived_ = 0;  // and not yet taken, in all lanes
  Picos busy_until_{0};
  Picos down_until_{0};  // Set once a packet has met the outage.
  bool leaves_node_ = false;
  bool leads_to_switch_ = false;
  bool passes_packets_on_ = false;
  bool ends_dateline_ = false;
  bool offers_whole_ = false;
  std::uint32_t credits_ = 0;
  Counter packets_{*this, "packets", "Packets sent"};
  Counter bytes_{*this, "sent_bytes", "Bytes sent, with headers"};
  Counter busy_{*this, "busy_ps", "Time spent sending"};
  Timer arrival_timer_{*this, timeline_, [this] { deliver_all(); }, Timer::Kind::arrival};
  std::array<LaneState, kLanes> first_lanes_;

  // An uncongested packet touches none of the rest.
  Timer send_timer_{*this, timeline_, [this] { on_send_timer(); }};
  Receiver divert_;
  std::function<void()> room_;
  const std::set<Picos>* route_changes_ = nullptr;
  std::unique_ptr<std::string> track_name_;
  std::unique_ptr<Resequencer> resequencer_;
  Counter credit_wait_{*this, "credit_wait_ps", "Time that the link stood idle while a packet waited for a credit"};
  Counter held_{*this, "held", "Times that an arriving packet had to wait for room"};
  Counter retries_{*this, "retries", "Packets sent again, because the link lost or spoilt them, or failed"};
  Counter reordered_{*this, "reordered", "Packets that came ahead of an earlier one, and waited for it"};
};

}  // namespace weir
