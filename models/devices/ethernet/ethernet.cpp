#include "devices/ethernet/ethernet.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/tracer.hpp"

namespace weir {

EthernetPort::EthernetPort(const Config& config, Receiver receiver)
    : EthernetPort(sc_core::sc_gen_unique_name("ethernet"), config, std::move(receiver)) {}

EthernetPort::EthernetPort(const sc_module_name& name, const Config& config, Receiver receiver)
    : Device(name, config), receiver_(std::move(receiver)) {}

void EthernetPort::connect(EthernetPort& a, EthernetPort& b, const EthernetWire& wire) {
  a.peer_ = &b;
  b.peer_ = &a;
  a.wire_ = b.wire_ = &wire;
  a.timeline().add_input(b.timeline(), wire.latency());
  b.timeline().add_input(a.timeline(), wire.latency());
}

Picos EthernetPort::send(Frame frame, Picos earliest) {
  const Picos start = start_after(std::max(earliest, now()), Moment{busy_until_, {this, "the wire"}}).time;
  busy_until_ = start + wire_->time_for(frame);
  ++frames_;
  bytes_ += frame.size();
  busy_ += (busy_until_ - start).count();
  if (on_departure) on_departure(frame, start);
  if (Tracer* tracer = Tracer::active)
    tracer->span(*this, fmt::format("frame, {} B", frame.size()), start, busy_until_);
  peer_->incoming_.emplace_back(busy_until_ + wire_->latency(), std::move(frame));
  peer_->arrival_.no_later_than(peer_->incoming_.front().first);
  return start;
}

void EthernetPort::deliver() {
  Frame frame = std::move(incoming_.front().second);
  incoming_.pop_front();
  if (!incoming_.empty()) arrival_.at(incoming_.front().first);
  receiver_(std::move(frame));
}

std::vector<EthernetJack*> ethernet_jacks(const Component& node) {
  std::vector<EthernetJack*> jacks;
  for (Component* other : node.config().parent()->children()) {
    if (auto* jack = dynamic_cast<EthernetJack*>(other)) jacks.push_back(jack);
  }
  return jacks;
}

}  // namespace weir
