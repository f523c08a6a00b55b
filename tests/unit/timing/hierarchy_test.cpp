#include "timing/hierarchy.hpp"

#include "base/random.hpp"
#include "iss/fast_tables.hpp"
#include "support/models.hpp"

namespace weir::test {
namespace {

// A data cache of two ways and 16 sets of 32 bytes, at 1 GHz, before a memory of 100 cycles.
struct SmallHierarchy : Root {
  explicit SmallHierarchy(const Assignments& more = {}) : Root(with_defaults(more)) {
    hierarchy.map({0, 0xfffff}, 0, *memory);
  }

  static Assignments with_defaults(const Assignments& more) {
    Assignments all{{"dcache.model", "set_associative"}, {"dcache.size", "1 KiB"}, {"dcache.line", "32 B"}};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  // Each takes a cycle after its stall, which it returns.
  Cycles access(iss::AccessKind kind, iss::Address address) {
    const Cycles stall = hierarchy.access(kind, address, 4, cycle, tables).stall;
    cycle += stall + 1;
    return stall;
  }
  Cycles load(iss::Address address) { return access(iss::AccessKind::load, address); }
  Cycles store(iss::Address address) { return access(iss::AccessKind::store, address); }

  Slot<MemoryModel> memory{*this, "memory", "fixed"};
  Hierarchy hierarchy{*this, Clock(1_GHz), {}, {}};
  iss::FastTables tables{hierarchy.fetch_rule(), hierarchy.data_rule()};
  Cycles cycle = 0;
};

TEST_CASE("A set keeps its most recently used lines") {
  SmallHierarchy core;
  CHECK(core.load(0) == 100);
  CHECK(core.load(512) == 100);
  CHECK(core.load(28) == 0);
  CHECK(core.load(1024) == 100);  // Replaces 512.
  CHECK(core.load(0) == 0);
  CHECK(core.load(512) == 100);
  CHECK(core.counter("dcache.hits") == 2);
  CHECK(core.counter("dcache.misses") == 4);
}

TEST_CASE("Eight ways keep the eight lines that were used last") {
  SmallHierarchy core(Assignments{{"dcache.ways", "8"}});
  Random random(1);
  std::vector<iss::Address> by_use;
  for (int step = 0; step < 500; ++step) {
    const iss::Address line = 1024 * random.below(12);
    const bool is_kept = std::erase(by_use, line) != 0;
    by_use.push_back(line);
    if (by_use.size() > 8) by_use.erase(by_use.begin());
    CHECK(core.load(line) == (is_kept ? 0 : 100));
  }
}

TEST_CASE("A blocking cache holds a store for its line, and longer if it replaces a dirty one") {
  SmallHierarchy core({{"dcache.blocking", "true"},
                       {"dcache.ways", "1"},
                       {"dcache.miss_cycles", "13"},
                       {"dcache.write_back_cycles", "16"}});
  CHECK(core.store(0) == 113);
  CHECK(core.load(1024) == 129);
  CHECK(core.load(0) == 113);
}

TEST_CASE("A store that is written through takes no line") {
  SmallHierarchy core({{"dcache.writes", "through"}, {"dcache.ways", "1"}});
  CHECK(core.load(0) == 100);
  CHECK(core.store(1024) == 0);
  CHECK(core.load(0) == 0);
  CHECK(core.load(1024) == 100);
  CHECK(core.counter("dcache.write_backs") == 0);
}

TEST_CASE("A prefetcher runs ahead of streams of any stride, and leaves scattered lines alone") {
  SmallHierarchy core({{"l2.model", "set_associative"},
                       {"l2.line", "32 B"},
                       {"l2.ways", "8"},
                       {"l2.outstanding", "32"},
                       {"l2.prefetch_depth", "4"}});
  for (iss::Address step = 0; step < 50; ++step) {
    CAPTURE(step);
    // Three lines make a stream.
    CHECK(core.load(0x10000 + 32 * step) == (step < 3 ? 100 : 0));
    CHECK(core.load(0x80000 - 96 * step) == (step < 3 ? 100 : 0));
    core.cycle += 100;
  }
  CHECK(core.counter("l2.prefetches") == 2 * (47 + 4));
  for (iss::Address step = 1; step < 20; ++step) CHECK(core.load(0x90000 + 1120 * step * step) == 100);
  CHECK(core.counter("l2.prefetches") == 2 * (47 + 4));
}

TEST_CASE("A cache right before DRAM prices as it does level by level") {
  SmallHierarchy direct(Assignments{{"memory.model", "rdram"}});
  SmallHierarchy by_levels(Assignments{{"memory.model", "rdram"}});
  direct.hierarchy.map({0x3000, 0xfffff}, 0x700, *direct.memory);
  by_levels.hierarchy.map({0x3000, 0xfffff}, 0x700, *by_levels.memory);
  by_levels.hierarchy.map({0x200000, 0x2fffff}, 0, *by_levels.memory);  // A second range rules the short way out.
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    using enum iss::AccessKind;
    const iss::AccessKind kind = std::array{load, load, store, prefetch}[random.below(4)];
    const iss::Address address = 0x3000 + 4 * random.below(i % 2 == 0 ? 400 : 40'000);
    REQUIRE(direct.access(kind, address) == by_levels.access(kind, address));
  }
  for (const char* name : {"dcache.hits", "dcache.write_backs", "memory.page_hits", "memory.wait_ps"}) {
    CHECK(direct.counter(name) > 0);
    CHECK(direct.counter(name) == by_levels.counter(name));
  }
}

// Loads the lines that the letters name, all in one set of four ways, and says which hit (h) and missed (m).
std::string hits_and_misses(const char* replacement, std::string_view lines, std::uint64_t seed = 1) {
  SmallHierarchy core({{"dcache.ways", "4"}, {"dcache.replacement.model", replacement}});
  core.hierarchy.seed(seed);
  std::string outcomes;
  for (const char line : lines) outcomes += core.load(256 * (line - 'a')) == 0 ? 'h' : 'm';
  return outcomes;
}

TEST_CASE("Each replacement policy picks its own victim") {
  // After "abcda", the oldest line is a and the least recently used b. The tree points away from a, and then from d.
  CHECK(hits_and_misses("fifo",
                        "abcdae"
                        "bcda") ==
        "mmmmhm"
        "hhhm");
  CHECK(hits_and_misses("lru",
                        "abcdae"
                        "acdb") ==
        "mmmmhm"
        "hhhm");
  CHECK(hits_and_misses("pseudo_lru",
                        "abcdae"
                        "abdc") ==
        "mmmmhm"
        "hhhm");
}

TEST_CASE("Random replacement follows the seed, and keeps part of a loop that is too large for LRU") {
  std::string loop;
  for (int i = 0; i < 1000; ++i) loop += "abcde";
  const std::string outcomes = hits_and_misses("random", loop);
  CHECK(outcomes == hits_and_misses("random", loop));
  CHECK(outcomes != hits_and_misses("random", loop, 2));
  // The victim is wanted again 1, 2, 3 or 4 loads later: a miss in 2.5.
  CHECK(std::ranges::count(outcomes, 'm') == Approx(2000).margin(60));
  CHECK(std::ranges::count(hits_and_misses("lru", loop), 'm') == 5000);
}

TEST_CASE("Every policy fills an invalidated way before it replaces a line") {
  SmallHierarchy core({{"dcache.size", "96 B"},
                       {"dcache.ways", "3"},
                       {"dcache.replacement.model", GENERATE("lru", "fifo", "random", "pseudo_lru")}});
  for (const iss::Address address : {0, 32, 64}) core.load(address);
  core.hierarchy.invalidate({32, 32});
  CHECK(core.load(96) == 100);
  CHECK(core.load(0) + core.load(64) + core.load(96) == 0);
}

TEST_CASE("Without a cache every load waits for memory, and with an ideal one none does") {
  SmallHierarchy uncached(Assignments{{"dcache.model", "none"}});
  CHECK(uncached.load(0) + uncached.load(0) == 200);
  SmallHierarchy ideal(Assignments{{"dcache.model", "ideal"}});
  CHECK(ideal.load(0) == 0);
}

TEST_CASE("Only a dirty line is written back") {
  SmallHierarchy core;
  core.store(0);
  for (const iss::Address address : {512, 1024, 1536, 2048}) core.load(address);
  CHECK(core.counter("dcache.write_backs") == 1);
}

TEST_CASE("Stores and prefetches stall only when four lines are outstanding") {
  SmallHierarchy core;
  CHECK(core.store(0) == 0);
  CHECK(core.access(iss::AccessKind::prefetch, 32) == 0);
  CHECK(core.store(64) == 0);
  CHECK(core.store(96) == 0);
  CHECK(core.store(4) == 0);          // Joins the first.
  CHECK(core.store(128) == 100 - 5);  // Until the first is back.
  CHECK(core.load(96) == 103 - 101);  // Sent in cycle 3.
  CHECK(core.counter("dcache.prefetches") == 1);
}

TEST_CASE("With one outstanding miss, a load waits behind a store") {
  SmallHierarchy core(Assignments{{"dcache.outstanding", "1"}});
  core.store(0);
  CHECK(core.load(64) == 99 + 100);
}

TEST_CASE("Invalidation reaches both levels, and only the lines that were written") {
  SmallHierarchy core({{"l2.model", "set_associative"}, {"l2.line", "128 B"}, {"l2.hit_cycles", "10"}});
  CHECK(core.load(0) == 110);
  CHECK(core.load(32) == 10);
  core.hierarchy.invalidate({60, 63});
  CHECK(core.load(0) == 0);
  CHECK(core.load(32) == 110);
}

TEST_CASE("A TLB replaces its oldest page, however recently it was used") {
  SmallHierarchy core({{"dcache.model", "ideal"}, {"tlb.model", "fifo"}, {"tlb.entries", "2"}});
  CHECK(core.load(0x1000) == 20 + 100);
  CHECK(core.load(0x2000) == 120);
  CHECK(core.load(0x1ffc) == 0);
  CHECK(core.load(0x3000) == 120);
  CHECK(core.load(0x2000) == 0);
  CHECK(core.load(0x1000) == 120);
  CHECK(core.access(iss::AccessKind::fetch, 0x1000) == 120);
  CHECK(core.counter("tlb.data_misses") == 4);
  CHECK(core.counter("tlb.fetch_misses") == 1);
}

TEST_CASE("Page-table entries are cached in the second level") {
  SmallHierarchy core({{"dcache.model", "ideal"}, {"tlb.model", "fifo"}, {"l2.model", "set_associative"}});
  CHECK(core.load(0x1000) == 20 + 100);
  CHECK(core.load(0x2000) == 20);
}

TEST_CASE("A cache whose sets are no power of two is refused") {
  CHECK_THROWS_WITH(SmallHierarchy(Assignments{{"dcache.size", "3 KiB"}}), contains("dcache.size"));
  CHECK_THROWS_WITH(SmallHierarchy(Assignments{{"dcache.ways", "64"}}), contains("dcache.ways"));
  CHECK_THROWS_WITH(SmallHierarchy(Assignments{{"dcache.line", "48 B"}}), contains("dcache.line"));
}

}  // namespace
}  // namespace weir::test
