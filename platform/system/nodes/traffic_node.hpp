#pragma once

#include "base/histogram.hpp"
#include "system/environment.hpp"
#include "system/node.hpp"
#include "workloads/messages.hpp"

namespace weir {

// A piece of test equipment on one link. It takes every message at once, measures it, and can save it.
class TrafficNode : public Node {
 public:
  // What has arrived. A message's latency runs from when it was due at its source to its last byte here.
  struct Arrivals {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    Picos first_born = kNever;
    Picos last_tail{0};
    Histogram latency_ns;
  };

  using Node::Node;

  std::size_t port_limit() const override { return 1; }
  Port& add_port(const char* /*name*/) override { return port_; }
  void attach(const Attachment& network, Fabric& /*fabric*/) override { network_ = network; }
  void load(Environment& environment) override;
  void describe_waits(std::vector<Finding>& findings) const override;

  const Arrivals& arrivals() const { return arrivals_; }

 protected:
  virtual void receive(const Packet& packet);

  Environment* environment_ = nullptr;
  Attachment network_;
  Port port_{child("port"), [this](Packet& packet) {
               receive(packet);
               return true;
             }};

 private:
  struct Unfinished {
    Header header;
    Picos born;
    Message bytes = {};  // if they are to be saved
  };

  Counter latency_counter(const char* name, const char* description, double percent) {
    return {*this, name, description, Counter::Level{}, [=, this] { return arrivals_.latency_ns.percentile(percent); }};
  }

  void open_files();
  void open_file(const Param<std::string>& name, std::string_view header);
  void save(const Unfinished& message, Picos time);

  Param<std::string> save_{*this, "save", "", "An output file for the bytes of the messages that arrive, joined"};
  Param<std::string> save_pcap_{*this, "save_pcap", "", "An output file for them as a pcap, a frame each"};
  Param<std::string> save_messages_{*this, "save_messages", "", "An output file for them as text, a line each"};

  bool saving_ = false;
  std::map<std::uint64_t, Unfinished> unfinished_;  // by sender and queue
  Arrivals arrivals_;
  Timer opening_{*this, [this] { open_files(); }};

  Counter messages_{*this, "received_messages", "Messages that arrived", [this] { return arrivals_.messages; }};
  Counter bytes_{*this, "received_bytes", "Their payload", [this] { return arrivals_.bytes; }};
  Counter marked_{*this, "congested_messages", "Those that a switch had marked"};
  Counter p50_ = latency_counter("latency_p50_ns", "Their median latency", 50);
  Counter p90_ = latency_counter("latency_p90_ns", "Its 90th percentile", 90);
  Counter p99_ = latency_counter("latency_p99_ns", "Its 99th percentile", 99);
  Counter max_ = latency_counter("max_latency_ns", "The longest", 100);
};

}  // namespace weir
