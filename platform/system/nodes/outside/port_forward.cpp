#include "system/nodes/outside/port_forward.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir {

PortForward PortForward::parse(const std::string& text, std::uint32_t default_guest) {
  std::vector<std::string> words = split(text, ':');
  const bool is_udp = text.starts_with("udp:");
  if (is_udp || text.starts_with("tcp:")) words.erase(words.begin());
  if (text.find('[') != std::string::npos) throw InputError("only IPv4 can be forwarded");
  if (words.size() < 2 || words.size() > 4 || std::ranges::count(words, "") != 0)
    throw InputError("write [udp:][ADDRESS:]PORT:[GUEST:]PORT, as in 8080:80");
  IpEndpoint guest{default_guest, parse_port(words.back())};
  words.pop_back();
  if (words.size() > 1 && words.back().find_first_not_of("0123456789") != std::string::npos) {
    guest.address = parse_ipv4(words.back());
    words.pop_back();
  }
  return {is_udp, ListenAddress(fmt::to_string(fmt::join(words, ":"))), guest};
}

}  // namespace weir
