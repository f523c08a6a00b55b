#include "net/crossbar.hpp"

#include "net/arbiter.hpp"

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
    const auto is_alone = [&] { return std::ranges::find(waiters_, to, &Waiter::output) == waiters_.end(); };
    if (!std::exchange(granted_, false) && !(takes_short_cuts_ && earliest(waiter).time <= now() && is_alone())) {
      waiters_.push_back(waiter);
      timer_.no_later_than(earliest(waiter));
      return false;
    }
    packet.head = packet.tail = now();
    port(to).send(std::move(packet));
    return true;
  }

  void room_made() override {
    for (const Waiter& waiter : waiters_) timer_.no_later_than(earliest(waiter));
  }

  Moment earliest(const Waiter& waiter) const {
    const Port& output = port(waiter.output);
    return output.queued(waiter.lane) == 0 ? output.free_again() : Moment{};
  }

  void decide() {
    const auto can_go = [this](const Waiter& waiter) { return earliest(waiter).time <= now(); };
    for (auto first = waiters_.begin(); (first = std::ranges::find_if(waiters_, can_go)) != waiters_.end();) {
      const auto place = waiters_.begin() + static_cast<std::ptrdiff_t>(winner_of(first->output));
      const Waiter winner = *place;
      waiters_.erase(place);
      start_after(winner.came, Moment{now(), port(winner.output).free_again().cause});
      granted_ = true;
      port(winner.request.input).offer_again(winner.lane);
    }
    room_made();
  }

  // Its index in `waiters_`.
  std::size_t winner_of(std::size_t output) {
    for (const bool is_control : {true, false}) {
      requests_.clear();
      rivals_.clear();
      for (std::size_t index = 0; index < waiters_.size(); ++index) {
        const Waiter& waiter = waiters_[index];
        if (waiter.output != output || waiter.is_control() != is_control || earliest(waiter).time > now()) continue;
        requests_.push_back(waiter.request);
        rivals_.push_back(index);
      }
      if (!requests_.empty()) break;
    }
    return rivals_[arbiter_->arbitrate(2 * output + (waiters_[rivals_.front()].is_control() ? 1 : 0), requests_)];
  }

  Slot<Arbiter> arbiter_{*this, "arbiter", "oldest_first", assumed("the paper does not say")};
  const bool takes_short_cuts_ = arbiter_->is_first_come();  // Any other arbiter must hear of every packet.
  bool granted_ = false;                                     // to the packet that is offered next
  std::vector<Waiter> waiters_;
  std::vector<Arbiter::Request> requests_;
  std::vector<std::size_t> rivals_;
  Timer timer_{*this, [this] { decide(); }};
};

const Registration<WholePackets> kWholePackets{"seastar_router",
                                               "A SeaStar's router: whole packets, control before data"};

}  // namespace
}  // namespace weir::seastar
