#pragma once

#include <array>

#include <weir/abi/nic.h>

#include "bus/core_access.hpp"
#include "kernel/agenda.hpp"
#include "net/port.hpp"

namespace weir {

// The packets that wait for a NIC's firmware: one for each lane of each source, shown once its last byte is in.
class NicInputs {
 public:
  NicInputs(Device& owner, std::function<void()> changed) : agenda_(owner), changed_(std::move(changed)) {}

  // As Port::Receiver.
  bool offer(weir_nic_source source, Port& port, Packet& packet) {
    const std::size_t number = source * kLanes + packet.lane();
    Input& input = inputs_[number];
    if (input.port != nullptr) return false;
    input = {&port, std::move(packet)};
    agenda_.at(input.packet.tail, [this, number] {
      full_ |= 1U << number;
      changed_();
    });
    return true;
  }

  // Before a packet leaves its input, whose place the next one takes.
  std::function<void(const Packet&)> on_take = [](const Packet&) {};

  // A bit for each input.
  std::uint32_t full() const { return full_; }
  const Packet& at(std::uint32_t number) const { return inputs_[number].packet; }

  void select(std::uint32_t number) { selected_ = number; }

  // Refuses the access if there is none.
  const Packet* selected(Access& access) const {
    if (selected_ < inputs_.size() && (full_ >> selected_ & 1) != 0) return &inputs_[selected_].packet;
    access.refuse("the firmware has selected no input that holds a packet");
    return nullptr;
  }

  // The selected packet, which must be there.
  Packet take() {
    on_take(inputs_[selected_].packet);
    Input taken = std::exchange(inputs_[selected_], {});
    full_ &= ~(1U << selected_);
    taken.port->offer_again(taken.packet.lane());
    return std::move(taken.packet);
  }

 private:
  struct Input {
    Port* port = nullptr;  // null while it is empty
    Packet packet;
  };

  static_assert(WEIR_NIC_CONTROL_LANE == int{control_lane} && WEIR_NIC_PLAIN_LANE == int{plain_lane} &&
                WEIR_NIC_INVOKE_LANE == int{invoke_lane} && WEIR_NIC_STREAM_LANE == int{stream_lane});

  std::array<Input, WEIR_NIC_INPUTS> inputs_;
  std::uint32_t full_ = 0;
  std::uint32_t selected_ = WEIR_NIC_INPUTS;
  Agenda agenda_;
  std::function<void()> changed_;
};

}  // namespace weir
