#include "devices/nic/dispatch_registers.hpp"

#include <fmt/format.h>

namespace weir {

DispatchRegisters::DispatchRegisters(Registers& page, ActiveSide& side, NicInputs& inputs, DmaEngine& receiver)
    : side_(side), inputs_(inputs), receiver_(receiver) {
  inputs.on_take = [this](const Packet& packet) { forget(packet); };
  page.hold(WEIR_NIC_HANDLER_ID, handler_id_);
  page.on_read(WEIR_NIC_HANDLER_PC, [this](Access&) { return side_.entry(handler_id_); });
  page.on_read(WEIR_NIC_ROOM, [this](Access& access) { return find_room(access); });
  page.on_write(WEIR_NIC_START, [this](std::uint32_t, Access& access) { start(access); });
  page.on_read(WEIR_NIC_READERS, [this](Access& access) { return find_readers(access); });
  page.on_read(WEIR_NIC_NEW_BUFFER, [this](Access& access) { return take_buffer(access); });
  page.on_write(WEIR_NIC_FILL, [this](std::uint32_t, Access& access) { fill(access); });
  for (std::uint32_t cpu = 0; cpu < std::min<std::uint32_t>(side.cpu_count(), WEIR_NIC_MAX_CPUS); ++cpu) {
    page.on_read(WEIR_NIC_LOAD + 4 * cpu, [this, cpu](Access&) { return side_.cpu_port(cpu).resident; });
    page.on_write(WEIR_NIC_WORK_QUEUE + 4 * cpu,
                  [this, cpu](std::uint32_t pc, Access& access) { enqueue(cpu, pc, access); });
    page.on_write(WEIR_NIC_ATB + 4 * cpu,
                  [this, cpu](std::uint32_t buffer, Access& access) { map(cpu, buffer, access); });
  }
}

// However a packet leaves, what was found out about it must not pass to the next one in its input.
void DispatchRegisters::forget(const Packet& packet) {
  if (&packet == invocation_) {
    invocation_ = nullptr;
    room_.clear();
    seats_.clear();
  } else if (&packet == data_) {
    data_ = nullptr;
    readers_.reset();
    if (const std::optional<std::uint32_t> buffer = std::exchange(buffer_, {})) side_.release_buffer(*buffer);
  }
}

// ---- Invocations

std::uint32_t DispatchRegisters::find_room(Access& access) {
  room_.clear();
  seats_.clear();
  invocation_ = inputs_.selected(access);
  if (invocation_ == nullptr) return 0;
  if (invocation_->lane() != invoke_lane) {
    access.refuse(fmt::format("the firmware tried to start {}", describe_kind(invocation_->header.kind)));
  } else if (side_.has_booted() && side_.is_valid_invocation(*invocation_)) {
    room_ = side_.room_for(invocation_->header);
  }
  std::uint32_t cpus = 0;
  for (std::uint32_t cpu = 0; cpu < std::min<std::size_t>(room_.size(), WEIR_NIC_MAX_CPUS); ++cpu)
    cpus |= room_[cpu] ? 1U << cpu : 0;
  return cpus;
}

void DispatchRegisters::enqueue(std::uint32_t cpu, std::uint32_t pc, Access& access) {
  const std::optional<Atb::Slots> slots = cpu < room_.size() ? std::exchange(room_[cpu], {}) : std::nullopt;
  if (!slots) return access.refuse(fmt::format("the firmware gave work to CPU {}, where it had found no room", cpu));
  seats_.push_back({cpu, *slots, pc});
}

void DispatchRegisters::start(Access& access) {
  const Packet* packet = inputs_.selected(access);
  if (packet == nullptr) return;
  if (packet != invocation_ || packet->lane() != invoke_lane || seats_.size() != team_size(packet->header))
    return access.refuse("the firmware started an invocation without giving it as many CPUs as it asks for");
  const std::vector<ActiveSide::Seat> seats = seats_;
  Packet arguments = inputs_.take();
  arguments.tail = receiver_.move_buffer(arguments, true, receiver_.begin(access));
  side_.start(arguments, seats);
}

// ---- Streams

std::uint32_t DispatchRegisters::find_readers(Access& access) {
  const Packet* packet = inputs_.selected(access);
  if (packet == nullptr) return 0;
  if (packet->lane() != stream_lane || data_ != nullptr) {
    access.refuse("the firmware must ask once for the readers of each packet of a stream, and then store it");
    return 0;
  }
  data_ = packet;
  readers_ = side_.accept(*packet);
  if (!readers_) return 0;
  std::uint32_t cpus = 0;
  for (const Invocation* run : readers_->members) cpus |= side_.wants(*run, *packet) ? 1U << run->cpu : 0;
  return cpus;
}

std::uint32_t DispatchRegisters::take_buffer(Access& access) {
  if (!readers_ || buffer_ || data_->payload.empty() || !side_.starts_block(*data_)) {
    access.refuse("the firmware took a data buffer that no packet needs");
    return 0;
  }
  return buffer_.emplace(side_.allocate_buffer());
}

// A reader that has since released that far, or returned, is passed over.
void DispatchRegisters::map(std::uint32_t cpu, std::uint32_t buffer, Access& access) {
  if (buffer_ != buffer) return access.refuse(fmt::format("the firmware mapped buffer {}, which is not new", buffer));
  for (Invocation* run : readers_->members) {
    if (run->cpu == cpu && side_.wants(*run, *data_) && side_.buffer_for(*run, *data_) == nullptr)
      side_.share_buffer(*run, *data_, buffer);
  }
}

void DispatchRegisters::fill(Access& access) {
  const Packet* selected = inputs_.selected(access);
  if (selected == nullptr) return;
  if (selected != data_) return access.refuse("the firmware stored a packet without asking for its readers");
  if (!readers_) return void(inputs_.take());
  for (const Invocation* run : readers_->members) {
    if (side_.wants(*run, *data_) && side_.buffer_for(*run, *data_) == nullptr)
      return access.refuse(fmt::format("the firmware stored a packet that CPU {}'s ATB does not map", run->cpu));
  }
  const std::shared_ptr<Team> team = readers_;
  const std::optional<std::uint32_t> buffer = std::exchange(buffer_, {});
  Packet packet = inputs_.take();
  packet.head = receiver_.begin(access);
  packet.tail = receiver_.move_buffer(packet, true, packet.head);
  side_.store(*team, packet);
  if (buffer) side_.release_buffer(*buffer);
}

}  // namespace weir
