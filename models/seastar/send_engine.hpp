#pragma once

#include "seastar/engine.hpp"

namespace weir::seastar {

// Gathers messages from host memory and cuts them into packets. Each channel sends one message at a time.
class SendEngine final : public Device {
 public:
  SendEngine(const sc_module_name& name, const Config& config, EngineContext& context)
      : Device(name, config), context_(context) {}

  // Throws a BadCommand.
  void send(const weir_seastar_send& command, Picos time);
  std::uint32_t queued(unsigned channel) const { return queues_[channel].size(); }
  void resume() { timer_.no_later_than(now()); }

  // Ends the messages that are under way, and forgets the rest.
  void clear();

  void describe_waits(std::vector<Finding>& findings) const override;
  void list_hot_lines(HotLines& lines) const override { lines.add_members(queues_, free_at_); }

 private:
  struct Message {
    Packet packet;  // the latest
    Pieces pieces;
    std::uint32_t tag = 0;
    std::uint32_t header_bytes = 0;
    bool has_begun = false;
    Picos ready{0};  // when its first bytes are here
  };

  void advance();
  void emit(Ring<Message>& queue, Picos present);

  EngineContext& context_;
  std::array<Ring<Message>, kChannels> queues_;
  Picos free_at_{0};
  Timer timer_{context_.core, [this] { advance(); }};

  Counter messages_{*this, "messages", "Messages sent on the data channel"};
  Counter control_messages_{*this, "control_messages", "Messages sent on the control channel"};
  Counter packets_{*this, "packets", "Packets sent"};
  Counter busy_{*this, "busy_ps", "Time spent moving data"};
};

}  // namespace weir::seastar
