#include "bus/target_of.hpp"
#include "support/bench.hpp"
#include "support/protocol_checker.hpp"

namespace weir::test {
namespace {

// How the target treats a transaction, which its address chooses. Those up to `annotated` answer after 30 ns.
enum Style {
  completes,
  updates_to_response,
  updates_to_end_req,
  skips_end_req,
  four_phases,
  annotated,
  silent,
  repeats,
  careless,
  throws
};

// A target with no socket class to help it, behind a checker. A read gives 42.
struct Scripted : ProtocolChecker {
  struct Behaviour : sc_core::sc_module, tlm::tlm_fw_transport_if<> {
    tlm::tlm_target_socket<> socket{"socket"};

    explicit Behaviour(const sc_module_name& name) : sc_module(name) { socket.bind(*this); }

    void send_after(Picos wait_time, Transaction& t, tlm::tlm_phase phase, Picos delay = 0ns) {
      sc_core::sc_spawn([=, this, &t]() mutable {
        sc_core::wait(to_sc(wait_time));
        sc_core::sc_time annotation = to_sc(delay);
        socket->nb_transport_bw(t, phase, annotation);
      });
    }

    tlm::tlm_sync_enum nb_transport_fw(Transaction& t, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
      if (phase == tlm::END_RESP) return tlm::TLM_COMPLETED;
      const auto style = static_cast<Style>(t.get_address());
      if (style == throws) throw std::runtime_error("it broke");
      *t.get_data_ptr() = 42;
      if (style != careless) t.set_response_status(tlm::TLM_OK_RESPONSE);
      if (style == four_phases || style == repeats) send_after(10ns, t, tlm::END_REQ);
      if (style == repeats) send_after(20ns, t, tlm::END_REQ);
      if (style == updates_to_end_req || style == skips_end_req || style == four_phases)
        send_after(30ns, t, tlm::BEGIN_RESP);
      if (style == annotated) send_after(5ns, t, tlm::BEGIN_RESP, 25ns);
      if (style > updates_to_end_req && style != careless) return tlm::TLM_ACCEPTED;
      delay += to_sc(style == updates_to_end_req ? 10ns : 30ns);
      phase = style == updates_to_end_req ? tlm::END_REQ : tlm::BEGIN_RESP;
      return style == completes || style == careless ? tlm::TLM_COMPLETED : tlm::TLM_UPDATED;
    }

    // Waits for 20 ns, and annotates 10.
    void b_transport(Transaction& t, sc_core::sc_time& delay) override {
      wait(delay + to_sc(20ns));
      delay = to_sc(10ns);
      *t.get_data_ptr() = 42;
      t.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    unsigned transport_dbg(Transaction& /*t*/) override { return 0; }
    bool get_direct_mem_ptr(Transaction& /*t*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  };

  static inline Scripted* latest = nullptr;
  Behaviour behaviour{"behaviour"};

  explicit Scripted(const sc_module_name& name) : ProtocolChecker(name) {
    out.bind(behaviour.socket);
    latest = this;
  }
};

// Threads that stand in for cores, each with a port on one foreign target.
class ForeignBench : public Bench {
 public:
  struct Cores : Device {
    using Device::Device;
    std::unique_ptr<ForeignTarget> target =
        make<detail::TargetOf<ForeignTarget::Transport::non_blocking, Scripted, &Scripted::in, nullptr>>(
            child("target"));
    Probe first{"first", target->add_port()};
    Probe second{"second", target->add_port()};
  };

  using Bench::Bench;
  std::unique_ptr<Cores> cores = make<Cores>(child("node"));
  std::vector<Picos> ends;

  void read(Probe& core, const std::vector<Style>& styles) {
    sc_core::sc_spawn([this, &core, styles] {
      for (const Style style : styles) {
        if (core.read<std::uint8_t>(style) == 42) ends.push_back(now() + core.delay);
      }
    });
  }

  static const std::vector<std::string>& breaches() { return Scripted::latest->breaches; }
};

using Breaches = std::vector<std::string>;

}  // namespace

TEST_CASE("Every sequence of phases takes the time that the target gives it, within the base protocol") {
  ForeignBench bench;
  bench.read(bench.cores->first,
             {completes, updates_to_response, updates_to_end_req, skips_end_req, four_phases, annotated});
  bench.run_until(1us);
  CHECK(bench.ends == std::vector<Picos>{30ns, 60ns, 90ns, 120ns, 150ns, 180ns});
  CHECK(bench.counter("node.target.access_ps") == 180'000);
  CHECK_THAT(bench.breaches(), Catch::Matchers::Equals(Breaches{}));
}

TEST_CASE("A second core's request waits for the end of the first's, but not for its response") {
  ForeignBench bench;
  bench.read(bench.cores->first, {four_phases});
  bench.read(bench.cores->second, {four_phases});
  bench.run_until(1us);
  CHECK(bench.ends == std::vector<Picos>{30ns, 40ns});
  CHECK_THAT(bench.breaches(), Catch::Matchers::Equals(Breaches{}));
}

TEST_CASE("A blocking target may both wait and annotate") {
  ForeignBench bench(Assignments{{"node.target.transport", "blocking"}});
  bench.read(bench.cores->first, {completes});
  bench.run_until(1us);
  CHECK(bench.ends == std::vector<Picos>{30ns});
  CHECK_THAT(bench.breaches(), Catch::Matchers::Equals(Breaches{}));
}

TEST_CASE("A target that never answers is named in the deadlock") {
  ForeignBench bench;
  bench.read(bench.cores->first, {silent});
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::deadlock);
  CHECK(outcome.findings.at(0).what == "has not answered a read of 1 bytes at offset 0x6");
}

TEST_CASE("A phase out of turn is a fault, and the checker sees it too") {
  ForeignBench bench;
  bench.read(bench.cores->first, {repeats});
  const Outcome& outcome = bench.run();
  CHECK(outcome.status == Status::fault);
  CHECK_THAT(outcome.findings.at(0).what, contains("END_REQ is out of turn"));
  CHECK(bench.breaches() == Breaches{"phase out of order"});
}

TEST_CASE("A target that sets no status, or throws, is blamed") {
  ForeignBench bench;
  bench.read(bench.cores->first, {careless});
  bench.read(bench.cores->second, {throws});
  bench.run_until(1us);
  CHECK_THAT(bench.cores->first.refusal(), contains("node.target set no response status"));
  CHECK_THAT(bench.cores->second.refusal(), contains("it broke"));
  CHECK(bench.breaches() == Breaches{"no response status"});
}

TEST_CASE("The protocol checker catches an initiator's breaches") {
  Bench bench;
  Scripted target("target");
  Probe initiator("initiator", target.in);
  bench.run_until(0ns);
  std::array<Transaction, 2> transactions;
  std::uint8_t byte = 0;
  for (Transaction& transaction : transactions) {
    prepare(transaction, tlm::TLM_READ_COMMAND, silent, &byte, 1);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay;
    initiator.socket->nb_transport_fw(transaction, phase, delay);
  }
  CHECK(target.breaches == Breaches{"no memory manager", "no memory manager", "two requests at once"});
}

}  // namespace weir::test
