#include "system/nodes/outside/sockets.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace weir {
namespace {

// Blames the parameter for what is wrong with this part of its value.
auto read_part_of(const ParamBase& param, std::string_view part, const auto& read) {
  try {
    return read(std::string(trim(part)));
  } catch (const InputError& error) {
    const std::string cause = error.what();
    param.reject(cause.starts_with(fmt::format("'{}'", part)) ? cause : fmt::format("'{}': {}", part, cause));
  }
}

Subnet own_network(const std::string& text) {
  const Subnet network = Subnet::parse(text, 24);
  if (!network.has_host(network.address) || !network.has_host(network.address - 1))
    throw InputError("both this address and the one before it, for the name server, must be hosts of its network");
  return network;
}

}  // namespace

Sockets::Sockets(const SocketParams& params, std::uint32_t mtu, Sender send, Counter& refused)
    : params_(params),
      mtu_(mtu),
      send_(std::move(send)),
      refused_(refused),
      firewall_(read_part_of(params.address, *params.address, own_network)),
      early_clients_(*params.patience, send_) {
  for (const Value& item : *params.allow)
    read_part_of(params.allow, item.text, [this](const std::string& text) { firewall_.allow(text); });
  read_forwards();
}

void Sockets::read_forwards() {
  const Subnet& network = firewall_.network();
  const std::uint32_t first = (network.address & network.mask) + 1;
  const std::uint32_t usual = params_.guest->empty() ? first : read_part_of(params_.guest, *params_.guest, parse_ipv4);
  for (const Value& item : *params_.forward) {
    listeners_.push_back({read_part_of(params_.forward, item.text, [&](const std::string& text) {
      const PortForward forward = PortForward::parse(text, usual);
      const std::uint32_t guest = forward.guest.address;
      if (!network.has_host(guest) || guest == network.address || guest == firewall_.name_server())
        throw InputError(fmt::format("{} cannot be a guest of a node at {}", ipv4_text(guest), *params_.address));
      return forward;
    })});
  }
}

void Sockets::open() {
  const bool forwards_udp = std::ranges::any_of(listeners_, [](const Listener& each) { return each.forward.is_udp; });
  stack_.emplace(SlirpStack::Options{.network = firewall_.network(),
                                     .name_server = firewall_.name_server(),
                                     .mtu = mtu_,
                                     .is_restricted = !firewall_.allows_any() && !forwards_udp,
                                     .has_dns = firewall_.allows_dns()},
                 std::bind_front(&Sockets::send_from_stack, this));
  try {
    for (Listener& listener : listeners_) listener.socket = stack_->listen(listener.forward);
  } catch (const InputError& error) {
    params_.forward.reject(error.what());
  }
  for (const auto& [forward, socket] : listeners_) {
    fmt::print(stderr, "Forwarding {} {} to {}.\n{}", forward.is_udp ? "UDP" : "TCP", forward.real.text(),
               forward.guest.text(),
               forward.real.is_loopback() ? "" : "That is not loopback: other machines may reach the guest.\n");
  }
}

// ---- Frames

void Sockets::send_from_stack(FrameBytes frame) {
  if (const std::optional<Ipv4Frame> ip = Ipv4Frame::parse(frame)) {
    const auto has_let_it_in = [&](const Listener& each) {
      return each.forward.is_udp && each.forward.guest == ip->to;
    };
    if (ip->protocol == IPPROTO_UDP && std::ranges::any_of(listeners_, has_let_it_in)) firewall_.expect_reply_to(*ip);
    early_clients_.note_sent(*ip);
  }
  send_(frame);
}

void Sockets::take(FrameBytes frame) {
  if (const std::optional<std::uint32_t> sender = arp_sender(frame)) {
    early_clients_.note_arp_from(*sender);
    return stack_->take(frame);
  }
  // The library would also act on what a switch has flooded. Its name server has the Ethernet address before its own.
  const std::optional<Ipv4Frame> ip = Ipv4Frame::parse(frame);
  if (!ip || stack_->mac() - get_big_endian(frame, 0, 6) > 1 || early_clients_.hides(*ip)) return;
  const Firewall::Verdict verdict = firewall_.judge(*ip);
  if (verdict == Firewall::Verdict::ignored) return;
  if (verdict == Firewall::Verdict::forbidden) return refuse(*ip);
  if (verdict == Firewall::Verdict::allowed && is_full(ip->protocol)) return;
  has_let_out_ |= verdict == Firewall::Verdict::allowed;
  stack_->take(frame);
}

void Sockets::refuse(const Ipv4Frame& frame) {
  constexpr std::size_t kMostSuggestions = 8;
  ++refused_;
  send_(prohibition_of(frame, firewall_.network().address));
  const std::optional<std::string> permit = firewall_.permit_for(frame.to);
  if (!permit || suggested_permits_.size() == kMostSuggestions || !suggested_permits_.insert(*permit).second) return;
  fmt::print(stderr, "{} kept a guest from reaching {}; allow={} would let it.\n", params_.node.path(),
             frame.to.port == 0 ? ipv4_text(frame.to.address) : frame.to.text(), *permit);
}

// ---- Descriptors

// A connection has 256 KiB of buffers in the library, and a process often has only 1,024 descriptors.
bool Sockets::is_full(std::uint8_t protocol) const {
  constexpr std::size_t kMostConnections = 256;
  constexpr std::size_t kMostDatagramSockets = 512;
  return protocol == IPPROTO_TCP ? stack_->connections() >= kMostConnections
                                 : stack_->datagram_sockets() >= kMostDatagramSockets;
}

pollfd* Sockets::descriptor_of(const Listener& listener) {
  const auto found = std::ranges::find(descriptors_, listener.socket, &pollfd::fd);
  return found == descriptors_.end() ? nullptr : &*found;
}

// Clients that cannot be let in yet wait in their listener's backlog.
Picos Sockets::list_descriptors() {
  const Picos next_timer = stack_->watch(descriptors_);
  for (const Listener& listener : listeners_) {
    const bool has_room = listener.forward.is_udp || !is_full(IPPROTO_TCP);
    if (has_room && !early_clients_.is_looking_for(listener.forward.guest.address)) continue;
    if (pollfd* descriptor = descriptor_of(listener)) descriptor->fd = -1;
  }
  return std::min(next_timer, early_clients_.next_due());
}

void Sockets::serve(bool has_room) {
  early_clients_.repeat_due();
  list_descriptors();
  if (has_room && !descriptors_.empty() && poll(descriptors_.data(), descriptors_.size(), 0) > 0) {
    for (const Listener& listener : listeners_) {
      pollfd* descriptor = descriptor_of(listener);
      if (descriptor == nullptr || descriptor->revents == 0) continue;
      const std::uint32_t guest = listener.forward.guest.address;
      if (!early_clients_.finds(guest, arp_request(stack_->mac(), firewall_.network().address, guest)))
        descriptor->revents = 0;
    }
  }
  stack_->serve(descriptors_);
}

Picos Sockets::watch(std::vector<pollfd>& descriptors) {
  const Picos due = list_descriptors();
  std::ranges::copy(descriptors_, std::back_inserter(descriptors));
  return listeners_.empty() && stack_->connections() + stack_->datagram_sockets() == 0 ? kNever : due;
}

}  // namespace weir
