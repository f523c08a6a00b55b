#pragma once

#include <vector>

#include "net/packet.hpp"

namespace weir {

// A point in the order that hardware gives to invocations, such as "the flow's last packet is done". It is no part of
// the hardware, and only tells the race checker of that order.
class Milestone {
 public:
  // It takes no memory until this is called, and only then do copies stand for the same milestone.
  const std::shared_ptr<SharedHistory>& history() const {
    if (!history_) history_ = std::make_shared<SharedHistory>();
    return history_;
  }

 private:
  mutable std::shared_ptr<SharedHistory> history_;
};

// What started an invocation, for reports.
struct Trigger {
  const Component* node = nullptr;
  std::uint64_t number = 0;  // from 1, among those that have started a handler of the user's on that node
  Picos arrived{0};
  std::string sender;
  std::vector<std::uint8_t> payload;
};

// One invocation, as --check follows it.
class Strand {
 public:
  virtual ~Strand() = default;

  // It first runs only when all that ends before this milestone has returned.
  virtual void starts_after(const Milestone& milestone) = 0;
  virtual void ends_before(const Milestone& milestone) = 0;
  // All that it has done so far. A packet with this in its lineage starts an invocation that comes after it.
  virtual SharedHistory history() = 0;
  // From now on, it comes after that.
  virtual void learns(const SharedHistory& history) = 0;

  virtual void takes_cpu() = 0;
  // It waits in a call, where its author expects others to run.
  virtual void yields() = 0;
  // Those bytes, at its own addresses, leave the node.
  virtual void sends(std::uint32_t address, std::uint32_t length) = 0;
  virtual void receives_in_send_buffer(std::uint32_t length) = 0;
  virtual void returns() = 0;

  virtual std::shared_ptr<const Trigger> trigger() const = 0;
};

}  // namespace weir
