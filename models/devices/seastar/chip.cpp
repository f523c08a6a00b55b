#include "devices/seastar/chip.hpp"

#include <cstring>
#include <fmt/format.h>

namespace weir::seastar {
namespace {

constexpr std::uint32_t kLongestCopy = 4096;
// With this many answers waiting to be sent, no more data is taken in.
constexpr std::uint32_t kAnswerBacklog = 64;
// Far more than can be under way, so only firmware that never takes completions gets here.
constexpr std::uint32_t kMostCompletions = 1 << 17;

}  // namespace

Chip::Chip(Device& node, Ram& host_memory, Ram& scratch, Registers& registers)
    : scratch_(scratch),
      registers_(registers),
      dma_(node.child("dma")),
      hypertransport_(make<HyperTransport>(node.child("hypertransport"), host_memory, scratch)),
      uplink_(make<Uplink>(node.child("uplink"), std::bind_front(&Chip::take, this))),
      sender_(make<SendEngine>(dma_.child("send"), context_)),
      receiver_(make<ReceiveEngine>(dma_.child("receive"), context_)),
      ecc_(make<Ecc>(node.child("ecc"), scratch, [this] { changed(); })),
      timer_(scratch,
             [this] {
               timer_due_ = true;
               changed();
             }),
      router_(node, "seastar_router") {
  uplink_->port().on_room([this] { sender_->resume(); });
  hypertransport_->on_answer_for_nic([this] { wake(); });
  context_.changed = [this] { changed(); };
  hypertransport_->on_host_write = [this] {
    ++host_writes_;
    changed();
  };
  on_read(WEIR_SEASTAR_EVENTS, &Chip::show_events);
  on_read(WEIR_SEASTAR_TAKE_DONE, &Chip::take_done);
  on_read(WEIR_SEASTAR_TAKE_ECC, &Chip::take_ecc);
  on_write(WEIR_SEASTAR_SEND, &Chip::send);
  on_write(WEIR_SEASTAR_TAKE_HEADER, &Chip::take_header);
  on_write(WEIR_SEASTAR_RECEIVE, &Chip::direct);
  on_write(WEIR_SEASTAR_WRITE_HOST, &Chip::write_host);
  on_write(WEIR_SEASTAR_READ_HOST, &Chip::read_host);
  on_write(WEIR_SEASTAR_INTERRUPT, &Chip::interrupt);
  on_write(WEIR_SEASTAR_TIMER, &Chip::set_timer);
}

void Chip::set_identity(std::uint16_t self, const std::vector<NodeId>& ids) {
  context_.self = self;
  context_.nodes = ids.size();
  uplink_->join(ids);
}

void Chip::set_power(bool on) {
  is_on_ = on;
  hypertransport_->clear();
  sender_->clear();
  receiver_->clear();
  ecc_->clear();
  context_.completions.clear();
  timer_.cancel();
  timer_due_ = false;
  host_writes_ = 0;
}

// ---- The router's side

bool Chip::take(const Payload& packet, TraceMark last_seen) {
  const bool needs_answer = packet.kind == Payload::Kind::header && packet.channel == WEIR_SEASTAR_DATA_CHANNEL;
  if (needs_answer && sender_->queued(WEIR_SEASTAR_CONTROL_CHANNEL) >= kAnswerBacklog) return false;
  if (!receiver_->has_room_for(packet)) return false;
  is_on_ ? receiver_->receive(packet, last_seen) : ++dma_.dropped;
  return true;
}

// ---- The core's side

void Chip::on_read(std::uint32_t offset, std::uint32_t (Chip::*reader)()) {
  registers_.on_read(offset, [this, reader](Access& access) {
    access.take(*dma_.access_time);
    return (this->*reader)();
  });
}

// A core that is switched off in mid-access still finishes it.
void Chip::on_write(std::uint32_t offset, Command command) {
  registers_.on_write(offset, [this, command](std::uint32_t value, Access& access) {
    access.take(*dma_.access_time);
    try {
      if (context_.completions.size() >= kMostCompletions) throw BadCommand{"let the queue of completions overflow"};
      if (is_on_) (this->*command)(value, access);
    } catch (const BadCommand& mistake) {
      access.refuse(mistake.reason);
    }
  });
}

std::uint32_t Chip::events() const {
  const auto bit = [](bool is_set, std::uint32_t value) { return is_set ? value : 0; };
  return bit(receiver_->has_header(), WEIR_SEASTAR_HEADER_WAITS) |
         bit(!context_.completions.empty(), WEIR_SEASTAR_DONE_WAITS) |
         bit(sender_->queued(WEIR_SEASTAR_DATA_CHANNEL) < WEIR_SEASTAR_SEND_QUEUE, WEIR_SEASTAR_SEND_ROOM) |
         bit(timer_due_, WEIR_SEASTAR_TIMER_DUE) | bit(ecc_->has_report(), WEIR_SEASTAR_ECC_WAITS) |
         std::uint32_t{host_writes_} * WEIR_SEASTAR_ONE_HOST_WRITE;
}

void Chip::changed() {
  if (sender_->queued(WEIR_SEASTAR_CONTROL_CHANNEL) + 1 == kAnswerBacklog) context_.uplink.resume(now());
  if (events() != events_seen_) wake();
}

std::uint32_t Chip::take_done() {
  if (context_.completions.empty()) return 0;
  const std::uint32_t word = context_.completions.front();
  context_.completions.pop();
  return word;
}

std::uint32_t Chip::scratch_offset(std::uint32_t address, std::uint32_t length) const {
  if (length == 0) return 0;
  if (address >= WEIR_RAM_BASE && scratch_.contains(address - WEIR_RAM_BASE, length)) return address - WEIR_RAM_BASE;
  throw BadCommand{fmt::format("named {} bytes at {:#x}, which are not in scratch memory", length, address)};
}

template <class T>
T Chip::command_at(std::uint32_t address) const {
  T command;
  std::memcpy(&command, scratch_.peek(scratch_offset(address, sizeof command), sizeof command).data(), sizeof command);
  return command;
}

weir_seastar_copy Chip::copy_at(std::uint32_t address) const {
  auto copy = command_at<weir_seastar_copy>(address);
  if (copy.length > kLongestCopy)
    throw BadCommand{fmt::format("copied {} bytes, past the limit of {}", copy.length, kLongestCopy)};
  copy.scratch = scratch_offset(copy.scratch, copy.length);
  return copy;
}

void Chip::send(std::uint32_t address, Access& access) {
  sender_->send(command_at<weir_seastar_send>(address), access.time());
}

void Chip::take_header(std::uint32_t address, Access& access) {
  const std::uint32_t offset = scratch_offset(address, sizeof(weir_seastar_header));
  const weir_seastar_header header = receiver_->take_header(access.time());
  scratch_.load(offset, {reinterpret_cast<const std::uint8_t*>(&header), sizeof header});
}

void Chip::direct(std::uint32_t address, Access& access) {
  receiver_->direct(command_at<weir_seastar_receive>(address), access.time());
}

void Chip::write_host(std::uint32_t address, Access& access) {
  const weir_seastar_copy copy = copy_at(address);
  const Picos time = access.time();
  access.take(hypertransport_->write_host(copy.host, scratch_.peek(copy.scratch, copy.length), time) - time);
}

void Chip::read_host(std::uint32_t address, Access& access) {
  const weir_seastar_copy copy = copy_at(address);
  const std::vector<std::uint8_t>* answer = hypertransport_->read_host(copy.host, copy.length, access.time());
  answer != nullptr ? scratch_.load(copy.scratch, *answer) : access.block();
}

void Chip::interrupt(std::uint32_t causes, Access& access) {
  const Picos time = access.time();
  if (causes != 0) access.take(hypertransport_->interrupt_host(causes, time) - time);
}

void Chip::set_timer(std::uint32_t nanoseconds, Access& access) {
  timer_due_ = false;
  nanoseconds == 0 ? timer_.cancel() : timer_.at(access.time() + 1ns * nanoseconds);
}

}  // namespace weir::seastar
