#pragma once

#include <map>

#include "net/mac_table.hpp"
#include "net/port.hpp"
#include "net/routing_table.hpp"

namespace weir {

class QueuePolicy;

// The part of a switch that forwards packets. Models differ in where packets wait and for how long.
class Crossbar : public Device {
 public:
  static constexpr const char* kKind = "crossbar";
  using Device::Device;

  // Ports are numbered in the order in which they are added.
  Port& add_port(const Config& config);
  std::size_t port_count() const { return ports_.size(); }
  Port& port(std::size_t number) const { return *ports_[number]; }

  // Each gives the port towards another node, or RoutingTable::kNoPort. Without a choice, packets follow the table.
  using Table = std::function<std::uint16_t(NodeId)>;
  using PortChoice = std::function<std::uint16_t(Packet&, bool has_just_entered)>;
  // Where packets can overtake each other, it numbers those that enter the network here. Datagrams that may never
  // arrive get no number, since those behind them would wait for ever.
  enum class Numbering { none, reliable, all };
  void attach(const Attachment& network, Table table, PortChoice choose = {}, Numbering numbering = Numbering::none);

  // Where packets for the switch itself go.
  void set_local_port(std::uint16_t port) { local_port_ = port; }
  // Throws an InputError if the model has no queues for it.
  void follow(QueuePolicy& policy);

  // What lies behind the local port, if that runs packet handlers.
  class Handlers {
   public:
    // Notes in the steering of a packet which rule it matches, if any.
    virtual void classify(Packet& packet) = 0;
    virtual bool has_booted() const = 0;

   protected:
    ~Handlers() = default;
  };
  void set_handlers(Handlers& handlers) { handlers_ = &handlers; }
  // False while a queue is full that handlers have overfilled for packets from there. A NIC asks this for its host.
  bool has_room_for_more_from(std::size_t input, std::size_t level = 0);
  // Called when a packet has left the queue of some port.
  std::function<void()> on_any_room;

 protected:
  // Offers a packet whose header has come in at port `from`, and whose route leads out of port `to`. Either take it,
  // to send() it there sooner or later, and return true; or return false, which holds that lane of the input until
  // its offer_again(). Packets of one lane between two ports must stay in order, and no lane may wait for another.
  virtual bool forward(Packet& packet, std::size_t from, std::size_t to) = 0;

  // A packet has left the queue of some port.
  virtual void room_made() = 0;

  // True if forward() is to wait for a packet's last byte.
  virtual bool takes_whole_packets() const { return false; }

  // A model whose packets wait at their outputs says how many do, and whether forward() would refuse one more.
  virtual bool has_output_queues() const { return false; }
  virtual std::size_t waiting(std::size_t output, Lane lane) const { return port(output).queued(lane); }
  virtual bool is_full(std::size_t output, Lane lane) const { return waiting(output, lane) != 0; }

 private:
  // An input whose packet waits to be let in to a handler.
  struct Caller {
    std::size_t input;
    Lane lane;
  };

  bool route(Packet& packet, std::size_t from);
  void choose_way(Packet& packet, std::size_t from);
  std::uint16_t choose_members(Packet& packet, std::size_t from);
  std::uint16_t port_for(Packet& packet, bool has_just_entered) const {
    return choose_ ? choose_(packet, has_just_entered) : table_(packet.header.destination);
  }
  bool is_for_handler(const Packet& packet, std::size_t from) const;
  bool has_room_for(const Caller& caller);
  void note_overfill(const Packet& packet, std::size_t output);
  bool give_to_handler(Packet& packet, std::size_t from);
  void admit_callers();
  bool replicate(Packet& packet, std::size_t from);
  std::uint16_t port_to(NodeId member) const;
  bool survives_queue(Packet& packet, std::size_t output);
  bool pass(Packet& packet, std::size_t from, std::uint16_t to);
  bool divert(Packet& packet, std::size_t from);

  std::vector<std::unique_ptr<Port>> ports_;
  Attachment network_;
  Table table_;
  PortChoice choose_;
  Numbering numbering_ = Numbering::none;
  QueuePolicy* policy_ = nullptr;
  Handlers* handlers_ = nullptr;
  std::unique_ptr<MacTable> stations_;  // once a frame has come
  std::vector<Caller> callers_;         // oldest first
  // For an input and a level of lanes, the outputs and lanes that its handlers have filled past their room.
  std::map<std::pair<std::size_t, std::size_t>, std::set<std::pair<std::size_t, Lane>>> overfilled_;
  bool callers_go_first_ = false;
  std::map<std::tuple<std::size_t, NodeId, Lane>, std::uint64_t> sequences_;  // by input, destination and lane
  std::uint16_t local_port_ = RoutingTable::kNoPort;
  Counter forwarded_{*this, "packets", "Packets forwarded"};
};

}  // namespace weir
