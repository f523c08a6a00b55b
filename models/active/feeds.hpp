#pragma once

#include <map>

#include <weir/abi/memory_map.h>

#include "net/port.hpp"

namespace weir {

// The streams that a node's handlers fill, and the credit for each. A stream's first packet asks for all the rest.
class Feeds {
 public:
  explicit Feeds(Port& port) : port_(port) {}

  // The address at which the stream of this packet goes on.
  std::uint32_t next_address(const Header& header) {
    const auto [feed, is_new] = feeds_.try_emplace({header.destination, stream_name(header)}, Feed{header.address});
    if (is_new) {
      Packet ask{header};
      ask.header.kind = WEIR_KIND_STREAM_ASK;
      ask.set_payload<std::uint32_t>(WEIR_STREAM_END);
      port_.send(std::move(ask));
    }
    return feed->second.next;
  }

  // For a packet at that address. False if it must wait for credit; otherwise it counts as sent.
  bool spend(const Header& header) {
    const auto feed = feeds_.find({header.destination, stream_name(header)});
    if (header.address + header.length > feed->second.limit) return false;
    feed->second.next += header.length;
    if (header.length == 0) feeds_.erase(feed);
    return true;
  }

  // Credit may still come for a stream that has ended.
  void take_credit(const Packet& credit) {
    const auto feed = feeds_.find({credit.header.source, stream_name(credit.header)});
    if (feed != feeds_.end()) feed->second.limit = credit.payload_as<std::uint32_t>().value_or(0);
  }

 private:
  struct Feed {
    std::uint32_t next;
    std::uint32_t limit = 0;
  };

  Port& port_;
  std::map<std::pair<NodeId, std::uint64_t>, Feed> feeds_;
};

}  // namespace weir
