#include "devices/virt/uart.hpp"

namespace weir {
namespace {

enum Enable : std::uint8_t { on_input = 1, on_room = 2, any_enable = 0x0f };
enum Cause : std::uint8_t { no_cause = 1, room = 2, input = 4, has_fifos = 0xc0 };
enum FifoControl : std::uint8_t { fifos_on = 1, clear_input = 2 };
enum LineStatus : std::uint8_t { data_ready = 1, all_sent = 0x60 };
constexpr std::uint8_t kDivisorLatch = 0x80;
constexpr std::uint8_t kLoopBack = 0x10;
constexpr std::uint8_t kModemIsReady = 0xb0;
constexpr std::size_t kFifoBytes = 16;
// How often it looks for input that is to raise an interrupt.
constexpr Picos kListenEvery = 1ms;

// In a loop, DTR, RTS, OUT1 and OUT2 come back as DSR, CTS, RI and DCD.
std::uint8_t looped_modem_status(std::uint8_t control) {
  return (control & 1) << 5 | (control & 2) << 3 | (control & 0x0c) << 4;
}

}  // namespace

// An access of any width reaches one register.
void Uart::transport(Transaction& transaction) {
  if (refuse_if_not_plain(transaction)) return;
  const std::span<std::uint8_t> bytes = data_of(transaction);
  if (transaction.get_address() >= written_.size())
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  const auto which = static_cast<Register>(transaction.get_address());
  if (transaction.is_write()) {
    write(which, bytes[0]);
  } else if (transaction.is_read()) {
    std::ranges::fill(bytes, 0);
    bytes[0] = read(which);
  }
  update();
}

void Uart::interject(std::uint8_t character) {
  interjected_.push_back(character);
  update();
}

bool Uart::shows_divisor(Register which) const {
  return which <= enables && (written_[line_control] & kDivisorLatch) != 0;
}

bool Uart::loops_back() const { return (written_[modem_control] & kLoopBack) != 0; }

bool Uart::has_input() {
  const bool is_held = holds_input_ && (written_[enables] & on_input) == 0;
  return !looped_back_.empty() || (!loops_back() && !is_held && (!interjected_.empty() || terminal_.has_input(0ns)));
}

std::uint8_t Uart::read(Register which) {
  if (shows_divisor(which)) return divisor_[which];
  switch (which) {
    case data: {
      if (!has_input()) return 0;
      std::deque<std::uint8_t>& waiting = looped_back_.empty() ? interjected_ : looped_back_;
      if (waiting.empty()) {
        ++received_;
        return terminal_.take_input();
      }
      const std::uint8_t first = waiting.front();
      waiting.pop_front();
      return first;
    }
    case cause_or_fifo: {
      const std::uint8_t found = cause();
      if (found == room) reports_room_ = false;
      return found | ((written_[cause_or_fifo] & fifos_on) != 0 ? has_fifos : 0);
    }
    case line_status:
      return all_sent | (has_input() ? data_ready : 0);
    case modem_status:
      return loops_back() ? looped_modem_status(written_[modem_control]) : kModemIsReady;
    default:
      return written_[which];
  }
}

void Uart::write(Register which, std::uint8_t value) {
  if (shows_divisor(which)) {
    divisor_[which] = value;
    return;
  }
  if (which == data && loops_back()) {
    if (looped_back_.size() < kFifoBytes) looped_back_.push_back(value);
  } else if (which == data) {
    ++sent_;
    terminal_.print(static_cast<char>(value));
  }
  if (which == data || (which == enables && (value & ~written_[enables] & on_room) != 0)) reports_room_ = true;
  if (which == cause_or_fifo && (value & clear_input) != 0) looped_back_.clear();
  written_[which] = value & (which == enables ? any_enable : which == modem_control ? 0x1f : 0xff);
}

std::uint8_t Uart::cause() {
  if ((written_[enables] & on_input) != 0 && has_input()) return input;
  return (written_[enables] & on_room) != 0 && reports_room_ ? room : no_cause;
}

void Uart::update() {
  const std::uint8_t found = cause();
  interrupt.set(found != no_cause);
  const bool listens = (written_[enables] & on_input) != 0 && found != input && !loops_back();
  listens && !terminal_.input_has_ended() ? listener_.no_later_than(now() + kListenEvery) : listener_.cancel();
}

void Uart::listen() {
  terminal_.has_input(kListenEvery);
  update();
}

}  // namespace weir
