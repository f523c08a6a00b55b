#pragma once

#include <array>
#include <set>

#include "base/ring.hpp"
#include "bus/sockets.hpp"
#include "kernel/device.hpp"
#include "net/link.hpp"
#include "net/resequencer.hpp"

namespace weir {

// One end of a link. A packet leaves only with a credit for its lane, which comes back when the far owner takes it.
class Port final : public Device {
 public:
  // Offered each packet once its header has arrived. It takes the packet and returns true, or returns false, which
  // holds that lane until offer_again().
  using Receiver = std::function<bool(Packet&)>;

  // A port may be added to a device after that is built, so it takes its SystemC name from its path.
  Port(const Config& config, Receiver receiver);

  // For --pcap: sees each packet once, with the time at which it leaves the port of the device that made it.
  static inline std::function<void(const Packet&, Picos)> on_departure;

  static void connect(Port& a, Port& b, const Link& link);
  // Between two switches, packets keep their level of lanes, or go up one at a dateline. Anywhere else they go back to
  // the first level, and into their order.
  void lead_to_switch(bool is_dateline, const std::set<Picos>& route_changes);
  bool leads_to_switch() const { return leads_to_switch_; }

  // Queues a packet, which may start at its `head`. The owner bounds the queue.
  void send(Packet packet);
  std::size_t queued(Lane lane) const;
  // Those that are not the first of their lanes.
  std::size_t queued_behind() const { return queued_ - busy_lanes_; }
  // Packets that wait here, or whose credits are not yet back.
  std::size_t backlog() const;
  // When the link has finished with the packets that have left the queues.
  Picos busy_until() const { return busy_until_; }
  Moment free_again() const { return {busy_until_, {this, "the link"}}; }

  // Called when a packet that had to queue has left.
  void on_room(std::function<void()> callback) { room_ = std::move(callback); }
  // Offered each packet that waits here once the link is known to be down. It returns false if it has no other way.
  void on_outage(Receiver divert) { divert_ = std::move(divert); }

  void offer_again(Lane lane);

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  struct LaneState {
    Ring<Packet> outgoing;
    Ring<Picos> credits;  // when each of those that have been used is back, as far as that is known
    std::uint32_t unused_credits = 0;
    bool held = false;
    Ring<Packet> incoming;
    std::unique_ptr<Packet> sorted;  // It came early, and is now next. Its credit has gone back.

    Picos next_credit() const { return unused_credits != 0 ? Picos{0} : credits.empty() ? kNever : credits.front(); }
  };

  Port(const sc_module_name& name, const Config& config, Receiver receiver);

  std::size_t lane_count() const { return kLanes + higher_lanes_.size(); }
  LaneState& at(std::size_t lane) { return lane < kLanes ? first_lanes_[lane] : *higher_lanes_[lane - kLanes]; }
  const LaneState& at(std::size_t lane) const { return const_cast<Port*>(this)->at(lane); }
  LaneState& state_of(std::size_t lane);
  Moment earliest_start(const LaneState& lane) const;
  void on_send_timer();
  bool transmit_next();
  bool transmit(LaneState& lane, Picos earliest);
  Packet take_first(LaneState& lane);
  void put_on_wire(Packet& packet, const Link::Passage& passage);
  bool is_known_down() const;
  void await_other_routes();
  bool divert_waiting();
  void trace(Packet& packet, const Link::Passage& passage);

  void transport(Transaction& transaction, sc_core::sc_time& delay);
  void deliver(std::size_t lane);
  bool hand_over(LaneState& state, Packet& packet);

  InitiatorSocket out_{"out"};
  TargetSocket in_;
  Receiver receiver_;
  Receiver divert_;
  std::function<void()> room_;
  const Link* link_ = nullptr;
  const std::set<Picos>* route_changes_ = nullptr;
  Port* peer_ = nullptr;
  std::string track_name_;
  std::vector<std::unique_ptr<LaneState>> higher_lanes_;  // They are made when first used.
  std::uint32_t credits_ = 0;
  std::size_t queued_ = 0;      // in all lanes
  std::size_t busy_lanes_ = 0;  // those with packets to send
  std::size_t last_lane_ = 0;
  Picos busy_until_{0};
  Picos down_until_{0};  // Set once a packet has met the outage.
  bool leads_to_switch_ = false;
  bool ends_dateline_ = false;
  Transaction transaction_;
  Timer send_timer_{*this, [this] { on_send_timer(); }};
  Timer arrival_timer_;
  std::array<LaneState, kLanes> first_lanes_;
  Resequencer resequencer_;

  Counter packets_{*this, "packets", "Packets sent"};
  Counter bytes_{*this, "sent_bytes", "Bytes sent, with headers"};
  Counter busy_{*this, "busy_ps", "Time spent sending"};
  Counter credit_wait_{*this, "credit_wait_ps", "Time that the link stood idle while a packet waited for a credit"};
  Counter held_{*this, "held", "Times that an arriving packet had to wait for room"};
  Counter resent_{*this, "resent", "Packets that were on the wire when the link failed, and were sent again"};
  Counter reordered_{*this, "reordered", "Packets that came ahead of an earlier one, and waited for it"};
};

}  // namespace weir
