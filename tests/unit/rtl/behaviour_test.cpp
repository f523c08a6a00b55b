// The same cases for the C++ models and the RTL. A fault would be hidden by the answer made up after it, so each case
// ends by checking that there was none.
#include "unit/rtl/blocks.hpp"

namespace weir::test {

TEMPLATE_TEST_CASE("The administrator hands out the lowest free buffer", "", Cpp, Rtl) {
  BlockBench<TestType> bench({}, 1024);
  BufferAdministrator& administrator = *bench.administrator;
  administrator.reserve(1024);
  CHECK(administrator.unreserved() == 0);
  for (std::uint32_t buffer = 0; buffer < 1024; ++buffer) CHECK(administrator.allocate() == buffer);
  for (const std::uint32_t buffer : {1023, 31, 32}) CHECK(administrator.release(buffer));
  for (const std::uint32_t buffer : {31, 32, 1023}) CHECK(administrator.allocate() == buffer);
  administrator.unreserve(7);
  CHECK(administrator.unreserved() == 7);
  CHECK(administrator.counter("allocations") == 1027);
  CHECK_FALSE(bench.ended());
}

TEMPLATE_TEST_CASE("A shared buffer is free only when its last reference is released", "", Cpp, Rtl) {
  BlockBench<TestType> bench;
  BufferAdministrator& administrator = *bench.administrator;
  administrator.reserve(3);
  const std::uint32_t shared = administrator.allocate();
  for (int core = 0; core < 300; ++core) administrator.retain(shared);
  CHECK(administrator.references(shared) == 301);
  for (int core = 0; core < 300; ++core) CHECK_FALSE(administrator.release(shared));
  CHECK(administrator.allocate() == shared + 1);
  CHECK(administrator.release(shared));
  CHECK(administrator.references(shared) == 0);
  CHECK(administrator.allocate() == shared);
  CHECK(administrator.references(shared) == 1);
  CHECK_FALSE(bench.ended());
}

TEMPLATE_TEST_CASE("The ATB finds the first run that is long enough", "", Cpp, Rtl) {
  BlockBench<TestType> bench(Assignments{{"node.atb.entries", "100"}});
  Atb& atb = *bench.atb;
  CHECK_FALSE(atb.find_free(101));
  atb.set_reserved({0, 100}, true);
  atb.set_reserved({3, 2}, false);
  atb.set_reserved({30, 40}, false);
  CHECK(atb.find_free(2).value_or(Atb::Slots{}).first == 3);
  CHECK(atb.find_free(40).value_or(Atb::Slots{}).first == 30);
  CHECK_FALSE(atb.find_free(41));
  CHECK_FALSE(bench.ended());
}

TEMPLATE_TEST_CASE("The ATB keeps apart runs and blocks that share a slot", "", Cpp, Rtl) {
  BlockBench<TestType> bench;
  Atb& atb = *bench.atb;
  const Atb::Slots first{0, 13};
  const Atb::Slots second{13, 3};
  atb.map(first, 6, 1);
  atb.map(second, 6, 1023);
  CHECK(atb.translate(first, 6) == 1U);
  CHECK(atb.translate(second, 6) == 1023U);
  CHECK_FALSE(atb.translate(second, 9));
  atb.unmap(second, 6);
  CHECK_FALSE(atb.translate(second, 6));
  atb.map(second, 0xffff'ffff, 2);
  CHECK(atb.translate(second, 0xffff'ffff) == 2U);
  CHECK_FALSE(bench.ended());
}

TEMPLATE_TEST_CASE("The jump table holds what was written and is empty elsewhere", "", Cpp, Rtl) {
  BlockBench<TestType> bench;
  bench.dispatch->set_entry(1, 0x8000'1234);
  bench.dispatch->set_entry(63, 0xffff'fffe);
  CHECK(bench.dispatch->entry(1) == 0x8000'1234);
  CHECK(bench.dispatch->entry(63) == 0xffff'fffe);
  for (const std::uint32_t handler : {0, 2, 65, 255, 257}) CHECK(bench.dispatch->entry(handler) == 0);
  CHECK_FALSE(bench.ended());
}

TEMPLATE_TEST_CASE("Dispatch takes the named CPU or else the least loaded with room", "", Cpp, Rtl) {
  BlockBench<TestType> bench({}, 16, 64);
  std::vector<DispatchUnit::CpuLoad> cpus(64, {.has_room = true, .runnable = 1, .resident = 2});
  const auto choose = [&](std::uint8_t cpu) { return bench.dispatch->choose_cpu(naming_cpu(cpu), cpus); };
  CHECK(choose(WEIR_ANY_CPU) == 0U);
  cpus[40].runnable = 0;
  CHECK(choose(WEIR_ANY_CPU) == 40U);
  cpus[63].resident = 1;
  CHECK(choose(WEIR_ANY_CPU) == 63U);
  CHECK(choose(7) == 7U);
  cpus[63].has_room = false;
  CHECK(choose(WEIR_ANY_CPU) == 40U);
  CHECK_FALSE(choose(63));
  CHECK_FALSE(bench.ended());
}

}  // namespace weir::test
