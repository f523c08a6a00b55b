#pragma once

#include "active/cpu_clock.hpp"
#include "bus/sockets.hpp"
#include "kernel/device.hpp"
#include "rtl/circuit.hpp"

namespace weir::rtl {

// Turns TLM transactions into the command and response handshake that every RTL block has. A write's address is the
// operation, and its data a 32-bit word for each operand port. The clock runs from the command to its response, in one
// burst, and those cycles are the annotated delay. At all other times it stands still.
class Transactor final : public Device {
 public:
  TargetSocket commands{"commands", [this](Transaction& command, sc_core::sc_time& delay) { run(command, delay); }};

  // Its parameters and counters are declared on `block`.
  Transactor(const sc_module_name& name, Component& block, DesignFactory factory,
             std::initializer_list<const char*> operands);

  Pin pin(std::string_view name) const { return circuit_.pin(name); }

  // Ties the port cfg_<things> to `count`, and takes the design through reset.
  void reset(const std::string& things, std::uint32_t count);

  // Call before changing an input that is no operand, and give the time at which it changes.
  void move_to(Picos time) { circuit_.move_to(time); }
  // Propagates the inputs to the combinational outputs, with no clock.
  void settle();

  // Ends the run with a fault. Of the design, only its `final` blocks run after that.
  void fail(const std::string& what);
  bool failed() const { return fault_.has_value(); }

  // The name of the file for the waveform that was asked for, or nothing.
  std::optional<std::string> waveform_name() const;
  const ParamBase& waveform_param() const { return waveform_; }
  void open_waveform(const std::filesystem::path& file) { circuit_.open_waveform(file, *waveform_ == "vcd"); }
  void close_waveform() { circuit_.close_waveform(); }

 private:
  void run(Transaction& command, sc_core::sc_time& delay);
  void end_of_simulation() override;
  void tick();
  void tick_until(const Pin& pin, Cycles deadline, const char* missing);

  Component& block_;
  Param<Frequency> rate_{block_,
                         "clock",
                         cpu_clock_of(block_),
                         "Clock of the RTL; by default that of the node's CPUs",
                         assumed("one clock for the whole active side"),
                         {{{1'000}, {100'000'000'000}}}};
  Param<Cycles> timeout_{block_, "timeout",      100'000, "Cycles after which a command counts as hung",
                         {},     {{1, 1U << 30}}};
  Choice waveform_{block_, "waveform", "none", {"none", "fst", "vcd"}, "Format of a waveform in the output folder"};
  ListParam plusargs_{block_, "plusargs", ListParam::Of::texts, "For $value$plusargs, as in +depth=4"};
  Counter commands_{block_, "commands", "Commands that the RTL was given"};
  Counter busy_{block_, "busy_cycles", "Cycles for which its clock ran"};
  Counter busy_time_{block_, "busy_ps", "The time of those cycles",
                     [this] { return clock_.time_of(busy_.value()).count(); }};

  Circuit circuit_;
  Pin clk_ = pin("clk");
  Pin cmd_valid_ = pin("cmd_valid");
  Pin cmd_ready_ = pin("cmd_ready");
  Pin cmd_op_ = pin("cmd_op");
  Pin rsp_valid_ = pin("rsp_valid");
  Pin rsp_error_ = pin("rsp_error");
  std::vector<Pin> operands_;

  Clock clock_{*rate_};
  Cycles cycle_ = 0;  // the next that can run
  std::optional<Finding> fault_;
  Timer report_fault_{*this, [this] { simulation().fault(fault_.value_or(Finding{})); }};
};

}  // namespace weir::rtl
