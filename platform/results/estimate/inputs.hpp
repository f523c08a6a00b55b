#pragma once

#include "base/param.hpp"

namespace weir {

// An average, so unlike a Bandwidth it need not be a whole number of bits a second.
struct ByteRate {
  double per_second = 0;
  auto operator<=>(const ByteRate&) const = default;
};

template <>
const char* const Quantity<ByteRate>::kUnit;
template <>
ByteRate Quantity<ByteRate>::parse(std::string_view text);
template <>
std::string Quantity<ByteRate>::format(const ByteRate& value);

inline constexpr double kMebibyte = 1 << 20;

// What the parameters are unless they are set: the paper's web server, or what a run has shown.
struct EstimateDefaults {
  std::uint32_t hosts = 1;
  std::uint32_t interfaces = 4;
  std::uint32_t disks = 4;
  Frequency host_clock = 1500_MHz;
  Frequency interface_clock = 300_MHz;
  Frequency disk_clock = 300_MHz;
  ByteRate fabric_rate{2048 * kMebibyte};
  ByteRate interface_rate{116 * kMebibyte};
  ByteRate disk_rate{6.7 * kMebibyte};
  double miss_rate = 0.1;
  double host_work = 8.5;
  double host_miss_work = 1.5;
  double active_host_work = 0.15;
  double interface_work = 3.8;
  double disk_work = 1.5;
};

// Bytes for each byte of the job, or cycles for each byte.
class Ratio : public Param<double> {
 public:
  Ratio(Component& owner, const char* name, double default_value, const char* description)
      : Param(owner, name, default_value, description, kPaper, {{0, 1e9}}) {}
};

// What the system as a whole takes in, puts out and processes.
class JobBytes : public Component {
 public:
  JobBytes(const Config& config, double miss_rate);

  Ratio from_network;
  Ratio from_disks;
  Ratio to_network;
  Ratio to_disks;
  Ratio at_hosts;
  Ratio at_interfaces;
  Ratio at_disks;
};

// What crosses the interconnect to or from the hosts, when the devices can filter.
class HostFlows : public Component {
 public:
  struct Defaults {
    double hosts_to_interfaces;
    double interfaces_to_hosts;
    double hosts_to_disks;
    double disks_to_hosts;
  };

  HostFlows(const Config& config, const Defaults& defaults);

  double sum() const { return *hosts_to_interfaces + *interfaces_to_hosts + *hosts_to_disks + *disks_to_hosts; }

  Ratio hosts_to_interfaces;
  Ratio interfaces_to_hosts;
  Ratio hosts_to_disks;
  Ratio disks_to_hosts;
};

// The parameters of the analytical model. Descriptions end with the paper's symbol.
class EstimateInputs : public Component {
 public:
  EstimateInputs(const Config& config, const EstimateDefaults& defaults);

  Param<std::uint32_t> hosts;
  Param<std::uint32_t> interfaces;
  Param<std::uint32_t> disks;
  Param<Frequency> host_clock;
  Param<Frequency> interface_clock;
  Param<Frequency> disk_clock;
  Param<ByteRate> fabric_rate;
  Param<ByteRate> interface_rate;
  Param<ByteRate> disk_rate;
  Param<double> miss_rate;
  Ratio host_work;
  Ratio host_miss_work;
  Ratio active_host_work;
  Ratio interface_work;
  Ratio disk_work;
  Param<Bytes> size;
  JobBytes bytes;
  HostFlows active;
  Ratio disks_to_interfaces;
  Ratio interfaces_to_disks;
  HostFlows direct;

 private:
  HostFlows::Defaults flows_left_to_hosts() const;
};

}  // namespace weir
