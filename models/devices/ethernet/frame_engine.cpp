#include "devices/ethernet/frame_engine.hpp"

#include <fmt/format.h>

namespace weir {

FrameEngine::FrameEngine(const sc_module_name& name, const Config& config, Bridge& bridge)
    : Device(name, config), bridge_(bridge) {
  bridge.install(*this);
}

void FrameEngine::plug(EthernetPort& far_end) {
  if (port_.port().is_connected())
    throw InputError(
        fmt::format("{} cannot have the wire of {}: it is taken", far_end.port().config().parent()->path(), path()));
  Port::connect(port_.port(), far_end.port(), *wire_);
}

bool FrameEngine::take(const Order& order) {
  if (order.command.operation == WEIR_RECEIVE_FRAME) {
    buffers_.push_back(order);
    match();
    return true;
  }
  if (order.command.operation != WEIR_SEND_FRAME) return false;
  to_send_.push_back(order);
  timer_.no_later_than(now());
  return true;
}

void FrameEngine::advance() {
  for (; !gathering_.empty() && gathering_.front().missing == 0; gathering_.pop_front()) transmit(gathering_.front());
  while (!leaving_.empty() && leaving_.front() <= now()) leaving_.pop_front();
  for (; !to_send_.empty() && gathering_.size() + leaving_.size() < *ahead_; to_send_.pop_front())
    gather(to_send_.front());
  if (!to_send_.empty() && !leaving_.empty()) timer_.no_later_than(leaving_.front());
}

void FrameEngine::gather(const Order& order) {
  const Command& command = order.command;
  Outgoing& frame = gathering_.emplace_back(Outgoing{order.ending(command.length + command.more_length)});
  const auto into = [this, &frame](std::size_t piece) {
    return [this, &frame, piece](std::vector<std::uint8_t> bytes, Picos time) {
      frame.pieces[piece] = std::move(bytes);
      frame.fetched = std::max(frame.fetched, time);
      if (--frame.missing == 0) timer_.no_later_than(now());
    };
  };
  bridge_.fetch(command.from, command.length, into(0));
  bridge_.fetch(command.more, command.more_length, into(1));
}

void FrameEngine::transmit(Outgoing& frame) {
  auto& [bytes, more] = frame.pieces;
  bytes.insert(bytes.end(), more.begin(), more.end());
  const Picos ready = std::max(frame.fetched, leaving_.empty() ? now() : leaving_.back());
  leaving_.push_back(port_.port().is_connected() ? port_.send(std::move(bytes), ready) : ready);
  bridge_.signal(frame.ending, leaving_.back());
}

void FrameEngine::match() {
  for (; !received_.empty() && !buffers_.empty(); received_.pop_front(), buffers_.pop_front()) {
    const Order& buffer = buffers_.front();
    const auto length =
        static_cast<std::uint32_t>(std::min<std::size_t>(received_.front().size(), buffer.command.length));
    ++received_frames_;
    received_bytes_ += length;
    bridge_.ship({.to = buffer.command.to,
                  .length = length,
                  .bytes = std::move(received_.front()),
                  .ending = buffer.ending(length)});
  }
}

void FrameEngine::describe_waits(std::vector<Finding>& findings) const {
  if (!received_.empty())
    findings.push_back({this, fmt::format("waits for a buffer for a frame, the first of {}", received_.size())});
}

std::vector<FrameEngine*> frame_engines(const Component& node) {
  std::vector<FrameEngine*> engines;
  for (const Component* other : node.config().parent()->children()) {
    for (Component* block : other->children()) {
      if (auto* engine = dynamic_cast<FrameEngine*>(block)) engines.push_back(engine);
    }
  }
  return engines;
}

}  // namespace weir
