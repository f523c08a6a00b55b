#pragma once

#include "debug/gdb/connection.hpp"
#include "debug/gdb/requests.hpp"
#include "debug/instrument.hpp"

namespace weir::gdb {

// One debugger's hold on a run. While GDB has the system stopped, the simulator's only thread is in here, so that
// nothing in the simulation can tell.
class Session final : public Instrument, private Thread::Listener {
 public:
  // Throws an InputError if the port or the cores are not to be had.
  Session(Environment& environment, std::uint16_t port, const std::vector<std::string>& core_globs);

  // Prints the command to type, and returns when GDB lets the system run.
  void start() override;
  // Looks for Ctrl-C.
  void attend() override;
  // Lets GDB look at a run that has gone wrong, and then tells it of the end.
  void finish(const RunRecord& record) override;

 private:
  void stop(const Stop& stop) override;
  bool cut_step_short() override;
  bool is_stepping() const override;

  void announce();
  void serve();
  void say(std::string_view text);
  void see_off(int code);
  void release();
  Thread& resumed_thread() const;
  Thread& first_resumed_thread() const;
  Stop find_culprit(const Outcome& outcome) const;

  Environment& environment_;
  Inferiors inferiors_;
  SymbolFiles files_;
  Connection connection_;
  std::optional<Requests> requests_;  // While a debugger is connected.
};

}  // namespace weir::gdb
