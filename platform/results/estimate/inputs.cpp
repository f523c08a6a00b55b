#include "results/estimate/inputs.hpp"

#include <cmath>
#include <fmt/format.h>

namespace weir {
namespace {

constexpr Range<std::uint32_t> kCounts{1, 1'000'000};
constexpr Range<Frequency> kClocks{1_kHz, 1000_GHz};
constexpr Range<ByteRate> kRates{{kMebibyte / 1024}, {kMebibyte * 1e9}};

}  // namespace

template <>
const char* const Quantity<ByteRate>::kUnit = "bandwidth";

template <>
ByteRate Quantity<ByteRate>::parse(std::string_view text) {
  const std::string whole(text);
  char* unit = nullptr;
  const double number = std::strtod(whole.c_str(), &unit);
  try {
    const bool has_fraction = std::isfinite(number) && number != std::floor(number) && std::isdigit(unit[-1]) != 0;
    if (has_fraction && (*unit == ' ' || std::isalpha(*unit) != 0))
      return {number * static_cast<double>(Quantity<Bandwidth>::parse(std::string("1") + unit).bits_per_second) / 8};
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the next line says it with the user's number
  }
  return {static_cast<double>(Quantity<Bandwidth>::parse(text).bits_per_second) / 8};
}

template <>
std::string Quantity<ByteRate>::format(const ByteRate& value) {
  return fmt::format("{:.10g} MiB/s", value.per_second / kMebibyte);
}

JobBytes::JobBytes(const Config& config, double miss_rate)
    : Component(config),
      from_network(*this, "from_network", 0, "Bytes that come from the network (N_in^n)"),
      from_disks(*this, "from_disks", miss_rate, "Bytes read from the disks (N_in^d)"),
      to_network(*this, "to_network", 1, "Bytes sent to the network (N_out^n)"),
      to_disks(*this, "to_disks", 0, "Bytes written to the disks (N_out^d)"),
      at_hosts(*this, "at_hosts", 1, "Bytes that the hosts process (N_h)"),
      at_interfaces(*this, "at_interfaces", *from_network + *to_network, "Bytes that the interfaces process (N_n)"),
      at_disks(*this, "at_disks", *from_disks + *to_disks, "Bytes that the disk controllers process (N_d)") {}

HostFlows::HostFlows(const Config& config, const Defaults& defaults)
    : Component(config),
      hosts_to_interfaces(*this, "hosts_to_interfaces", defaults.hosts_to_interfaces, "Bytes on this path (N^hn)"),
      interfaces_to_hosts(*this, "interfaces_to_hosts", defaults.interfaces_to_hosts, "Bytes on this path (N^nh)"),
      hosts_to_disks(*this, "hosts_to_disks", defaults.hosts_to_disks, "Bytes on this path (N^hd)"),
      disks_to_hosts(*this, "disks_to_hosts", defaults.disks_to_hosts, "Bytes on this path (N^dh)") {}

EstimateInputs::EstimateInputs(const Config& config, const EstimateDefaults& defaults)
    : Component(config),
      hosts(*this, "hosts", defaults.hosts, "Host processors (h)", kPaper, kCounts),
      interfaces(*this, "interfaces", defaults.interfaces, "Network interfaces (n)", kPaper, kCounts),
      disks(*this, "disks", defaults.disks, "Disk controllers (d)", kPaper, kCounts),
      host_clock(*this, "host_clock", defaults.host_clock, "Speed of a host (s_h)", kPaper, kClocks),
      interface_clock(*this, "interface_clock", defaults.interface_clock, "Speed of an interface's processor (s_n)",
                      kPaper, kClocks),
      disk_clock(*this, "disk_clock", defaults.disk_clock, "Speed of a controller's processor (s_d)", kPaper, kClocks),
      fabric_rate(*this, "fabric_rate", defaults.fabric_rate, "Effective rate of the interconnect (r)", kPaper, kRates),
      interface_rate(*this, "interface_rate", defaults.interface_rate, "Effective rate of an interface (r_n)", kPaper,
                     kRates),
      disk_rate(*this, "disk_rate", defaults.disk_rate, "Effective rate of a disk (r_d)", kPaper, kRates),
      miss_rate(*this, "miss_rate", defaults.miss_rate, "Share of the bytes that the file cache lacks", kPaper,
                {{0, 1}}),
      host_work(*this, "host_work", defaults.host_work, "A conventional host's cycles a byte, without misses (in w_h)"),
      host_miss_work(*this, "host_miss_work", defaults.host_miss_work, "Its further cycles a missed byte (in w_h)"),
      active_host_work(*this, "active_host_work", defaults.active_host_work, "An active host's cycles a byte (w'_h)"),
      interface_work(*this, "interface_work", defaults.interface_work, "An active interface's cycles a byte (w_n)"),
      disk_work(*this, "disk_work", defaults.disk_work, "An active controller's cycles a byte (w_d)"),
      size(*this, "size", 1_GiB, "The job's bytes (N); the other counts of bytes are multiples of it", {},
           {{1_B, Bytes{1ULL << 60}}}),
      bytes(child("bytes"), *miss_rate),
      active(child("active"), {*bytes.to_network, *bytes.from_network, *bytes.to_disks, *bytes.from_disks}),
      disks_to_interfaces(*this, "disks_to_interfaces", std::min(*active.disks_to_hosts, *active.hosts_to_interfaces),
                          "Bytes on this path, with direct transfers (N^dn)"),
      interfaces_to_disks(*this, "interfaces_to_disks", std::min(*active.interfaces_to_hosts, *active.hosts_to_disks),
                          "Bytes on this path, with direct transfers (N^nd)"),
      direct(child("direct"), flows_left_to_hosts()) {}

HostFlows::Defaults EstimateInputs::flows_left_to_hosts() const {
  const auto less = [](const Ratio& all, const Ratio& bypassing) { return std::max(*all - *bypassing, 0.0); };
  return {less(active.hosts_to_interfaces, disks_to_interfaces), less(active.interfaces_to_hosts, interfaces_to_disks),
          less(active.hosts_to_disks, interfaces_to_disks), less(active.disks_to_hosts, disks_to_interfaces)};
}

}  // namespace weir
