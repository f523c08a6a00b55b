#include "system/computer/parts/handlers_part.hpp"

#include "system/computer/computer.hpp"

namespace weir {
namespace {

class HandlersPart final : public Part {
 public:
  explicit HandlersPart(Computer& computer) : block_(make<HandlerBlock>(computer.child("active"), 64U)) {
    computer.connect(block_->handlers.active_side(), HandlerBlock::kKinds);
  }

  const Param<Bytes>* mtu() const override { return &block_->mtu; }
  void attach(const Attachment& network, Fabric& fabric) override {
    block_->handlers.active_side().set_neighbours(fabric.neighbours_of(network.self));
  }
  void load(Environment& environment) override { block_->handlers.load(environment, true); }
  std::optional<bool> is_stuck(const Component& waiter) const override { return block_->is_stuck(waiter); }

 private:
  std::unique_ptr<HandlerBlock> block_;
};

}  // namespace

std::unique_ptr<Part> make_handlers(Computer& computer) { return std::make_unique<HandlersPart>(computer); }

}  // namespace weir
