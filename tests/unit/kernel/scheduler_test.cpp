#include <fmt/format.h>

#include "base/random.hpp"
#include "support/bench.hpp"

namespace weir::test {

TEST_CASE("With no lookahead, timers fire by time, then by node, then in the order of their making") {
  Bench bench(Assignments{{"sim.schedule", "reference"}});
  std::vector<std::unique_ptr<Device>> nodes;
  for (const char* name : {"a", "b", "c"}) nodes.push_back(make<Device>(bench.child(name)));
  std::deque<Timer> timers;
  std::vector<std::size_t> node_of;
  std::vector<std::tuple<Picos, std::size_t, int>> fired;
  std::vector<std::tuple<Picos, std::size_t, int>> expected;
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const std::size_t node = node_of.emplace_back(random.below(3));
    Timer& timer = timers.emplace_back(*nodes[node], [&fired, node, i] { fired.emplace_back(now(), node, i); });
    timer.at(1ns * random.below(50));
    timer.at(1ns * random.below(50));
  }
  for (int i = 0; i < 300; ++i) {
    if (i % 3 == 0) timers[i].cancel();
    if (i % 3 != 0) expected.emplace_back(timers[i].due(), node_of[i], i);
  }
  std::sort(expected.begin(), expected.end());
  bench.run_until(50ns);
  CHECK(fired == expected);
}

TEST_CASE("At one time, a node takes its arrivals, then its other timers, then its cores' turns") {
  Bench bench;
  const auto node = make<Device>(bench.child("node"));
  const auto other = make<Device>(bench.child("other"));
  std::string order;
  Timer turn(
      *node,
      [&] {
        order += "turn ";
        turn.cancel();
      },
      Timer::Kind::turn);
  Timer own(*node, [&] { order += "own "; });
  Timer arrival(*node, [&] { order += "arrival "; }, Timer::Kind::arrival);
  Timer far(*other, [&] { order += "far "; });
  turn.at(3ns);
  CHECK(node->timeline().next_event() == kNoKey);
  own.at(3ns);
  arrival.at(3ns);
  far.at(3ns);
  CHECK(bench.run().time == 3ns);
  CHECK(order == "arrival own turn far ");
}

TEST_CASE("A node runs ahead of others by its lookahead, and the outside still sees all in order") {
  Bench bench;
  const auto a = make<Device>(bench.child("a"));
  const auto b = make<Device>(bench.child("b"));
  a->timeline().add_input(b->timeline(), 25ns);
  std::string taken;
  std::string seen;
  const auto note = [&](const char* node) {
    const std::string step = fmt::format("{}{} ", node, now() / 1ns);
    taken += step;
    bench.outside().post([&seen, step] { seen += step; });
  };
  Timer often(*a, [&] {
    if (now() != 20ns) taken += fmt::format("a{} ", now() / 1ns);
    if (now() == 20ns) note("a");
    if (now() < 40ns) often.after(10ns);
  });
  Timer once(*b, [&] { note("b"); });
  often.at(0ns);
  once.at(5ns);
  bench.run();
  CHECK(taken == "a0 a10 a20 b5 a30 a40 ");
  CHECK(seen == "b5 a20 ");
}

TEST_CASE("While the other nodes only compute, a node runs ahead by their cores' delay too") {
  Bench bench;
  const auto a = make<Device>(bench.child("a"));
  const auto b = make<Device>(bench.child("b"));
  a->timeline().add_input(b->timeline(), 25ns);
  b->timeline().add_input(a->timeline(), 25ns);
  b->timeline().delay_cores(30ns);
  std::string taken;
  Timer often(*a, [&] {
    taken += fmt::format("a{} ", now() / 1ns);
    if (now() < 140ns) often.after(20ns);
  });
  Timer send(*b, [&] { taken += "send "; });
  Timer turn(
      *b,
      [&] {
        taken += "turn ";
        send.at(90ns);
        turn.cancel();
      },
      Timer::Kind::turn);
  often.at(0ns);
  turn.at(5ns);
  bench.run();
  // Up to 5 + 30 + 25 ns, and then only up to 90 + 25 ns.
  CHECK(taken == "a0 a20 a40 turn a60 a80 a100 send a120 a140 ");
}

TEST_CASE("The earliest end decides, and other nodes stop a control latency later") {
  Bench bench(Assignments{{"sim.control_latency", "100 ns"}});
  const auto ahead = make<Device>(bench.child("ahead"));
  const auto behind = make<Device>(bench.child("behind"));
  const auto third = make<Device>(bench.child("third"));
  Timer start(*ahead, [] {});
  Timer later(*ahead, [&] { bench.end(Status::fault); });
  Timer sooner(*behind, [&] { bench.end(Status::failed); });
  Timer frozen(*behind, [] { FAIL_CHECK("its node has stopped"); });
  Picos last{0};
  Timer ticking(*third, [&] {
    last = now();
    ticking.after(1ns);
  });
  start.at(0ns);
  later.at(50ns);
  sooner.at(30ns);
  frozen.at(31ns);
  ticking.at(40ns);
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::failed);
  CHECK(outcome.time == 30ns);
  CHECK(last == 129ns);
}

TEST_CASE("Work that waits gets a thread, which later work takes over") {
  Bench bench;
  const auto node = make<Device>(bench.child("node"));
  std::vector<Picos> ends;
  std::set<std::string> threads;
  Timer start(*node, [&] {
    node->simulation().scheduler().run_on_thread([&] {
      sc_core::wait(to_sc(15ns));
      ends.push_back(now());
      threads.insert(sc_core::sc_get_current_process_handle().name());
    });
    if (now() < 40ns) start.after(10ns);
  });
  start.at(0ns);
  bench.run();
  CHECK(ends == std::vector<Picos>{15ns, 25ns, 35ns, 45ns, 55ns});
  CHECK(threads.size() == 2);
}

TEST_CASE("A node sees only its own next event") {
  Bench bench;
  const auto a = make<Device>(bench.child("a"));
  const auto inner = make<Device>(a->child("inner"));
  const auto b = make<Device>(bench.child("b"));
  Timer timer(*inner, [] {});
  timer.at(7ns);
  CHECK(a->timeline().next_event().time == 7ns);
  CHECK(b->timeline().next_event() == kNoKey);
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
