#include "system/nodes/outside/slirp_stack.hpp"

#include <csignal>
#include <fmt/format.h>
#include <slirp/libslirp.h>

#include "kernel/device.hpp"

namespace weir {
namespace {

constexpr std::array<std::pair<int, int>, 5> kSlirpEventsAndOurs{{{SLIRP_POLL_IN, POLLIN},
                                                                  {SLIRP_POLL_OUT, POLLOUT},
                                                                  {SLIRP_POLL_PRI, POLLPRI},
                                                                  {SLIRP_POLL_ERR, POLLERR},
                                                                  {SLIRP_POLL_HUP, POLLHUP}}};

int add_descriptor(int descriptor, int events, void* all) {
  auto& descriptors = *static_cast<std::vector<pollfd>*>(all);
  pollfd& added = descriptors.emplace_back(pollfd{descriptor, 0, 0});
  for (const auto& [theirs, ours] : kSlirpEventsAndOurs) added.events |= (events & theirs) != 0 ? ours : 0;
  return static_cast<int>(descriptors.size() - 1);
}

int events_of_descriptor(int index, void* all) {
  const pollfd& descriptor = static_cast<std::vector<pollfd>*>(all)->at(index);
  int events = 0;
  for (const auto& [theirs, ours] : kSlirpEventsAndOurs) events |= (descriptor.revents & ours) != 0 ? theirs : 0;
  return events;
}

// The library writes to sockets whose peers may have gone, and SIGPIPE would end the run.
class WithoutSigpipe {
 public:
  WithoutSigpipe() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &usual_);
  }
  ~WithoutSigpipe() {
    const timespec at_once{};
    sigtimedwait(&pipe_, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &usual_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t usual_{};
};

}  // namespace

// The library makes its Ethernet address from its IP address.
SlirpStack::SlirpStack(const Options& options, BackEnd::Sender send)
    : send_(std::move(send)), mac_(0x5255ULL << 32 | options.network.address) {
  // Only IPv6 uses the timers that it would ask us for.
  static const SlirpCb callbacks = [] {
    SlirpCb all{};
    all.send_packet = [](const void* frame, std::size_t bytes, void* self) {
      static_cast<SlirpStack*>(self)->send_({static_cast<const std::uint8_t*>(frame), bytes});
      return static_cast<ssize_t>(bytes);
    };
    all.clock_get_ns = [](void*) -> std::int64_t { return now() / 1ns; };
    all.register_poll_fd = [](int socket, void* self) { static_cast<SlirpStack*>(self)->note_opened(socket); };
    all.unregister_poll_fd = [](int socket, void* self) { static_cast<SlirpStack*>(self)->note_closed(socket); };
    all.guest_error = [](const char*, void*) {};
    all.notify = [](void*) {};
    return all;
  }();
  SlirpConfig config{};
  config.version = 4;
  config.restricted = options.is_restricted ? 1 : 0;
  config.in_enabled = true;
  config.vnetwork.s_addr = htonl(options.network.address & options.network.mask);
  config.vnetmask.s_addr = htonl(options.network.mask);
  config.vhost.s_addr = htonl(options.network.address);
  config.vnameserver.s_addr = htonl(options.name_server);
  config.if_mtu = config.if_mru = options.mtu;
  config.disable_host_loopback = options.is_restricted;
  config.disable_dns = !options.has_dns;
  config.disable_dhcp = true;
  slirp_ = slirp_new(&config, &callbacks, this);
  if (slirp_ == nullptr) throw InputError(fmt::format("libslirp {} refuses these settings", slirp_version_string()));
}

SlirpStack::~SlirpStack() {
  send_ = [](FrameBytes) {};
  slirp_cleanup(slirp_);
}

void SlirpStack::note_opened(int socket) {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0) return;
  (type == SOCK_STREAM ? connections_ : datagram_sockets_).insert(socket);
}

void SlirpStack::note_closed(int socket) {
  connections_.erase(socket);
  datagram_sockets_.erase(socket);
}

int SlirpStack::listen(PortForward& forward) {
  std::vector<pollfd> before;
  std::vector<pollfd> after;
  watch(before);
  if (slirp_add_hostfwd(slirp_, forward.is_udp ? 1 : 0, forward.real.ipv4(), forward.real.port(),
                        {htonl(forward.guest.address)}, forward.guest.port) != 0)
    forward.real.fail_to_listen();
  watch(after);
  // The library does not say which socket it has made, and gives it a backlog of one.
  std::erase_if(after, [&](const pollfd& each) { return std::ranges::count(before, each.fd, &pollfd::fd) != 0; });
  const int socket = after.at(0).fd;
  if (!forward.is_udp && ::listen(socket, SOMAXCONN) != 0) forward.real.fail_to_listen();
  forward.real.take_port_of(socket);
  return socket;
}

// This is also the only way to tell the library the time.
void SlirpStack::run_timers() {
  std::vector<pollfd> none;
  timers_ran_at_ = now();
  slirp_pollfds_poll(slirp_, 1, events_of_descriptor, &none);
}

void SlirpStack::take(FrameBytes frame) {
  const WithoutSigpipe guard;
  if (timers_ran_at_ != now()) run_timers();
  slirp_input(slirp_, frame.data(), static_cast<int>(frame.size()));
}

Picos SlirpStack::watch(std::vector<pollfd>& descriptors) {
  std::uint32_t milliseconds = UINT32_MAX;
  descriptors.clear();
  slirp_pollfds_fill(slirp_, &milliseconds, add_descriptor, &descriptors);
  return now() + std::min<std::chrono::milliseconds>(std::chrono::milliseconds(milliseconds), 1s);
}

void SlirpStack::serve(std::vector<pollfd>& descriptors) {
  if (std::ranges::all_of(descriptors, [](const pollfd& each) { return each.revents == 0; })) return run_timers();
  const WithoutSigpipe guard;
  slirp_pollfds_poll(slirp_, 0, events_of_descriptor, &descriptors);
}

}  // namespace weir
