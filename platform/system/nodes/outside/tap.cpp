#include "system/nodes/outside/tap.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "kernel/device.hpp"

namespace weir {
namespace {

std::string why_not_attached(int error) {
  switch (error) {
    case EPERM:
      return "it belongs to another user";
    case EBUSY:
      return "another program is using it";
    case EINVAL:
      return "it is no TAP device with one queue";
    default:
      return std::strerror(error);
  }
}

}  // namespace

Tap::Tap(const Param<std::string>& name, Sender send) : name_(name), send_(std::move(send)), buffer_(1 << 16) {
  if (name->size() >= IFNAMSIZ) name.reject(fmt::format("a device's name has at most {} bytes", IFNAMSIZ - 1));
}

void Tap::open() {
  // For root, the kernel would make one, so a misspelt name would lead nowhere with no error.
  if (if_nametoindex(name_->c_str()) == 0) {
    name_.reject(
        fmt::format("there is no device '{0}'; make it with: sudo ip tuntap add {0} mode tap user $USER", *name_));
  }
  device_ = Descriptor(::open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!device_) name_.reject(fmt::format("cannot open /dev/net/tun: {}", std::strerror(errno)));
  ifreq request{};
  name_->copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_flags = IFF_TAP | IFF_NO_PI;
  if (ioctl(*device_, TUNSETIFF, &request) != 0)
    name_.reject(fmt::format("cannot use '{}': {}", *name_, why_not_attached(errno)));
  fmt::print(stderr, "Joined to the TAP device {}. This run is not repeatable.\n", *name_);
}

// A device that is down loses the frame, as a cable that is unplugged does.
void Tap::take(FrameBytes frame) { std::ignore = write(*device_, frame.data(), frame.size()); }

void Tap::serve(bool has_room) {
  constexpr int kMostAtOnce = 64;
  for (int count = 0; has_room && count < kMostAtOnce; ++count) {
    const ssize_t bytes = read(*device_, buffer_.data(), buffer_.size());
    if (bytes < 0 && errno == EAGAIN) return;
    if (bytes < 0) name_.reject(fmt::format("'{}' has gone: {}", *name_, std::strerror(errno)));
    send_(FrameBytes(buffer_).first(std::min<std::size_t>(bytes, buffer_.size())));
  }
}

Picos Tap::watch(std::vector<pollfd>& descriptors) {
  descriptors.push_back({*device_, POLLIN, 0});
  return now() + 1s;
}

}  // namespace weir
