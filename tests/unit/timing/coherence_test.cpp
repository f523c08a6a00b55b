#include "support/models.hpp"
#include "timing/coherence/coherent_cache.hpp"

namespace weir::test {
namespace {

// With cores of 1 GHz and a bus of 100 MHz, a cycle of the bus is 10 of theirs. A miss takes 10 in the second level,
// 30 for its address and the snoop, 60 in a bank or 45 in another cache, and 10 for its first word. A line's data takes
// the bus for 40.
constexpr Cycles kFromBank = 110;
constexpr Cycles kFromCache = 95;
constexpr std::uint64_t kBase = 0x8000'0000;

struct Processor {
  Processor(Root& root, SnoopingBus& bus, const std::string& name) : cpu(root.child(name)) {
    first.connect(second);
    join_snooping_bus(
        cpu, bus,
        {nullptr, [this](iss::AddressRange, iss::AccessKind access) { snoops.push_back(access); }, 1_GHz, kBase});
  }

  Cycles load(std::uint64_t offset, Cycles now) {
    return first.access({kBase + offset, 8, Level::Kind::read}, now).ready - now;
  }
  Cycles store(std::uint64_t offset, Cycles now) {
    return first.access({kBase + offset, 8, Level::Kind::write}, now).accepted - now;
  }

  std::vector<iss::AccessKind> snoops;
  Component cpu;
  BufferedCache first{cpu.child("dcache")};
  CoherentCache second{cpu.child("l2")};
};

struct Smp {
  explicit Smp(Assignments assignments = {}) : root(with_slow_bus(std::move(assignments))) { bus.fit(1 << 24); }

  static Assignments with_slow_bus(Assignments assignments) {
    assignments.emplace_back("bus.clock", "100 MHz");
    return assignments;
  }

  Root root;
  SnoopingBus bus{root.child("bus")};
  Processor a{root, bus, "a"};
  Processor b{root, bus, "b"};
};

}  // namespace

TEST_CASE_METHOD(Smp, "A load costs nothing, the second level's time or a bank's, by where its line is") {
  CHECK(a.load(0, 0) == kFromBank);
  CHECK(a.load(8, 1000) == 0);
  a.load(16 << 10, 2000);  // These two fill the first level's set.
  a.load(32 << 10, 3000);
  CHECK(a.load(0, 4000) == 10);
}

TEST_CASE_METHOD(Smp, "A line that one cache alone has read is written without the bus") {
  a.load(0, 0);
  CHECK(a.store(0, 1000) == 0);
  CHECK(bus.counter("upgrades") == 0);
  CHECK(bus.counter("busy_ps") == 40'000);
}

TEST_CASE_METHOD(Smp, "A modified line goes from cache to cache, and a store takes it back") {
  a.store(0, 0);
  CHECK(b.load(0, 1000) == kFromCache);
  CHECK(a.load(0, 2000) == 0);
  CHECK(a.store(0, 3000) == 0);
  CHECK(bus.counter("upgrades") == 1);
  CHECK(bus.counter("invalidations") == 1);
  CHECK(b.load(0, 4000) == kFromCache);
  CHECK(bus.counter("cache_transfers") == 2);
}

TEST_CASE_METHOD(Smp, "A snoop closes the fast path of the core that it reaches") {
  a.store(0, 0);
  b.load(0, 1000);
  b.store(0, 2000);
  CHECK(a.snoops == std::vector{iss::AccessKind::load, iss::AccessKind::store});
}

TEST_CASE("Stores to a line share an entry of the write buffer, and only a full buffer stalls") {
  Smp smp(Assignments{{"a.dcache.write_buffer", "2"}});
  CHECK(smp.a.store(0, 0) == 0);
  CHECK(smp.a.store(8, 1) == 0);
  CHECK(smp.a.store(64, 2) == 0);
  CHECK(smp.a.store(128, 3) == kFromBank - 3);
  CHECK(smp.a.first.counter("buffered") == 3);
  CHECK(smp.a.load(128, kFromBank) == kFromBank);
}

// The bus books its time in windows of 64 ns, so what is contended for here starts on one.
TEST_CASE("Misses wait for the bus, and for a bank only if they share it") {
  Smp smp;
  CHECK(smp.a.load(0, 28) == kFromBank);
  CHECK(smp.b.load(64, 28) == kFromBank + 40);

  Smp slow(Assignments{{"bus.bank_time", "640 ns"}});
  CHECK(slow.a.load(0, 24) == kFromBank + 580);
  CHECK(slow.b.load(8 * 64, 24) == kFromBank + 580 + 640);
}

TEST_CASE_METHOD(Smp, "DMA reads a modified line from its cache, and a write takes every copy") {
  a.store(0, 0);
  CHECK(bus.access(0, 64, false, 1us).done == 1us + 30ns + 45ns + 40ns);
  CHECK(bus.access(0, 64, false, 2us).done == 2us + 30ns + 60ns + 40ns);
  b.load(0, 3000);
  bus.access(4, 4, true, 4us);
  CHECK(bus.counter("invalidations") == 2);
  CHECK(a.load(0, 5000) == kFromBank);
}

TEST_CASE_METHOD(Smp, "Long DMA moves a line in four cycles of the bus") {
  CHECK(bus.access(0, 100 * 64, false, 0ns).done == 30ns + 60ns + 100 * 40ns);
  CHECK(bus.access(0, 100 * 64, true, 10us).done == 10us + 30ns + 100 * 40ns + 60ns);
}

TEST_CASE_METHOD(Smp, "A line that leaves the second level is written back, and leaves the first too") {
  a.store(0, 0);
  for (std::uint64_t way = 1; way <= 4; ++way) {
    CHECK(a.load(0, 1000 * way) == 0);  // Such hits keep it in the first level, and the second does not see them.
    a.load(way * (32 << 10), 1000 * way + 1);
  }
  CHECK(a.second.counter("write_backs") == 1);
  CHECK(bus.counter("written_bytes") == 64);
  CHECK(a.load(0, 10'000) == kFromBank);
}

}  // namespace weir::test
