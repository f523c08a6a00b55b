#pragma once

#include <weir/abi/cluster.h>

#include "kernel/agenda.hpp"
#include "memory/dma.hpp"
#include "memory/ram.hpp"

namespace weir {

// The rings in a node's memory through which a bridge tells software that commands have ended.
class EventQueues {
 public:
  // Its counter belongs to `owner`.
  EventQueues(Device& owner, Dma& dma, const Ram& ram, std::uint32_t harts)
      : owner_(owner), dma_(dma), ram_(ram), interrupts_(harts) {}

  Wire& interrupt(std::uint32_t hart) { return interrupts_[hart]; }
  std::uint32_t harts() const { return interrupts_.size(); }

  // Returns what is wrong with it, or nothing.
  std::string open(const weir_event_queue& queue);
  void add(std::uint16_t number, const weir_event& event);

  void describe_waits(std::vector<Finding>& findings) const;

 private:
  struct Queue {
    weir_event_queue layout{};
    std::uint32_t next = 0;
    std::vector<weir_event> early;  // they came before it was open
  };

  Device& owner_;
  Dma& dma_;
  const Ram& ram_;
  std::vector<Wire> interrupts_;
  std::array<Queue, WEIR_EVENT_QUEUES> queues_;
  Agenda agenda_{owner_};
  Counter events_{owner_, "events", "Events written to this node's queues"};
};

}  // namespace weir
