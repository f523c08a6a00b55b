// A bridge's registers, and the commands that it carries out.
#include "devices/bridge/bridge.hpp"

#include <fmt/format.h>

#include <weir/abi/memory_map.h>

namespace weir {

namespace {

// Enough to keep the link busy, and few enough that a command soon gets its turn.
constexpr std::uint32_t kPacketsQueued = 4;
// Within a node, data is not bound by the fabric's MTU.
constexpr std::uint32_t kLocalPacketBytes = 2048;

}  // namespace

Bridge::Bridge(const sc_module_name& name, const Config& config, Ram& ram, std::uint32_t harts)
    : Endpoint(name, config),
      dma_(*this, "dma", WEIR_RAM_BASE, ram.size()),
      queues_(*this, dma_, ram, harts),
      outbox_(port(), network(), kPacketsQueued) {
  dma_.socket.bind(ram.add_port());
  for (std::uint32_t hart = 0; hart < harts; ++hart) add_registers(hart);
  outbox_.deliver_locally([this](Packet packet) { take(packet); }, kLocalPacketBytes);
}

void Bridge::add_registers(std::uint32_t hart) {
  Registers& page = *registers_.emplace_back(std::make_unique<Registers>(fmt::format("registers{}", hart).c_str()));
  page.on_write(WEIR_CLUSTER_POST, [this](std::uint32_t address, Access& access) { post(address, access); });
  page.on_write(WEIR_CLUSTER_OPEN_QUEUE,
                [this](std::uint32_t address, Access& access) { open_queue(address, access); });
  page.on_write(WEIR_CLUSTER_ACKNOWLEDGE, [this, hart](std::uint32_t, Access& access) {
    access.take(*register_time_);
    interrupt(hart).set(false);
  });
  page.on_read(WEIR_CLUSTER_HARTS, [this](Access& access) {
    access.take(*register_time_);
    return queues_.harts();
  });
}

void Bridge::open_queue(std::uint32_t address, Access& access) {
  access.take(*register_time_);
  weir_event_queue queue{};
  if (!dma_.reaches(address, sizeof queue)) return access.refuse("opened a queue whose record is not in memory");
  dma_.read(address, &queue, sizeof queue, access.time());
  if (const std::string problem = queues_.open(queue); !problem.empty()) access.refuse(problem);
}

void Bridge::post(std::uint32_t address, Access& access) {
  access.take(*register_time_);
  Command command{};
  if (!dma_.reaches(address, sizeof command)) return access.refuse("posted a command that is not in memory");
  last_posted_ = std::max(last_posted_, dma_.read(address, &command, sizeof command, access.time()));
  if (const std::string problem = problem_with(command, network()); !problem.empty()) return access.refuse(problem);
  ++commands_;
  ++posted_;
  agenda_.at(last_posted_, [this, command] {
    --posted_;
    const std::uint32_t performer = performer_of(command);
    performer == network().self ? perform({command, network().self})
                                : emit(packet_for(performer, WEIR_KIND_REMOTE_COMMAND, command));
  });
  check_backlog();
}

void Bridge::perform(const Order& order) {
  const Command& command = order.command;
  if (command.operation == WEIR_COPY) {
    if (check_reach(command.from.address, command.length, "read", order.poster))
      ship({.to = command.to,
            .length = command.length,
            .from = command.from.address,
            .ending = order.ending(command.length)});
  } else if (engine_ == nullptr || !engine_->take(order)) {
    simulation().fault(
        {config().parent(),
         fmt::format("got {} from {}, but has no {}", describe_operation(command.operation),
                     network().name_of(order.poster), command.operation < WEIR_READ_DISK ? "wire" : "disk")});
  }
  check_backlog();
}

void Bridge::fetch(Place from, std::uint32_t length, Fetched fetched) {
  if (length == 0) return fetched({}, now());
  if (from.node != network().self) {
    fetches_[from.node].push_back({length, std::move(fetched)});
    Packet request = packet_for(from.node, WEIR_KIND_REMOTE_READ, length);
    request.header.address = from.address;
    return emit(std::move(request));
  }
  if (!check_reach(from.address, length, "read", network().self)) return;
  std::vector<std::uint8_t> bytes(length);
  const Picos done = dma_.read(from.address, bytes.data(), length, now());
  fetched(std::move(bytes), done);
}

void Bridge::signal(const Ending& ending, Picos time) {
  if (!ending.is_silent()) agenda_.at(time, [this, ending] { raise(ending); });
}

void Bridge::raise(const Ending& ending) {
  for (const weir_signal& signal : ending.signals) {
    if (signal.queue == 0) continue;
    const weir_event event{signal.value, ending.length, ending.poster, 1};
    if (signal.node == network().self) {
      queues_.add(signal.queue, event);
      continue;
    }
    Packet packet = packet_for(signal.node, WEIR_KIND_REMOTE_EVENT, event);
    packet.header.tag = signal.queue;
    emit(std::move(packet));
  }
  check_backlog();
}

bool Bridge::check_reach(std::uint32_t address, std::uint32_t length, const char* verb, NodeId asker) {
  if (dma_.reaches(address, length)) return true;
  simulation().fault({this, fmt::format("was asked by {} to {} {} bytes at {:#x}, which are not in memory",
                                        network().name_of(asker), verb, length, address)});
  return false;
}

// Or a program that never waits would fill the simulator's memory.
void Bridge::check_backlog() {
  const std::size_t waiting =
      std::max({posted_, shipments_, port().queued(plain_lane), engine_ != nullptr ? engine_->waiting() : 0});
  if (waiting > WEIR_MAX_COMMANDS)
    simulation().fault({this, fmt::format("has more than {} commands waiting", WEIR_MAX_COMMANDS)});
}

}  // namespace weir
