#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>

#include "active/invocation.hpp"

namespace weir {

// End-to-end flow control. Senders ask for a range of a stream and get credit in the stream's order, never for more
// than its reserved buffers can hold. So stream data never waits in the network.
class Streams {
 public:
  struct Stream {
    Invocation* reader = nullptr;  // null before it has started and after it has returned
    bool opened = false;
    std::uint32_t length = 0;
    std::uint32_t filled = 0;
    std::uint32_t limit = 0;

    struct Ask {
      Header header;
      std::uint32_t end;
      std::uint32_t granted;
    };
    std::map<std::uint32_t, Ask> asks = {};  // by where they begin
  };

  // Each gets a sender's packet and what is wrong with it. What overlaps is not served. The reader may be null.
  using Fault = std::function<void(const Header&, const std::string&)>;
  using Overlap = std::function<void(const Header&, const Invocation* reader, const std::string&)>;

  Streams(std::function<void(Packet)> send, Fault fault, Overlap overlap)
      : send_(std::move(send)), fault_(std::move(fault)), overlap_(std::move(overlap)) {}

  // False while a stream of that name has a reader.
  bool may_open(const Header& invocation) const;

  // Gives the reader's team the name of its stream.
  void open(Invocation& reader, std::uint32_t limit);
  void raise_limit(const Invocation& reader, std::uint32_t limit);

  // For a team, one member stands for all.
  void hand_over(Invocation& reader) { streams_.at(reader.team->stream_name).reader = &reader; }

  // What the reader left unread is taken and dropped, so that its senders can finish.
  void close(const Invocation& reader);

  void ask(const Packet& packet);

  // Accounts for a packet of data, and returns who reads it, if anyone. An empty one ends the stream.
  Invocation* take(const Packet& packet);

  std::uint32_t filled(const Invocation& reader) const { return streams_.at(reader.team->stream_name).filled; }

  // From where it is filled up to the next bytes that a sender has asked to send.
  std::pair<std::uint32_t, std::uint32_t> next_gap(const Invocation& reader) const;

  // For reports: which handler was started on the stream that a sender names, if that is not too long ago.
  std::optional<std::uint8_t> recent_handler(const Header& sender) const;

  // Requests to fill streams that are not open, each with its header and where it ends.
  std::vector<Stream::Ask> early_or_late_asks() const;

 private:
  using Table = std::map<std::uint64_t, Stream>;

  std::uint64_t name_for(const Header& invocation) const;
  void advance(Table::iterator entry);

  std::function<void(Packet)> send_;
  Fault fault_;
  Overlap overlap_;
  Table streams_;
  std::map<NodeId, std::uint64_t> next_names_;  // by opener
  std::array<std::pair<std::uint64_t, std::optional<std::uint8_t>>, 256> recent_{};
};

}  // namespace weir
