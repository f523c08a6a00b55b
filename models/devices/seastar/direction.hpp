#pragma once

#include "base/ring.hpp"
#include "devices/seastar/payload.hpp"
#include "memory/ram.hpp"

namespace weir::seastar {

// One direction of HyperTransport, and the memory at its far end. What is posted lands in order. It is on its
// sender's timeline, and the far end sees nothing of it until it lands.
class Direction final : public Device {
 public:
  enum class Kind : std::uint8_t { write, signal, read, reply, hold };
  // Hears of each write with the number of stores in it, of each signal with its value, and of each read.
  using Landed = std::function<void(Kind kind, std::uint32_t value)>;
  // Gets the bytes of a read as they come back, a packet at a time.
  using Reader = std::function<void(std::span<const std::uint8_t>)>;

  Direction(const sc_module_name& name, const Config& config, Ram& memory, Bandwidth bandwidth, Picos latency,
            Landed landed);

  static void pair(Direction& one, Direction& other);

  Ram& memory() const { return memory_; }

  // When a sender that posts at `time` can go on. It buffers what it can send in one latency.
  Picos accepts_at(Picos time) const { return std::max(time, free_at_ - latency_); }
  // When what has been posted so far has left.
  Picos free_at() const { return free_at_; }

  void write(std::uint32_t offset, std::span<const std::uint8_t> data, Picos time);
  // The same for a core's store, which joins the one before if it follows on within a line and a few cycles.
  void store(std::uint32_t offset, std::span<const std::uint8_t> data, Picos time);
  void signal(std::uint32_t value, Picos time);
  // The request takes none of the bandwidth.
  void read(std::uint32_t offset, std::uint32_t length, Picos time, Reader reader);

  void clear();

 private:
  struct Posted {
    Picos lands;
    Kind kind;
    std::uint32_t offset;
    std::uint32_t length;
    std::uint64_t value;
    std::array<std::uint8_t, kPacketBytes> bytes;
  };

  struct OpenRead {
    Reader reader;
    std::uint32_t bytes_left = 0;
  };

  Picos combining_time() const;
  Picos occupy(std::uint64_t bytes, Picos time);
  Posted& post(Kind kind, std::uint32_t offset, std::span<const std::uint8_t> data, Picos time);
  void post_in_parts(Kind kind, std::uint32_t offset, std::span<const std::uint8_t> data, Picos time);
  void schedule();

  // At the far end.
  Picos access(tlm::tlm_command command, std::uint32_t offset, std::span<std::uint8_t> data);
  void land();
  void land(Posted& entry);
  // At the near end, from the other direction.
  void take_reply(std::span<const std::uint8_t> data);

  Ram& memory_;
  const Bandwidth bandwidth_;
  const Picos latency_;
  Direction* back_ = nullptr;
  Landed landed_;
  InitiatorSocket socket_{"socket"};
  Transaction transaction_;
  Timer timer_{memory_, [this] { land(); }, Timer::Kind::arrival};
  Ring<Posted> posted_;
  Ring<OpenRead> open_reads_;
  Picos free_at_{0};
  Picos stored_at_{0};

  Counter busy_{*this, "busy_ps", "Time spent carrying data"};
};

}  // namespace weir::seastar
