#include "net/mac_table.hpp"
#include "results/live_input.hpp"
#include "system/node.hpp"
#include "system/nodes/outside/real_time.hpp"
#include "system/nodes/outside/sockets.hpp"
#include "system/nodes/outside/tap.hpp"

namespace weir {
namespace {

// A station on the simulated Ethernet, behind which lies the real machine.
class OutsideNode final : public Node, public LiveInput, private RealTime::Client {
 public:
  using Node::Node;

  std::size_t port_limit() const override { return 1; }
  Port& add_port(const char* /*name*/) override { return port_; }
  bool is_on_ethernet() const override { return true; }
  void attach(const Attachment& network, Fabric& /*fabric*/) override { network_ = network; }
  bool is_live() const override { return back_end_ && back_end_->is_live(); }

  std::uint32_t longest_packet(std::optional<std::uint32_t> set_mtu) override {
    ip_mtu_ = longest_frame(set_mtu) - kFrameOverhead;
    return 0;
  }

  void load(Environment& environment) override {
    const BackEnd::Sender sender = std::bind_front(&OutsideNode::send, this);
    if (tap_->empty()) {
      back_end_ = std::make_unique<Sockets>(sockets_, ip_mtu_, sender, refused_);
    } else if (sockets_.forward->empty() && sockets_.allow->empty()) {
      back_end_ = std::make_unique<Tap>(tap_, sender);
    } else {
      tap_.reject("a TAP device passes every frame, so it cannot have 'forward' or 'allow'");
    }
    port_.offer_whole_packets();
    real_time_ = environment.shared<RealTime>();
    real_time_->add(*this);
  }

 private:
  // Frames that wait for the link. With the first number it stops reading, and with the second it drops.
  static constexpr std::size_t kBusyQueue = 256;
  static constexpr std::size_t kFullQueue = 4096;

  bool receive(Packet& packet) {
    if (packet.header.kind != WEIR_KIND_MESSAGE_END || !is_datagram(packet.header)) {
      ++dropped_;
      return true;
    }
    ++received_;
    simulation().outside().post([this, frame = std::move(packet.payload)]() mutable {
      arrived_.push_back(std::move(frame));
      real_time_->serve_soon();
    });
    return true;
  }

  void send(FrameBytes frame) {
    if (frame.size() > network_.mtu || port_.queued(plain_lane) >= kFullQueue) {
      ++dropped_;
      return;
    }
    Header header{};
    header.destination = WEIR_ETHERNET;
    header.source = network_.self;
    header.kind = WEIR_KIND_MESSAGE_END;
    header.tag = WEIR_ETHERNET_QUEUE;
    header.address = WEIR_DATAGRAM;
    ++sent_;
    port_.send({header, {frame.begin(), frame.end()}});
  }

  bool has_room() const { return port_.queued(plain_lane) < kBusyQueue; }

  void serve() override {
    if (!std::exchange(is_open_, true)) back_end_->open();
    for (const std::vector<std::uint8_t>& frame : std::exchange(arrived_, {})) back_end_->take(frame);
    back_end_->serve(has_room());
  }

  Picos watch(std::vector<pollfd>& descriptors) override {
    std::vector<pollfd> unheeded;
    return back_end_->watch(has_room() ? descriptors : unheeded);
  }

  SocketParams sockets_{*this};
  Param<std::string> tap_{*this, "tap", "", "A TAP device that gets every frame, in place of the real sockets"};

  Attachment network_;
  std::uint32_t ip_mtu_ = 0;
  Port port_{child("port"), std::bind_front(&OutsideNode::receive, this)};
  std::unique_ptr<BackEnd> back_end_;
  std::shared_ptr<RealTime> real_time_;
  std::vector<std::vector<std::uint8_t>> arrived_;
  bool is_open_ = false;

  Counter received_{*this, "received_frames", "Frames that came from the simulated Ethernet"};
  Counter sent_{*this, "sent_frames", "Frames that it put on the simulated Ethernet"};
  Counter refused_{*this, "refused_frames", "Frames for a real destination that is not allowed"};
  Counter dropped_{*this, "dropped_frames", "Frames beyond the MTU or a full queue, and packets that are no frames"};
};

const Registration<OutsideNode> kOutsideNode{"outside", "Joins the simulated Ethernet to real sockets or a TAP device"};

}  // namespace
}  // namespace weir
