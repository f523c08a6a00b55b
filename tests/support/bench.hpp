#pragma once

#include "bus/core_access.hpp"
#include "bus/sockets.hpp"
#include "kernel/device.hpp"
#include "support/models.hpp"

namespace weir::test {

// A simulation to put devices in. SystemC allows one a process, so a case that uses it has no SECTIONs.
class Bench : private Settings, public Simulation {
 public:
  explicit Bench(const Assignments& assignments = {})
      : Settings(settings_of(assignments)), Simulation(static_cast<const Settings&>(*this)) {}

  // Includes what is due at `time` itself.
  void run_until(Picos time) {
    check_all_used({});
    scheduler().stop_before(time + Picos{1});
    sc_core::sc_start(to_sc(time - now()));
    while (!ended() && sc_core::sc_pending_activity_at_current_time()) sc_core::sc_start(sc_core::SC_ZERO_TIME);
    scheduler().fall_back();
  }
};

// Stands in for a core, from outside any process: its targets must not wait.
class Probe : public sc_core::sc_module {
 public:
  InitiatorSocket socket{"socket"};
  CoreAccess core;
  Picos delay{0};
  tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> invalidated;

  Probe(const sc_module_name& name, AnyTargetSocket& target) : sc_module(name) {
    socket.bind(target);
    socket.on_invalidate([this](std::uint64_t first, std::uint64_t last) { invalidated.emplace_back(first, last); });
  }

  void access(tlm::tlm_command command, std::uint64_t address, void* data, std::size_t length) {
    Transaction transaction;
    prepare(transaction, command, address, data, length);
    core.reset();
    transaction.set_extension(&core);
    sc_core::sc_time annotated;
    socket->b_transport(transaction, annotated);
    transaction.clear_extension(&core);
    delay = from_sc(annotated);
    status = transaction.get_response_status();
  }

  template <class T = std::uint32_t>
  T read(std::uint64_t address) {
    T value{};
    access(tlm::TLM_READ_COMMAND, address, &value, sizeof value);
    return value;
  }

  template <class T = std::uint32_t>
  void write(std::uint64_t address, std::type_identity_t<T> value) {
    access(tlm::TLM_WRITE_COMMAND, address, &value, sizeof value);
  }

  bool blocked() const { return core.answer == CoreAccess::Answer::blocked; }
  std::string refusal() const { return core.answer == CoreAccess::Answer::refused ? core.reason : ""; }
};

}  // namespace weir::test
