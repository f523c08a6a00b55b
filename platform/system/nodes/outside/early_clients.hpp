#pragma once

#include <map>
#include <set>

#include "system/nodes/outside/back_end.hpp"

namespace weir {

// A real client may come before its guest has booted, or before the server there listens. libslirp would try again
// only after seconds, and give up at the first refusal. So until a guest has answered, this repeats the ARP request or
// the SYN, and hides the refusals.
class EarlyClients {
 public:
  EarlyClients(Picos patience, BackEnd::Sender send) : patience_(patience), send_(std::move(send)) {}

  // Whether a client that has come for that guest may be let in. If not, `request` is repeated until it may.
  bool finds(std::uint32_t guest, FrameBytes request);
  bool is_looking_for(std::uint32_t guest) const { return questions_.contains(search_for(guest)); }
  void note_arp_from(std::uint32_t guest);

  void note_sent(const Ipv4Frame& frame);
  // True for a refusal that libslirp is not to see.
  bool hides(const Ipv4Frame& frame);

  void repeat_due();
  Picos next_due() const;

 private:
  struct Question {
    std::vector<std::uint8_t> frame;
    Picos due;
    Picos last_chance;
  };

  // Searches and connections share the tables, and a search is the one with no ports.
  static IpFlow search_for(std::uint32_t guest) { return {{}, {guest}}; }
  void ask(const IpFlow& flow, FrameBytes frame);

  Picos patience_;
  BackEnd::Sender send_;
  std::map<IpFlow, Question> questions_;
  std::set<IpEndpoint> awaited_no_more_;
};

}  // namespace weir
