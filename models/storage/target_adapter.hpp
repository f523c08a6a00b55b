#pragma once

#include <weir/abi/disk.h>

#include "kernel/agenda.hpp"
#include "net/endpoint.hpp"
#include "net/outbox.hpp"
#include "storage/disk_array.hpp"
#include "storage/volume.hpp"

namespace weir {

// Serves a volume to the network. It holds the table of files itself, and all the data of the reads that it has taken.
class TargetAdapter final : public Endpoint {
 public:
  TargetAdapter(const sc_module_name& name, const Config& config, DiskArray& disks, Volume& volume);

  void describe_waits(std::vector<Finding>& findings) const override { outbox_.describe_waits(*this, findings); }

 private:
  bool receive(Packet& packet) override;
  bool write(const Packet& packet);
  void serve(const Packet& packet);
  void open(const weir_disk_request& request);
  void read(const Packet& packet, const weir_disk_request& request);

  DiskArray& disks_;
  Volume& volume_;
  Outbox outbox_{port(), network()};

  Agenda agenda_{*this};
  std::deque<Picos> writes_;  // when each cached packet is on the disks
  Timer cache_timer_{*this, [this] { port().offer_again(plain_lane); }};

  Param<Picos> latency_{
      *this, "latency", 1us, "From a request's arrival to its start", assumed("done in hardware"), {{0ns, 1s}}};
  Param<std::uint32_t> write_cache_{
      *this,         "write_cache", 128, "Packets that may wait for the disks", assumed("one request of 64 KiB"),
      {{1, 1 << 20}}};
  Counter reads_{*this, "reads", "Read requests"};
  Counter read_bytes_{*this, "read_bytes", "Bytes read"};
  Counter written_bytes_{*this, "written_bytes", "Bytes written"};
};

}  // namespace weir
