#include "net/junction.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

const Presets kOnBoard{{"latency", "2 ns", assumed("within one chip")}};
constexpr std::size_t kPacketsWaiting = 4;

}  // namespace

Junction::Junction(Component& owner, Port& outside, const Attachment& network)
    : owner_(owner), outside_(outside), network_(network), link_(owner.child("local_link").with(kOnBoard), "parallel") {
  outside.also_on_room([this] { retry(); });
}

void Junction::join(Port& endpoint, const std::vector<std::uint8_t>& kinds, const Link* link) {
  const std::size_t index = branches_.size();
  Port& port = *branches_.emplace_back(
      std::make_unique<Port>(owner_.child(fmt::format("local_port{}", index)),
                             [this, index](Packet& packet) { return pass(packet, *branches_[index]); }));
  port.on_room([this] { retry(); });
  Port::connect(port, endpoint, link != nullptr ? *link : *link_);
  for (const std::uint8_t kind : kinds) takers_.emplace(kind, &port);
}

Port* Junction::taker_of(const Header& header) const {
  if (header.destination != network_.self) return nullptr;
  if (header.kind == WEIR_KIND_STREAM_CREDIT) {
    const auto asker = askers_.find({header.source, stream_name(header), header.address});
    if (asker != askers_.end()) return asker->second.port;
  }
  const auto taker = takers_.find(header.kind);
  return taker != takers_.end() ? taker->second : nullptr;
}

// What is for the owner goes out, and the first switch turns it round.
bool Junction::pass(Packet& packet, Port& from) {
  const Header& header = packet.header;
  Port* const taker = taker_of(header);
  Port& to = taker != nullptr ? *taker : outside_;
  if (to.queued(packet.lane()) >= kPacketsWaiting) return false;
  const std::uint32_t limit = packet.payload_as<std::uint32_t>().value_or(0);
  if (header.kind == WEIR_KIND_STREAM_ASK && &from != &outside_) {
    askers_[{header.destination, stream_name(header), header.address}] = {&from, limit};
  } else if (header.kind == WEIR_KIND_STREAM_CREDIT && taker != nullptr) {
    const auto asker = askers_.find({header.source, stream_name(header), header.address});
    if (asker != askers_.end() && limit >= asker->second.end) askers_.erase(asker);
  }
  to.send(std::move(packet));
  return true;
}

void Junction::retry() {
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    outside_.offer_again(static_cast<Lane>(lane));
    for (const auto& branch : branches_) branch->offer_again(static_cast<Lane>(lane));
  }
}

}  // namespace weir
