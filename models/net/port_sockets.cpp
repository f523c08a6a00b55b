#include "net/port_sockets.hpp"

#include "base/model_error.hpp"

namespace weir {
namespace {

// What a packet has besides its bytes.
struct PacketPace : tlm::tlm_extension<PacketPace> {
  Picos duration{0};
  Lineage lineage;
  Route route;

  tlm_extension_base* clone() const override { return new PacketPace(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const PacketPace&>(other); }
};

}  // namespace

PortSockets::PortSockets(const sc_module_name& name, Port& port) : sc_module(name), port_(port) {
  port.sockets_ = this;
  port.timeline().keep_in_order();             // A user's module sees its calls in the order of their times.
  transaction_.set_extension(new PacketPace);  // The transaction frees it.
}

void PortSockets::send(const Packet& packet) {
  std::vector<std::uint8_t> wire(sizeof(Header) + packet.payload.size());
  std::memcpy(wire.data(), &packet.header, sizeof(Header));
  std::ranges::copy(packet.payload, wire.begin() + sizeof(Header));
  prepare(transaction_, tlm::TLM_WRITE_COMMAND, kPacketAddress, wire.data(), wire.size());
  auto& pace = *transaction_.get_extension<PacketPace>();
  pace.duration = packet.tail - packet.head;
  pace.lineage = packet.lineage;
  pace.route = packet.route;
  out.transport_early(transaction_, packet.head - now());
}

void PortSockets::send_credit(Lane lane, Picos arrival) {
  prepare(transaction_, tlm::TLM_WRITE_COMMAND, kCreditAddress, &lane, sizeof lane);
  out.transport_early(transaction_, arrival - now());
}

void PortSockets::receive(Transaction& transaction, sc_core::sc_time& delay) {
  const std::span<std::uint8_t> data = data_of(transaction);
  const Picos arrival = now() + from_sc(delay);
  const auto* pace = transaction.get_extension<PacketPace>();
  const bool is_credit = transaction.get_address() == kCreditAddress;
  if (pace == nullptr || data.size() < (is_credit ? sizeof(Lane) : sizeof(Header)))
    throw ModelError(port_, "got a transaction that the far end of its link did not send");
  transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  if (is_credit) {
    Lane lane{};
    std::memcpy(&lane, data.data(), sizeof lane);
    return port_.take_credit(lane, arrival);
  }
  Port::Queue packet{{.payload = {data.begin() + sizeof(Header), data.end()},
                      .head = arrival,
                      .tail = arrival + pace->duration,
                      .lineage = pace->lineage,
                      .route = pace->route,
                      .has_travelled = true}};
  std::memcpy(&packet.front().header, data.data(), sizeof(Header));
  port_.arrive(packet);
}

}  // namespace weir
