#include "support/models.hpp"
#include "timing/memory_model.hpp"

namespace weir::test {
namespace {

// At 1.6 GB/s, 128 bytes take 80 ns.
struct Dram : Root {
  MemoryModel::Transfer read(std::uint64_t offset, Picos when, std::uint64_t bytes = 128) const {
    return model->access(offset, bytes, false, when);
  }

  Slot<MemoryModel> model{*this, "dram", "rdram"};
};

TEST_CASE("An open page answers sooner, until another page of its bank is used") {
  Dram dram;
  CHECK(dram.read(0, 0us).first_word == 122ns);
  CHECK(dram.read(2048, 1us).first_word == 1us + 122ns);
  CHECK(dram.read(1920, 2us).done == 2us + 100ns + 80ns);
  dram.read(32 * 2048, 3us);
  CHECK(dram.read(0, 4us).first_word == 4us + 122ns);
  CHECK(dram.counter("dram.page_hits") == 1);
  CHECK(dram.counter("dram.page_misses") == 4);
}

TEST_CASE("Requests at one time take turns on the channel") {
  Dram dram;
  for (int i = 0; i < 2000; ++i) REQUIRE(dram.read(0, 0ns).accepted == i * 80ns);
}

TEST_CASE("A request that comes late may use an earlier gap") {
  Dram dram;
  dram.read(0, 6400ns, 1600);  // Until 7.4 us.
  CHECK(dram.read(0, 640ns).accepted == 640ns);
  CHECK(dram.read(0, 6500ns).accepted == 7400ns);
}

TEST_CASE("A request waits behind a transfer of any length") {
  Dram dram;
  CHECK(dram.read(0, 0ns, 1600000).done == 1ms + 122ns);
  CHECK(dram.read(0, 10us).accepted == 1ms);
}

}  // namespace
}  // namespace weir::test
