#pragma once

#include "bus/registers.hpp"
#include "devices/bridge/burst_reader.hpp"
#include "devices/bridge/event_queues.hpp"
#include "devices/bridge/packets.hpp"
#include "net/endpoint.hpp"
#include "net/outbox.hpp"

namespace weir {

// Bytes on their way out of a bridge, from its node's memory or from a device. Each destination gets its own in order.
struct Shipment {
  Place to;
  std::uint32_t length;
  std::uint32_t from = 0;                // an address in memory, if there are no `bytes`
  std::vector<std::uint8_t> bytes = {};  // a device's
  std::uint8_t kind = WEIR_KIND_REMOTE_WRITE;
  Ending ending = {};
  std::function<void()> left = {};  // must not ship anything itself
};

// The hardware behind a bridge that serves the commands for a wire or a disk.
class Engine {
 public:
  virtual ~Engine() = default;

  // False if the operation is not for such a device.
  virtual bool take(const Order& order) = 0;
  virtual std::size_t waiting() const = 0;
};

// Joins a node's memory bus to the I/O fabric. It takes commands from its harts and from other bridges, serves remote
// reads and writes, and writes events.
class Bridge final : public Endpoint {
 public:
  // Called with the bytes, and the time by which they have all come.
  using Fetched = std::function<void(std::vector<std::uint8_t>, Picos)>;

  Bridge(const sc_module_name& name, const Config& config, Ram& ram, std::uint32_t harts);

  TargetSocket& registers(std::uint32_t hart) { return registers_[hart]->socket; }
  Wire& interrupt(std::uint32_t hart) { return queues_.interrupt(hart); }
  void install(Engine& engine) { engine_ = &engine; }

  // For the engine. `fetched` may be called at once.
  void fetch(Place from, std::uint32_t length, Fetched fetched);
  void ship(Shipment shipment);
  void signal(const Ending& ending, Picos time);

  void describe_waits(std::vector<Finding>& findings) const override { queues_.describe_waits(findings); }

 private:
  class ShipmentTransfer;

  struct Fetch {
    std::uint32_t length;
    Fetched fetched;
    std::vector<std::uint8_t> bytes = {};
  };

  void add_registers(std::uint32_t hart);
  void post(std::uint32_t address, Access& access);
  void open_queue(std::uint32_t address, Access& access);
  void perform(const Order& order);
  bool check_reach(std::uint32_t address, std::uint32_t length, const char* verb, NodeId asker);
  void check_backlog();

  void emit(Packet packet);
  bool receive(Packet& packet) override;
  bool has_room_to_write();
  void take(Packet& packet);
  void write(const Packet& packet);
  void take_reply(const Packet& packet);
  void raise(const Ending& ending);

  Dma dma_;
  EventQueues queues_;
  BurstReader reader_{*this, dma_, [this] { outbox_.pump(); }};
  Outbox outbox_;
  std::size_t shipments_ = 0;  // that have not left
  Engine* engine_ = nullptr;
  std::vector<std::unique_ptr<Registers>> registers_;

  Agenda agenda_{*this};
  std::size_t posted_ = 0;  // commands that are still on their way from memory
  Picos last_posted_{0};
  Picos landed_{0};                                   // when all writes so far are in memory
  std::deque<std::pair<Picos, std::size_t>> writes_;  // when each is, and its bytes
  std::size_t write_bytes_ = 0;
  Timer room_timer_{*this, [this] { port().offer_again(plain_lane); }};
  std::map<NodeId, std::deque<Fetch>> fetches_;  // a node answers them in order

  Param<Picos> register_time_{
      *this, "register_time", 30ns, "An uncached access to a register", assumed("four bus cycles"), {{1ns, 1s}}};
  Counter commands_{*this, "commands", "Commands posted by this node's harts"};
  Counter written_bytes_{*this, "written_bytes", "Data written to this node's memory, without events"};
};

}  // namespace weir
