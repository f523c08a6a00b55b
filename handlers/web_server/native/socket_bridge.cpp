#include "web_server/native/socket_bridge.hpp"

#include <cstring>
#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>

namespace weir {
namespace {

constexpr std::uint64_t kListenerId = 0;
constexpr Picos kLookEvery = 50us;
constexpr Picos kRetryAfter = 2ms;
constexpr std::chrono::seconds kLongestSilence{5};  // of real time

// The disks and the results need descriptors too.
std::size_t descriptors_to_spare() {
  constexpr rlim_t kKept = 64;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return std::max(limit.rlim_cur, kKept + 1) - kKept;
}

}  // namespace

SocketBridge::SocketBridge(const sc_module_name& name, const Config& config, ClientWires& wires, ListenAddress address,
                           std::string address_where, std::size_t most_connections)
    : Device(name, config),
      wires_(wires),
      address_(address),
      address_where_(std::move(address_where)),
      most_connections_(most_connections) {
  if (address.is_loopback()) wires.use_loopback();
  simulation().outside().at(now(), [this] { tick(); });
}

void SocketBridge::tick() {
  if (simulation().ended()) return;
  try {
    if (!listener_) start_listening();
    pump_all();
    accept_all();
    take_events(!next_event());
    pump_all();
    accept_all();
  } catch (const InputError& error) {
    return simulation().abandon(std::make_exception_ptr(InputError(address_where_, error.what())));
  }
  simulation().outside().at(std::max(next_event().value_or(now()), now() + kLookEvery), [this] { tick(); });
}

// A core that spins has its next turn after the longest run.
std::optional<Picos> SocketBridge::next_event() const {
  const Picos next = simulation().scheduler().next_event();
  return next < Simulation::kLongestRun ? std::optional(next) : std::nullopt;
}

void SocketBridge::start_listening() {
  most_connections_ = std::min(most_connections_, descriptors_to_spare());
  listener_ = address_.open();
  epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  watch(*listener_, kListenerId);
  fmt::print(stderr, "Listening on http://{}/ until interrupted. This run is not repeatable.\n", address_.text());
  if (!address_.is_loopback()) fmt::print(stderr, "That is not loopback: other machines may read the files.\n");
}

void SocketBridge::watch(int descriptor, std::uint64_t id) {
  epoll_event event{.events = EPOLLIN | EPOLLOUT | EPOLLET, .data = {.u64 = id}};
  if (epoll_ctl(*epoll_, EPOLL_CTL_ADD, descriptor, &event) != 0)
    throw InputError(fmt::format("cannot watch a socket: {}", std::strerror(errno)));
}

void SocketBridge::take_events(bool may_block) {
  if (may_block) {
    pollfd any{.fd = *epoll_, .events = POLLIN, .revents = 0};
    wait_for_descriptors(simulation(), {&any, 1}, make_room());
  }
  std::array<epoll_event, 256> events;
  const int count = epoll_wait(*epoll_, events.data(), events.size(), 0);
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    const std::uint64_t id = event.data.u64;
    if (id == kListenerId) {
      may_accept_ = true;
    } else {
      relays_.at(id).note(event.events);
    }
  }
}

// The server is idle, so every connection waits for its client. Simulated time stands still, so no timer of the guest's
// could end one. Returns when to look again, if at all.
std::optional<RealClock::time_point> SocketBridge::make_room() {
  pollfd backlog{.fd = *listener_, .events = POLLIN, .revents = 0};
  if (relays_.size() < most_connections_ || poll(&backlog, 1, 0) <= 0) return {};
  const auto quietest =
      std::ranges::min_element(relays_, {}, [](const auto& each) { return each.second.last_active(); });
  const RealClock::time_point too_long = quietest->second.last_active() + kLongestSilence;
  if (RealClock::now() < too_long) return too_long;
  relays_.erase(quietest);
  ++dropped_;
  return too_long;
}

// Connections beyond the limit wait in the listener's backlog.
void SocketBridge::accept_all() {
  while (may_accept_ && relays_.size() < most_connections_) {
    Descriptor socket(accept4(*listener_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) {
      may_accept_ = errno != EAGAIN;
      if (errno == ECONNABORTED) continue;
      return;
    }
    ++accepted_;
    const std::uint64_t id = accepted_.value();
    watch(*socket, id);
    relays_.try_emplace(id, std::move(socket), wires_, totals_, [this, id] { with_work_.insert(id); });
  }
}

void SocketBridge::pump_all() {
  for (const std::uint64_t id : std::exchange(with_work_, {})) {
    const auto relay = relays_.find(id);
    if (relay == relays_.end()) continue;
    const Relay::Progress progress = relay->second.pump();
    if (progress == Relay::Progress::over) relays_.erase(relay);
    // The server may still be clearing up after clients that have left.
    if (progress == Relay::Progress::refused) retries_.at(now() + kRetryAfter, [this, id] { with_work_.insert(id); });
  }
}

}  // namespace weir
