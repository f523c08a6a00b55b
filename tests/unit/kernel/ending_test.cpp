#include "support/bench.hpp"

namespace weir::test {

TEST_CASE("An error that a model reports fails the run") {
  Bench bench;
  sc_core::sc_spawn([] {
    sc_core::wait(to_sc(5ns));
    SC_REPORT_ERROR("mine", "parity");
  });
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::failed);
  CHECK(outcome.time == 5ns);
  CHECK_THAT(outcome.summary, contains("parity"));
}

TEST_CASE("A model that stops SystemC fails the run") {
  Bench bench;
  sc_core::sc_spawn([] { sc_core::sc_stop(); });
  CHECK(bench.run().summary == "a model called sc_stop()");
}

TEST_CASE("A port that is not bound is an error of configuration") {
  struct Unbound : sc_core::sc_module {
    sc_core::sc_in<bool> clock{"clock"};
    explicit Unbound(const sc_module_name& name) : sc_module(name) {}
  };
  Bench bench;
  const Unbound module("module");
  CHECK_THROWS_AS(bench.run(), InputError);
}

}  // namespace weir::test
