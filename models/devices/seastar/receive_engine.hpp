#pragma once

#include <unordered_map>

#include "devices/seastar/engine.hpp"

namespace weir::seastar {

// Queues headers for the firmware, sorts the packets of bodies into streams, and scatters them into host memory.
class ReceiveEngine final : public Device {
 public:
  ReceiveEngine(const sc_module_name& name, const Config& config, EngineContext& context)
      : Device(name, config), context_(context) {}

  std::uint32_t streams() const { return *stream_limit_; }

  bool has_room_for(const Payload& packet) const;
  void receive(const Payload& packet, TraceMark last_seen);

  bool has_header() const { return !headers_.empty(); }
  // Both throw a BadCommand.
  weir_seastar_header take_header(Picos time);
  void direct(const weir_seastar_receive& command, Picos time);

  void clear();

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  struct Stream {
    bool is_open = false;
    std::uint16_t source = 0;
    std::uint32_t tag = 0;
    std::uint32_t skip = 0;
    std::uint32_t crc = 0;
    Picos directed_at = kNever;
    Pieces pieces;
    Ring<Payload> held;  // until it is directed
  };

  struct Deposit {
    Payload packet;
    std::uint16_t stream = 0;
  };

  static std::uint32_t sender_of(const Payload& packet) { return packet.source * kChannels + packet.channel; }

  void receive_header(const Payload& packet, TraceMark last_seen);
  std::uint16_t open_stream(const Payload& packet);
  void release(std::uint16_t number, Picos time);
  void queue_deposit(const Payload& packet, std::uint16_t stream);
  Moment start_for(std::uint16_t stream) const;
  void advance();
  void deposit(const Payload& packet, std::uint16_t number, Picos present);

  // clang-format off
  Param<std::uint32_t> stream_limit_{*this, "streams", 256, "Bodies that can come in at once", kPaper, {{1, 4096}}};
  Param<std::uint32_t> header_limit_{*this, "headers", 16, "Entries of the receive queue, for each channel",
                                     assumed("a small hardware queue"), {{1, 4096}}};
  Param<std::uint32_t> buffer_limit_{*this, "buffer", 64, "Packets of bodies that can wait for the engine",
                                     assumed("4 KiB, which covers the wait for a host's interrupt"), {{1, 65536}}};
  // clang-format on

  EngineContext& context_;
  Ring<weir_seastar_header> headers_;
  std::array<std::uint32_t, kChannels> headers_on_{};
  std::vector<Stream> streams_;  // as many as have been needed at once
  std::vector<std::uint16_t> free_streams_;
  std::unordered_map<std::uint32_t, std::uint16_t> arriving_;  // the stream of each sender that is in mid-body
  Ring<Deposit> deposits_;
  std::uint32_t buffered_ = 0;
  std::uint32_t most_streams_ = 0;
  Picos free_at_{0};
  Timer timer_{*this, [this] { advance(); }};

  Counter messages_{*this, "messages", "Headers that came on the data channel"};
  Counter no_stream_{*this, "no_stream", "Bodies dropped because all streams were taken"};
  Counter crc_errors_{*this, "crc_errors", "Header packets and bodies that failed their CRC-32"};
  Counter cut_short_{*this, "cut_short", "Bodies whose sender went down"};
  Counter busy_{*this, "busy_ps", "Time spent moving data"};
  Counter peak_{*this, "peak_streams", "Most streams open at once", Counter::Level{}, [this] { return most_streams_; }};
  Counter open_{*this, "open_streams", "Streams open at the end", Counter::Level{},
                [this] { return streams_.size() - free_streams_.size(); }};
};

}  // namespace weir::seastar
