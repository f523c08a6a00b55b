#include "web_server/native/client_wires.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::uint16_t kHttpPort = 80;

// In 10.0.0.0/8. An address comes round again only after 2^37 connections, so a late segment meets no new one.
TcpAddress client_address(std::uint64_t number) {
  constexpr std::uint32_t kPorts = 16384;
  return {static_cast<std::uint32_t>(0x0a'00'00'01 + number / kPorts % (1 << 23)),
          static_cast<std::uint16_t>(49152 + number % kPorts)};
}

}  // namespace

ClientWires::ClientWires(Device& node) : node_(node), random_(*node.simulation().options().seed, node.path()) {
  for (FrameEngine* engine : frame_engines(node)) {
    const std::size_t index = wires_.size();
    auto port = std::make_unique<EthernetPort>(node.child(fmt::format("wire{}", index)),
                                               [this, index](const Frame& frame) { receive(wires_[index], frame); });
    engine->plug(*port);
    wires_.push_back({std::move(port), engine->config().parent()});
  }
  if (wires_.empty()) throw InputError(node.path() + " has no network interface to connect to");
}

ClientWires::Handle ClientWires::connect(TcpConnection::User& user) {
  std::size_t index = opened_ % wires_.size();
  for (std::size_t other = 0; other < wires_.size(); ++other) {
    if (wires_[other].connections.size() < wires_[index].connections.size()) index = other;
  }
  Line& wire = wires_[index];
  const TcpAddress server{static_cast<std::uint32_t>(first_server_ip_ + index), kHttpPort};
  Handle connection(new TcpConnection(client_address(opened_++), server, random_.next(), user,
                                      [&wire](const TcpSegment& segment) { wire.port->send(segment.encode()); }),
                    [&wire](TcpConnection* closing) {
                      closing->reset();
                      wire.connections.erase(closing->client());
                      delete closing;
                    });
  wire.connections[connection->client()] = connection.get();
  return connection;
}

void ClientWires::receive(Line& wire, const Frame& frame) {
  if (node_.simulation().ended()) return;
  try {
    const TcpSegment segment = TcpSegment::decode(frame);
    const auto found = wire.connections.find(segment.to);
    if (found == wire.connections.end()) return;  // It was on its way when the client left.
    if (segment.from != found->second->server()) throw ServerMistake("a segment comes from a wrong address or port");
    found->second->receive(segment);
  } catch (const ServerMistake& mistake) {
    node_.simulation().end(Status::failed, fmt::format("a client of {}: {}", wire.interface->path(), mistake.what()));
  }
}

}  // namespace weir
