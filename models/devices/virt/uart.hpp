#pragma once

#include <array>
#include <deque>

#include "bus/sockets.hpp"
#include "kernel/device.hpp"

namespace weir {

// A 16550A. Characters take no time on the line, and input waits outside until it is read, so none is ever lost.
class Uart final : public Device {
 public:
  static constexpr std::uint64_t kSize = 0x100;

  // The other end of the line.
  class Terminal {
   public:
    virtual ~Terminal() = default;
    virtual void print(char character) = 0;
    // It may take the simulator as long as `patience` to say no.
    virtual bool has_input(Picos patience) = 0;
    virtual bool input_has_ended() const = 0;
    virtual std::uint8_t take_input() = 0;
  };

  Wire interrupt;

  Uart(const sc_module_name& name, const Config& config, Terminal& terminal)
      : Device(name, config), terminal_(terminal) {}

  void transport(Transaction& transaction);
  // A character that comes before all of the terminal's.
  void interject(std::uint8_t character);
  // For software that throws away whatever has come while it sets the UART up.
  void hold_input_without_interrupt() { holds_input_ = true; }

 private:
  enum Register : std::uint8_t {
    data,
    enables,
    cause_or_fifo,
    line_control,
    modem_control,
    line_status,
    modem_status,
    scratch
  };

  std::uint8_t read(Register which);
  void write(Register which, std::uint8_t value);
  bool shows_divisor(Register which) const;
  bool loops_back() const;
  bool has_input();
  std::uint8_t cause();
  void update();
  void listen();

  Terminal& terminal_;
  std::array<std::uint8_t, 8> written_{};  // by Register
  std::array<std::uint8_t, 2> divisor_{};
  std::deque<std::uint8_t> looped_back_;
  std::deque<std::uint8_t> interjected_;
  bool holds_input_ = false;
  bool reports_room_ = false;  // The interrupt for an empty transmitter has not been seen yet.
  Timer listener_{*this, [this] { listen(); }};
  Counter sent_{*this, "sent_bytes", "Characters printed"};
  Counter received_{*this, "received_bytes", "Characters read from standard input"};
};

}  // namespace weir
