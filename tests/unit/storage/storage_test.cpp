#include <weir/abi/memory_map.h>

#include "base/random.hpp"
#include "storage/target_adapter.hpp"
#include "support/network.hpp"

namespace weir::test {
namespace {

std::vector<std::uint8_t> numbered(std::size_t bytes) {
  std::vector<std::uint8_t> data(bytes);
  for (std::size_t i = 0; i < bytes; ++i) data[i] = i % 251;
  return data;
}

struct StorageBench : LinkBench {
  std::unique_ptr<Device> node = make<Device>(child("storage"));
  Volume volume;
  DiskArray disks{*node};
  std::unique_ptr<TargetAdapter> adapter = make<TargetAdapter>(node->child("adapter"), disks, volume);

  explicit StorageBench(const Assignments& assignments = {}) : LinkBench(assignments) {
    File file;
    file.append(memory_source(numbered(100'000)));
    volume.add("data", file);
    connect(*adapter);
    run_until(0ns);
  }

  void request(std::uint32_t operation, weir_disk_read read = {}, Header to = header_of(WEIR_KIND_MESSAGE)) {
    weir_disk_request request{};
    request.to = to;
    request.operation = operation;
    request.read = read;
    Packet packet{header_of(WEIR_KIND_DISK_REQUEST, 1)};
    packet.set_payload(request);
    tap->send(packet);
  }
};

}  // namespace

TEST_CASE("Only an access that does not carry on pays for seek and rotation") {
  Root root;
  const Slot<Disk> disk(root, "disk", "mechanical");
  CHECK(disk->access(1'000'000, 500, 0ns).end == 10us);  // 50 MB/s
  CHECK(disk->access(1'000'500, 500, 0ns).end == 20us);
  CHECK(disk->access(0, 500, 1ms).begin == 9ms);  // 5 ms, and half a turn of 6 ms
  CHECK(disk->counter("seeks") == 1);
}

TEST_CASE("A fixed-rate disk never seeks") {
  Root root;
  const Slot<Disk> disk(root, "disk", "fixed_rate");
  CHECK(disk->access(1'000'000, 500, 0ns).end == 10us);
  CHECK(disk->access(0, 1000, 0ns).end == 30us);
}

TEST_CASE("Flash reads a page on each channel at once") {
  Root root({{"disk.channels", "2"}, {"disk.bandwidth", "4096 MB/s"}});  // A page crosses in 1 us.
  const Slot<Disk> disk(root, "disk", "flash");
  const Disk::Span span = disk->access(0, 4 * 4096, 0ns);
  CHECK(span.begin == 25us);
  CHECK(span.end == 53us);  // The second channel is read out by 27 us, and then takes 25 + 1 for its next page.
  CHECK(disk->access(3 * 4096, 1024, 1ms).end == 1ms + 250ns);  // still in the register
  CHECK(disk->access(0, 1024, 2ms).end == 2ms + 25us + 250ns);
  CHECK(disk->counter("pages_read") == 5);
}

TEST_CASE("Flash programs a page while the next is written to another channel") {
  Root root({{"disk.channels", "2"}, {"disk.bandwidth", "4096 MB/s"}});
  const Slot<Disk> disk(root, "disk", "flash");
  std::vector<Picos> safe;
  for (std::uint64_t position = 0; position < 3 * 4096; position += 2048) {
    const Disk::Span span = disk->access(position, 2048, 0ns, Disk::Direction::write);
    safe.push_back(span.end + span.settling);
  }
  CHECK(safe[1] == 201us);
  CHECK(safe[3] == 202us);
  CHECK(safe[5] == 402us);  // after the first, on its channel
  CHECK(disk->counter("pages_programmed") == 3);
  CHECK(disk->access(0, 4096, 0ns).begin == 402us + 25us);
}

TEST_CASE("The SCSI bus serves commands and bursts in turn") {
  Root root;
  ScsiBus bus(root.child("bus"));
  CHECK(bus.command(0ns) == 3600ns);
  CHECK(bus.burst(1us, 3200) == 14'600ns);  // after the command: 1 us + 3200 B at 320 MB/s
}

TEST_CASE("A read's sectors come from the two disks in turn") {
  StorageBench bench;
  bench.request(WEIR_DISK_READ, {0, 1024, 0, 0, 0});
  bench.run_until(1ms);
  REQUIRE(bench.tap->got.size() == 2);
  // The request is in at 25 + 80 ns and starts 1 us later. Then a command, a sector, a burst and the link.
  CHECK(bench.tap->got[0].head == 1105ns + 3600ns + 10'240ns + 2600ns + 25ns);
  CHECK(bench.tap->got[1].head == bench.tap->got[0].head + 3600ns);  // the second disk got its command later
  CHECK(bench.tap->got[1].header.kind == WEIR_KIND_MESSAGE_END);
}

TEST_CASE("Reads that are queued keep both disks at their peak rate") {
  StorageBench bench;
  bench.request(WEIR_DISK_READ, {0, 40'960, 0, 0, 0});
  bench.request(WEIR_DISK_READ, {40'960, 40'960, 0, 0, 0});
  bench.run_until(2ms);
  // The second disk starts after two commands, and reads 80 sectors.
  CHECK(bench.tap->got.at(159).head == 1105ns + 7200ns + 80 * 10'240ns + 2600ns + 25ns);
}

TEST_CASE("A read at any offset gives the file's bytes and stops at its end") {
  StorageBench bench(Assignments{{"storage.disks", "3"}, {"storage.stripe", "1000"}});
  bench.request(WEIR_DISK_READ, {93'001, 10'000, 0, 0, 0});
  bench.run_until(1ms);
  std::vector<std::uint8_t> got;
  for (const Packet& packet : bench.tap->got) got.insert(got.end(), packet.payload.begin(), packet.payload.end());
  const std::vector<std::uint8_t> all = numbered(100'000);
  CHECK(got == std::vector(all.begin() + 93'001, all.end()));
}

TEST_CASE("A read into a stream sends only what it has credit for") {
  StorageBench bench;
  Header stream = header_of(WEIR_KIND_STREAM);
  stream.address = WEIR_STREAM_BASE + 100;
  bench.request(WEIR_DISK_READ, {0, 2000, 0, 0, 0}, stream);
  bench.run_until(1ms);
  REQUIRE(bench.tap->got.size() == 1);
  CHECK(bench.tap->got[0].header.kind == WEIR_KIND_STREAM_ASK);

  Packet credit{stream};
  credit.header.kind = WEIR_KIND_STREAM_CREDIT;
  credit.header.destination = 1;
  credit.set_payload<std::uint32_t>(WEIR_STREAM_BASE + 1024);
  bench.tap->send(credit);
  bench.run_until(2ms);
  REQUIRE(bench.tap->got.size() == 3);
  CHECK(bench.tap->got[1].payload.size() == 412);  // up to the end of the first buffer
  CHECK(bench.tap->got[2].header.address == WEIR_STREAM_BASE + 512);
}

TEST_CASE("A sync is answered when the write before it is on the disk") {
  StorageBench bench;
  bench.tap->send(packet_of(header_of(WEIR_KIND_DISK_WRITE, 1), 512, 9));
  bench.request(WEIR_DISK_SYNC);
  bench.run_until(1ms);
  CHECK(bench.tap->got.at(0).head == 553ns + 2600ns + 10'240ns + 25ns);
}

TEST_CASE("Writes lie over a file's extents and leave its sources alone") {
  const std::shared_ptr<ByteSource> source = memory_source({1, 2, 3});
  File file;
  file.append(source);
  CHECK(file.append(source, 4) == 4);
  file.write(2, std::vector<std::uint8_t>{9});
  file.write(4095, std::vector<std::uint8_t>{7, 8});
  CHECK(file.size() == 4097);

  std::vector<std::uint8_t> bytes(8);
  file.read(0, bytes);
  CHECK(bytes == std::vector<std::uint8_t>{1, 2, 9, 0, 1, 2, 3, 0});
  file.read(4089, bytes);
  CHECK(bytes == std::vector<std::uint8_t>{0, 0, 0, 0, 0, 0, 7, 8});
  source->read(2, std::span(bytes).first(1));
  CHECK(bytes[0] == 3);
}

TEST_CASE("Scattered writes to far more of a file than stays in memory all read back") {
  std::vector<std::uint8_t> expected = numbered(4 << 20);
  File file;
  file.append(memory_source(expected));
  Random random(1, 0);
  for (int i = 0; i < 1000; ++i) {
    const std::vector<std::uint8_t> data(random.below(40'000), static_cast<std::uint8_t>(i));
    const std::uint64_t offset = random.below(expected.size() - data.size());
    file.write(offset, data);
    std::ranges::copy(data, &expected[offset]);
  }
  std::vector<std::uint8_t> found(expected.size());
  file.read(0, std::span(found).first(12'345));
  file.read(12'345, std::span(found).subspan(12'345));
  CHECK((found == expected));
}

}  // namespace weir::test
