#pragma once

#include "devices/seastar/engine.hpp"

namespace weir::seastar {

// Gathers messages from host memory and cuts them into packets. Each channel sends one message at a time. It
// reads ahead at its own rate, across messages too, so only the first bytes wait for a round trip.
class SendEngine final : public Device {
 public:
  SendEngine(const sc_module_name& name, const Config& config, EngineContext& context);

  // Throws a BadCommand.
  void send(const weir_seastar_send& command, Picos time);
  std::uint32_t queued(unsigned channel) const { return channels_[channel].queue.size(); }
  void resume() { timer_.no_later_than(now()); }

  // Ends the messages that are under way, and forgets the rest.
  void clear();

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  struct Message {
    Payload packet;  // the latest
    Pieces pieces;   // that have not been asked for
    std::uint32_t unsent = 0;
    std::uint32_t tag = 0;
    std::uint32_t header_bytes = 0;
    bool has_begun = false;
    Picos ready{0};  // when the engine has the command

    std::uint32_t next_length() const {
      return has_begun ? std::min<std::uint32_t>(kPacketBytes, unsent) : header_bytes;
    }
  };

  struct Channel {
    Ring<Message> queue;
    std::uint32_t asked_messages = 0;  // Those at the front whose bytes have all been asked for.
    std::uint64_t asked_bytes = 0;     // and not yet sent
    std::vector<std::uint8_t> fetched;
    std::size_t sent = 0;  // of those
  };

  void take_list(Channel& channel, std::span<const std::uint8_t> part);
  static void measure(Message& message, Picos ready);
  void advance();
  Picos emit_ready(unsigned number, Picos present);
  void emit(Channel& channel, Picos present);
  Picos read_ahead(Channel& channel, Picos present);

  EngineContext& context_;
  const std::uint64_t window_;  // The bytes that a channel may have asked for and not sent.
  std::array<Channel, kChannels> channels_;
  Picos asks_at_{0};
  Picos free_at_{0};
  Timer timer_{*this, [this] { advance(); }};

  Counter messages_{*this, "messages", "Messages sent on the data channel"};
  Counter control_messages_{*this, "control_messages", "Messages sent on the control channel"};
  Counter packets_{*this, "packets", "Packets sent"};
  Counter busy_{*this, "busy_ps", "Time spent moving data"};
};

}  // namespace weir::seastar
