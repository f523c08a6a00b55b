#include "devices/nic/nic_adapter.hpp"

#include <bit>
#include <fmt/format.h>

namespace weir {
namespace {

std::uint32_t nic_word(const void* object, std::uint32_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, static_cast<const std::uint8_t*>(object) + offset, sizeof word);
  return word;
}

std::uint32_t ones_complement_sum(std::span<const std::uint8_t> bytes) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) sum += std::uint32_t{bytes[i]} << 8 * (i % 2);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return sum;
}

}  // namespace

NicAdapter::NicAdapter(const sc_module_name& name, const Config& config, std::uint64_t host_memory_base,
                       std::uint64_t host_memory_size, Ram& sram, ActiveSide& side)
    : ChannelAdapter(name, config, host_memory_base, host_memory_size), sram_(sram), side_(side) {
  if (sram.size() > WEIR_RAM_BASE - WEIR_NIC_SRAM_BASE) sram.size_param().reject("a NIC can address at most 1 GiB");
  if (sram_bytes() >= sram.size()) {
    sram.size_param().reject(fmt::format("the data buffers and the packet memory alone take {} bytes", sram_bytes()));
  }
  if (!dispatches_in_hardware_ && side.cpu_count() > WEIR_NIC_MAX_CPUS)
    dispatch_in_.reject(fmt::format("firmware can dispatch to at most {} cores", WEIR_NIC_MAX_CPUS));
  side.keep_buffers_in(sram.timing());
  side.set_host_memory(registered_);
  side.on_change = [this] {
    if (dispatches_in_hardware_) return;
    ++returns_;
    wake();
  };
  Port::connect(from_handlers_, side.port(), *local_link_);
  Port::connect(from_self_, to_self_, *local_link_);
  to_self_.on_room([this] { wake(); });
  port().on_room([this] {
    // The handlers get every second place that becomes free, however many packets the firmware has.
    handlers_turn_ = (wire_places_++ % 2) == 0;
    for (const Lane lane : {control_lane, plain_lane, invoke_lane, stream_lane}) from_handlers_.offer_again(lane);
    if (has_overfilled_wire_) port().offer_again(plain_lane);
    wake();
  });
  from_handlers_.on_room([this] {
    retry_inputs();
    if (side_.rules().has_any_for_host()) wake();
  });
  add_status_registers();
  add_packet_registers();
  add_host_registers();
}

std::uint64_t NicAdapter::sram_bytes() const {
  return packet_memory_->count + std::uint64_t{side_.buffer_count()} * side_.mtu();
}

void NicAdapter::attach(const Attachment& network) {
  ChannelAdapter::attach(network);
  side_.attach(network);
}

// ---- Events

void NicAdapter::add_status_registers() {
  registers.on_read(WEIR_NIC_EVENTS, [this](Access&) { return events(); });
  registers.on_read(WEIR_NIC_NODE, [this](Access&) { return network().self; });
  registers.on_read(WEIR_NIC_MTU, [this](Access&) { return side_.mtu(); });
  registers.on_read(WEIR_NIC_CPUS, [this](Access&) { return side_.cpu_count(); });
  registers.on_read(WEIR_NIC_PACKET_MEMORY, [this](Access&) { return packet_memory(); });
  registers.on_read(WEIR_NIC_PACKET_MEMORY_BYTES, [this](Access&) { return packet_memory_->count; });
}

std::uint32_t NicAdapter::events() {
  std::uint32_t events = inputs_.full() | std::uint32_t{returns_} * WEIR_NIC_ONE_RETURN;
  if (!doorbell_.empty()) events |= WEIR_NIC_POSTED;
  if (side_.has_booted()) events |= WEIR_NIC_LOADED;
  for (const Lane lane : {control_lane, plain_lane, invoke_lane, stream_lane}) {
    if (port().queued(lane) < kPacketsAhead) events |= WEIR_NIC_WIRE_ROOM << lane;
    if (to_self_.queued(lane) < kPacketsAhead) events |= WEIR_NIC_SELF_ROOM << lane;
  }
  // Any of the host's messages may go to a handler.
  if (side_.rules().has_any_for_host() && (from_handlers_.queued(plain_lane) >= kPacketsAhead || !has_room_beyond()))
    events &= ~(WEIR_NIC_WIRE_ROOM << plain_lane);
  return events;
}

// ---- The wire's two engines

void NicAdapter::add_packet_registers() {
  registers.on_write(WEIR_NIC_SELECT, [this](std::uint32_t input, Access&) { inputs_.select(input); });
  for (std::uint32_t offset = 0; offset < sizeof(Header); offset += 4) {
    registers.hold(WEIR_NIC_SEND_HEADER + offset, send_header_[offset / 4]);
    registers.on_read(WEIR_NIC_HEADER + offset, [this, offset](Access& access) {
      const Packet* packet = inputs_.selected(access);
      return packet != nullptr ? nic_word(&packet->header, offset) : 0;
    });
  }
  registers.on_read(WEIR_NIC_FIRST_WORD, [this](Access& access) {
    const Packet* packet = inputs_.selected(access);
    return packet != nullptr && packet->payload.size() >= 4 ? nic_word(packet->payload.data(), 0) : 0;
  });
  registers.on_write(WEIR_NIC_RECEIVE, [this](std::uint32_t to, Access& access) { store_payload(to, access); });
  registers.on_write(WEIR_NIC_SEND, [this](std::uint32_t from, Access& access) { send_from(from, access); });
  registers.on_write(WEIR_NIC_RELAY, [this](std::uint32_t, Access& access) {
    if (inputs_.selected(access) == nullptr) return;
    Packet packet = inputs_.take();
    const Picos read = sender_.move_buffer(packet, false, sender_.begin(access));
    transmit(std::move(packet), read);
  });
  registers.on_write(WEIR_NIC_PASS, [this](std::uint32_t, Access& access) {
    if (inputs_.selected(access) == nullptr) return;
    const Packet packet = inputs_.take();
    packet.lane() == control_lane ? side_.take_control(packet) : void(reject(packet, "which a host does not take"));
  });
}

// Refuses the access, and returns null, unless the bytes lie within one MTU of the packet memory.
NicAdapter::SlotUse* NicAdapter::slot_at(std::uint32_t address, std::uint32_t bytes, Access& access) {
  const std::uint32_t offset = address - packet_memory();
  const std::uint32_t slot = offset / side_.mtu();
  if (slot >= packet_memory_->count / side_.mtu() || bytes > side_.mtu() - offset % side_.mtu()) {
    access.refuse(
        fmt::format("the firmware moved {} bytes at {:#x}, not within one MTU of the packet memory", bytes, address));
    return nullptr;
  }
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  return &slots_[slot];
}

void NicAdapter::store_payload(std::uint32_t address, Access& access) {
  const Packet* selected = inputs_.selected(access);
  SlotUse* slot = selected != nullptr ? slot_at(address, selected->payload.size(), access) : nullptr;
  if (slot == nullptr) return;
  const Packet packet = inputs_.take();
  const Picos start = receiver_.begin(access, slot->until);
  slot->until = receiver_.end(
      receiver_.sram.write(address, packet.payload.data(), packet.payload.size(), start, packet.lineage.last_seen));
  slot->mark = receiver_.sram.mark();
}

void NicAdapter::send_from(std::uint32_t address, Access& access) {
  Packet packet{std::bit_cast<Header>(send_header_)};
  if (!network().exists(packet.header.destination))
    return access.refuse(fmt::format("sent to node {}, which does not exist", packet.header.destination));
  SlotUse* slot = slot_at(address, packet.header.length, access);
  if (slot == nullptr) return;
  packet.header.source = network().self;
  packet.payload.resize(packet.header.length);
  const Picos start = sender_.begin(access, slot->until);
  slot->until = sender_.end(sender_.sram.read(address, packet.payload.data(), packet.payload.size(), start));
  packet.lineage.last_seen = sender_.sram.mark();
  packet.steering.ingress = Steering::kFromHost;
  if (!side_.rules().classify(packet)) return transmit(std::move(packet), slot->until);
  packet.head = packet.tail = slot->until;
  packet.steering.has_place = true;
  from_handlers_.send(std::move(packet));
}

void NicAdapter::transmit(Packet packet, Picos ready) {
  packet.head = packet.tail = ready;
  (packet.header.destination == network().self ? to_self_ : port()).send(std::move(packet));
}

// ---- The host's engine

void NicAdapter::post(std::uint32_t descriptor, const weir_work& work, Picos fetched) {
  if (work.operation == WEIR_WORK_REGISTER) {
    return agenda_.at(fetched, [this, descriptor, work] {
      registered_.enter(work);
      complete(descriptor, {work.length, network().self, 0, WEIR_WORK_DONE},
               std::max(now() + bus_.latency(), registered_.written()));
    });
  }
  outstanding_.emplace(descriptor, work);
  // Sends keep their order, and so do receives, which need not wait behind a send.
  const bool is_send = work.operation == WEIR_WORK_SEND;
  Picos& last = is_send ? last_send_posted_ : last_receive_posted_;
  last = std::max(last, is_send ? fetched + *message_time_ : fetched);
  agenda_.at(last, [this, descriptor, work] {
    doorbell_.push_back({descriptor, work});
    wake();
  });
}

void NicAdapter::add_host_registers() {
  for (std::uint32_t offset = 0; WEIR_NIC_WORK + offset <= WEIR_NIC_WORK_TAKE; offset += 4) {
    registers.on_read(WEIR_NIC_WORK + offset, [this, offset](Access& access) {
      if (doorbell_.empty()) {
        access.refuse("the firmware read work, but the host has posted none");
        return 0U;
      }
      const Posted first = doorbell_.front();
      if (WEIR_NIC_WORK + offset != WEIR_NIC_WORK_TAKE) return nic_word(&first.work, offset);
      doorbell_.pop_front();
      return first.descriptor;
    });
  }
  registers.hold(WEIR_NIC_HOST_ADDRESS, host_address_);
  registers.hold(WEIR_NIC_HOST_LENGTH, host_length_);
  registers.on_write(WEIR_NIC_FROM_HOST, [this](std::uint32_t to, Access& a) { move_for_host(false, to, a); });
  registers.on_write(WEIR_NIC_TO_HOST, [this](std::uint32_t from, Access& a) { move_for_host(true, from, a); });
  registers.on_read(WEIR_NIC_CHECKSUM, [this](Access& access) {
    access.stall_until(host_engine_.free());
    return checksum_;
  });
  for (std::uint32_t i = 0; i < outcome_.size(); ++i) registers.hold(WEIR_NIC_OUTCOME + 4 * i, outcome_[i]);
  registers.on_write(WEIR_NIC_COMPLETE, [this](std::uint32_t descriptor, Access& a) { complete_work(descriptor, a); });
}

// Both memories work at once, so the slower sets the time.
void NicAdapter::move_for_host(bool to_host, std::uint32_t address, Access& access) {
  if (!dma.reaches(host_address_, host_length_)) {
    return access.refuse(fmt::format("the firmware moved {} bytes at {:#x}, which are not in the host's memory",
                                     host_length_, host_address_));
  }
  SlotUse* slot = slot_at(address, host_length_, access);
  if (slot == nullptr) return;
  std::vector<std::uint8_t> bytes(host_length_);
  const Picos start = host_engine_.begin(access, slot->until);
  const auto move = [&](auto& from, std::uint32_t source, auto& to, std::uint32_t target) {
    const Picos read = from.read(source, bytes.data(), bytes.size(), start);
    return std::pair(read, to.write(target, bytes.data(), bytes.size(), start, std::exchange(slot->mark, {})));
  };
  const auto [read, written] = to_host ? move(host_engine_.sram, address, bus_, host_address_)
                                       : move(bus_, host_address_, host_engine_.sram, address);
  // The engine does not wait for what is on its way across the bus.
  const Picos free = host_engine_.end(to_host ? std::max(read, written - bus_.latency())
                                              : std::max(read - 2 * bus_.latency(), written));
  slot->until = to_host ? free : std::max(read, written);
  checksum_ = ones_complement_sum(bytes);
  to_host ? void(received_bytes_ += bytes.size()) : sent_bytes_ += bytes.size();
}

void NicAdapter::complete_work(std::uint32_t descriptor, Access& access) {
  const auto work = outstanding_.find(descriptor);
  if (work == outstanding_.end())
    return access.refuse(fmt::format("the firmware completed {:#x}, which the host has not posted", descriptor));
  outstanding_.erase(work);
  // The host hears of nothing before what the handlers wrote earlier is there.
  complete(descriptor, std::bit_cast<weir_work_outcome>(outcome_),
           std::max(std::max(access.time(), host_engine_.free()) + bus_.latency(), registered_.written()));
}

void NicAdapter::describe_waits(std::vector<Finding>& findings) const {
  const auto add = [&](std::string what) {
    if (findings.empty() || findings.back().what != what) findings.push_back({this, std::move(what)});
  };
  for (const auto& [descriptor, work] : outstanding_) {
    if (is_standing_receive(work) || work.operation == WEIR_WORK_CANCEL) continue;
    add(work.operation == WEIR_WORK_RECEIVE ? describe_receive(work, network())
                                            : fmt::format("waits to send {} to {}", describe_kind(work.header.kind),
                                                          network().name_of(work.header.destination)));
  }
  for (std::uint32_t input = 0; input < WEIR_NIC_INPUTS; ++input) {
    if ((inputs_.full() >> input & 1) == 0) continue;
    const Header& header = inputs_.at(input).header;
    std::string what = fmt::format("holds {} from {}, which the firmware has not taken", describe_kind(header.kind),
                                   network().name_of(header.source));
    if (header.destination == network().self &&
        (header.kind == WEIR_KIND_MESSAGE || header.kind == WEIR_KIND_MESSAGE_END)) {
      what += fmt::format(
          ": messages that came before their receives have probably filled the packet memory, which holds {} packets. "
          "Post the receives earlier, or raise {}",
          packet_memory_->count / side_.mtu(), config().path_of("packet_memory"));
    }
    add(std::move(what));
  }
}

}  // namespace weir
