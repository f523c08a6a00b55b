#include "net/crossbar.hpp"

#include "net/waiters.hpp"

namespace weir::seastar {
namespace {

// A packet waits at its input, and moves on once it is whole, which is when its CRC is known. At an output, control
// goes first. Among the rest, the arbiter is told when each packet entered the network, so that `oldest_first` gives
// far nodes the same share as near ones. Each lane of an output holds one packet while it waits for a credit.
class WholePackets final : public Crossbar {
 public:
  using Crossbar::Crossbar;

 private:
  struct Waiter {
    Arbiter::Request request;
    std::size_t output;
    Lane lane;
    Picos came;

    bool is_control() const { return lane % kLanes == control_lane; }
  };

  bool takes_whole_packets() const override { return true; }

  bool forward(Packet& packet, std::size_t from, std::size_t to) override {
    const Waiter waiter{{from, packet.lineage.born}, to, packet.lane(), now()};
    const auto is_alone = [&] {
      return std::ranges::find(waiters_.all(), to, &Waiter::output) == waiters_.all().end();
    };
    if (!std::exchange(granted_, false) && !(takes_short_cuts_ && earliest(waiter).time <= now() && is_alone())) {
      waiters_.add(waiter);
      timer_.no_later_than(earliest(waiter));
      return false;
    }
    packet.head = packet.tail = now();
    port(to).send(std::move(packet));
    return true;
  }

  void room_made() override {
    for (const Waiter& waiter : waiters_.all()) timer_.no_later_than(earliest(waiter));
  }

  Moment earliest(const Waiter& waiter) const {
    const Port& output = port(waiter.output);
    return output.queued(waiter.lane) == 0 ? output.free_again() : Moment{};
  }

  void decide() {
    const auto can_go = [this](const Waiter& waiter) { return earliest(waiter).time <= now(); };
    const std::vector<Waiter>& all = waiters_.all();
    for (auto first = all.begin(); (first = std::ranges::find_if(all, can_go)) != all.end();) {
      const Waiter winner = take_winner_of(first->output);
      start_after(winner.came, Moment{now(), port(winner.output).free_again().cause});
      granted_ = true;
      port(winner.request.input).offer_again(winner.lane);
    }
    room_made();
  }

  // Some waiter can go to that output.
  Waiter take_winner_of(std::size_t output) {
    const auto among = [&](bool is_control) {
      return waiters_.take_winner(*arbiter_, 2 * output + (is_control ? 1 : 0), [&](const Waiter& waiter) {
        return waiter.output == output && waiter.is_control() == is_control && earliest(waiter).time <= now();
      });
    };
    const std::optional<Waiter> control = among(true);
    return control ? *control : among(false).value();
  }

  Slot<Arbiter> arbiter_{*this, "arbiter", "oldest_first", assumed("the paper does not say")};
  const bool takes_short_cuts_ = arbiter_->is_first_come();  // Any other arbiter must hear of every packet.
  bool granted_ = false;                                     // to the packet that is offered next
  Waiters<Waiter> waiters_;
  Timer timer_{*this, [this] { decide(); }};
};

const Registration<WholePackets> kWholePackets{"seastar_router",
                                               "A SeaStar's router: whole packets, control before data"};

}  // namespace
}  // namespace weir::seastar
