#include "net/crossbar.hpp"
#include "net/waiters.hpp"

namespace weir {
namespace {

// Carries one packet at a time, between any two ports. A packet waits at its input until it wins the bus, and asks for
// it only if its output has room. Arbitration is hidden behind the burst before, and a read is a split transaction.
// Its links should be `parallel`, so that the bus alone sets the pace.
class SharedBus final : public Crossbar {
 public:
  using Crossbar::Crossbar;

 private:
  struct Waiter {
    Arbiter::Request request;
    std::size_t output;
    Lane lane;
  };

  bool forward(Packet& packet, std::size_t from, std::size_t to) override {
    if (!std::exchange(granted_, false)) {
      waiters_.add({{from, now()}, to, packet.lane()});
      room_made();
      return false;
    }
    // The header is the address phase, and so part of the overhead.
    packet.head = now() + *overhead_;
    free_ = packet.tail = std::max(packet.tail, packet.head + bandwidth_->time_for(packet.payload.size()));
    busy_ += (free_ - now()).count();
    if (Tracer* tracer = Tracer::active) {
      packet.lineage.last_seen =
          tracer->span(*this, kind_name(packet.header.kind), now(), free_, packet.lineage.last_seen);
    }
    port(to).send(std::move(packet));
    return true;
  }

  void room_made() override {
    if (!waiters_.all().empty()) timer_.no_later_than(latest(Moment{now()}, Moment{free_, {this, "the bus"}}));
  }

  void grant() {
    const auto has_room = [this](const Waiter& waiter) { return port(waiter.output).queued(waiter.lane) == 0; };
    const std::optional<Waiter> winner = waiters_.take_winner(*arbiter_, 0, has_room);
    if (!winner) return;
    waited_ += (now() - winner->request.since).count();
    start_after(winner->request.since, Moment{now(), {this, "the bus"}});
    granted_ = true;
    port(winner->request.input).offer_again(winner->lane);
    room_made();
  }

  Param<Bandwidth> bandwidth_{*this,      "bandwidth", Bandwidth{8 * (512_MiB).count},
                              "Raw rate", kPaper,      {{{8'000}, 100'000_GBps}}};
  Param<Picos> overhead_{*this,
                         "overhead",
                         60ns,
                         "Time that a burst takes besides its data",
                         assumed("four PCI cycles: address, two waits and turnaround"),
                         {{0ns, 1ms}}};
  Slot<Arbiter> arbiter_{*this, "arbiter", "round_robin", assumed("usual on PCI")};
  Counter busy_{*this, "busy_ps", "Time that the bus was taken"};
  Counter waited_{*this, "wait_ps", "Time that packets waited for it"};

  Waiters<Waiter> waiters_;
  Picos free_{0};
  bool granted_ = false;  // to the packet that is offered next
  Timer timer_{*this, [this] { grant(); }};
};

const Registration<SharedBus> kSharedBus{"bus", "One shared, arbitrated bus in place of a crossbar"};

}  // namespace
}  // namespace weir
