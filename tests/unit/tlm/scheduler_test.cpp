#include "base/random.hpp"
#include "support/bench.hpp"

namespace weir::test {

TEST_CASE("Timers of many nodes fire in time order and ties in the order of setting") {
  Bench bench;
  std::vector<std::unique_ptr<Device>> nodes;
  for (const char* name : {"a", "b", "c"}) nodes.push_back(make<Device>(bench.child(name)));
  std::deque<Timer> timers;
  std::vector<std::pair<Picos, int>> fired;
  std::vector<std::pair<Picos, int>> expected;
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    Timer& timer = timers.emplace_back(*nodes[random.below(3)], [&fired, i] { fired.emplace_back(now(), i); });
    timer.at(1ns * random.below(50));
    timer.at(1ns * random.below(50));
  }
  for (int i = 0; i < 300; ++i) {
    if (i % 3 == 0) timers[i].cancel();
    if (i % 3 != 0) expected.emplace_back(timers[i].due(), i);
  }
  std::sort(expected.begin(), expected.end());
  bench.run_until(50ns);
  CHECK(fired == expected);
}

TEST_CASE("A process that is handed over to runs before the other timers that are due") {
  Bench bench;
  const auto node = make<Device>(bench.child("node"));
  sc_core::sc_event event;
  std::string order;
  sc_core::sc_spawn([&] {
    wait(event);
    order += 'p';
  });
  Timer first(*node, [&] { node->simulation().scheduler().hand_over(event); });
  Timer second(*node, [&] { order += 't'; });
  first.at(3ns);
  second.at(3ns);
  CHECK(bench.run().time == 3ns);
  CHECK(order == "pt");
}

TEST_CASE("A node sees only its own next event") {
  Bench bench;
  const auto a = make<Device>(bench.child("a"));
  const auto inner = make<Device>(a->child("inner"));
  const auto b = make<Device>(bench.child("b"));
  Timer timer(*inner, [] {});
  timer.at(7ns);
  CHECK(a->timeline().next_event() == 7ns);
  CHECK(b->timeline().next_event() == kNever);
}

TEST_CASE("A run that starves is a deadlock at the time of its last real event") {
  Bench bench;
  const auto node = make<Device>(bench.child("node"));
  Timer late(*node, [] {});
  Timer early(*node, [&] { late.cancel(); });
  late.at(1s);
  early.at(5ns);
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::deadlock);
  CHECK(outcome.time == 5ns);
}

TEST_CASE("A run stops at the time limit") {
  Bench bench(Assignments{{"sim.time_limit", "1 us"}});
  const auto node = make<Device>(bench.child("node"));
  Timer late(*node, [] { FAIL_CHECK("past the limit"); });
  late.at(2us);
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::limit);
  CHECK(outcome.time == 1us);
}

}  // namespace weir::test
