#include "unit/rtl/blocks.hpp"

namespace weir::test {

TEST_CASE("Commands start at a clock edge and queue behind each other") {
  BlockBench<Rtl> bench;
  bench.run_until(101ns);
  bench.administrator->reserve(1);  // 102 to 104 ns
  CHECK(bench.administrator->answered() == 104ns);
  bench.administrator->allocate();
  CHECK(bench.administrator->answered() == 106ns);
  bench.atb->follow(*bench.administrator);
  bench.atb->map({0, 1}, 0, 0);
  CHECK(bench.atb->answered() == 108ns);
}

TEST_CASE("A search of the ATB takes a cycle for each 32 slots") {
  BlockBench<Rtl> bench({{"node.atb.entries", "1024"}, {"node.atb.clock", "100 MHz"}});
  bench.atb->set_reserved({0, 95}, true);
  bench.atb->find_free(1);  // slot 95 is in the third group
  CHECK(bench.atb->answered() == 10ns + 30ns);
  bench.atb->find_free(1024);
  CHECK(bench.atb->answered() == 40ns + 320ns);
}

TEST_CASE("The clock stands still while a block is idle or is only read") {
  BlockBench<Rtl> bench;
  bench.atb->map({0, 4}, 9, 3);
  bench.run_until(1s);
  CHECK(bench.atb->translate({0, 4}, 9) == 3U);
  CHECK(bench.dispatch->entry(1) == 0);
  CHECK(bench.administrator->references(3) == 0);
  CHECK(bench.atb->answered() == 2ns);
  CHECK(bench.atb->counter("busy_cycles") == 1);
  CHECK(bench.dispatch->counter("busy_cycles") + bench.administrator->counter("busy_cycles") == 0);
}

TEST_CASE("The RTL refuses to reserve more buffers than there are") {
  BlockBench<Rtl> bench;
  bench.administrator->reserve(17);
  REQUIRE(bench.ended());
  CHECK(bench.run().findings.front().what == "the RTL raised rsp_error, with cmd_op 0");
}

}  // namespace weir::test
