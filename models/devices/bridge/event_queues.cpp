#include "devices/bridge/event_queues.hpp"

#include <bit>
#include <cstring>
#include <fmt/format.h>

#include <weir/abi/memory_map.h>

namespace weir {

std::string EventQueues::open(const weir_event_queue& queue) {
  if (queue.number == 0 || queue.number >= WEIR_EVENT_QUEUES)
    return fmt::format("opened event queue {}, but they are 1 to {}", queue.number, WEIR_EVENT_QUEUES - 1);
  if (queue.entries == 0 || queue.ring % sizeof(weir_event) != 0 ||
      !dma_.reaches(queue.ring, std::uint64_t{queue.entries} * sizeof(weir_event))) {
    return fmt::format("opened a ring of {} events at {:#x}, which is empty, misaligned or not in memory",
                       queue.entries, queue.ring);
  }
  if (std::bit_width(queue.harts) > harts())
    return fmt::format("opened a queue for the harts {:#x}, but the node has {}", queue.harts, harts());
  const Queue before = std::exchange(queues_[queue.number], {queue, 0, {}});
  for (const weir_event& event : before.early) add(queue.number, event);
  return "";
}

void EventQueues::add(std::uint16_t number, const weir_event& event) {
  Queue& queue = queues_[number];
  if (queue.layout.entries == 0) {
    if (queue.early.size() < WEIR_MAX_COMMANDS) return queue.early.push_back(event);
    return owner_.simulation().fault(
        {&owner_, fmt::format("has more than {} events for queue {}, which is not open", WEIR_MAX_COMMANDS, number)});
  }
  const std::uint32_t address = queue.layout.ring + queue.next * sizeof event;
  weir_event present{};
  std::memcpy(&present, ram_.peek(address - WEIR_RAM_BASE, sizeof present).data(), sizeof present);
  if (present.valid != 0) {
    return owner_.simulation().fault({&owner_, fmt::format("has an event for queue {}, whose {} entries are all unread",
                                                           number, queue.layout.entries)});
  }
  queue.next = (queue.next + 1) % queue.layout.entries;
  ++events_;
  const Picos written = dma_.write(address, &event, sizeof event, now());
  if (queue.layout.harts == 0) return;
  agenda_.at(written, [this, mask = queue.layout.harts] {
    for (std::uint32_t hart = 0; hart < harts(); ++hart) {
      if ((mask >> hart & 1) != 0) interrupts_[hart].set(true);
    }
  });
}

void EventQueues::describe_waits(std::vector<Finding>& findings) const {
  for (std::size_t number = 0; number < queues_.size(); ++number) {
    if (const std::size_t count = queues_[number].early.size(); count != 0)
      findings.push_back({&owner_, fmt::format("waits for queue {} to be opened; events held: {}", number, count)});
  }
}

}  // namespace weir
