#pragma once

#include "bus/registers.hpp"
#include "devices/bridge/event_queues.hpp"
#include "devices/bridge/shipper.hpp"
#include "net/junction.hpp"

namespace weir {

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
  Junction& junction() { return junction_; }
  void install(Engine& engine) { engine_ = &engine; }
  void attach(const Attachment& network) override;

  // For the engine. `fetched` may be called at once.
  void fetch(Place from, std::uint32_t length, Fetched fetched);
  void ship(Shipment shipment);
  void signal(const Ending& ending, Picos time);

  std::uint64_t io_bytes() const { return shipper_.read_bytes() + written_bytes_.value(); }
  void describe_waits(std::vector<Finding>& findings) const override { queues_.describe_waits(findings); }

 private:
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
  Shipper shipper_{*this, dma_, port(), network(), [this](Packet packet) { emit(std::move(packet)); }};
  Junction junction_{*this, &port(), network()};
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
