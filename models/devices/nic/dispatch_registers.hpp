#pragma once

#include "active/active_side.hpp"
#include "devices/nic/dma_engine.hpp"
#include "devices/nic/nic_inputs.hpp"

namespace weir {

// The registers through which firmware takes the steps that a switch's dispatch hardware takes by itself.
class DispatchRegisters {
 public:
  DispatchRegisters(Registers& page, ActiveSide& side, NicInputs& inputs, DmaEngine& receiver);

 private:
  void forget(const Packet& packet);

  std::uint32_t find_room(Access& access);
  void enqueue(std::uint32_t cpu, std::uint32_t pc, Access& access);
  void start(Access& access);

  std::uint32_t find_readers(Access& access);
  std::uint32_t take_buffer(Access& access);
  void map(std::uint32_t cpu, std::uint32_t buffer, Access& access);
  void fill(Access& access);

  ActiveSide& side_;
  NicInputs& inputs_;
  DmaEngine& receiver_;
  std::uint32_t handler_id_ = 0;

  // The invocation that is being started.
  const Packet* invocation_ = nullptr;
  ActiveSide::Room room_;
  std::vector<ActiveSide::Seat> seats_;

  // The packet that is being stored.
  const Packet* data_ = nullptr;
  std::shared_ptr<Team> readers_;
  std::optional<std::uint32_t> buffer_;
};

}  // namespace weir
