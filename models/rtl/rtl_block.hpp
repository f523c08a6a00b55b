#pragma once

#include <array>
#include <fmt/format.h>

#include "rtl/transactor.hpp"

namespace weir::rtl {

// Implements one of the active side's interfaces with a design behind a transactor.
//
// Each block checks the design's answers against a record of its earlier ones, since an impossible answer would make
// the simulator follow a bad index. The record decides nothing. Only after a fault, while the run winds down, is a
// harmless answer made up from it.
template <class Interface, std::size_t kOperands>
class RtlBlock : public sc_core::sc_module, public Interface {
 protected:
  RtlBlock(const sc_module_name& name, const Config& config, DesignFactory factory,
           std::initializer_list<const char*> operands)
      : sc_module(name), Interface(config), rtl_("transactor", *this, factory, operands) {
    socket_.bind(rtl_.commands);
  }

  // The response stays on its ports until the next command.
  void command(std::uint32_t op, std::array<std::uint32_t, kOperands> operands) {
    prepare(transaction_, tlm::TLM_WRITE_COMMAND, op, operands.data(), sizeof operands);
    this->busy_until(now() + socket_.transport_early(transaction_, std::max(this->answered() - now(), Picos{0})));
  }

  // Drives the inputs of a combinational read.
  void present(std::initializer_list<std::pair<Pin, std::uint32_t>> inputs) const {
    rtl_.move_to(now());
    for (const auto& [pin, value] : inputs) pin.set(value);
    rtl_.settle();
  }

  // Ends the run unless the answer is `possible`. Returns whether the design can still be believed.
  template <class... Args>
  bool check(bool possible, fmt::format_string<Args...> what, Args&&... args) const {
    if (!possible) rtl_.fail(fmt::format(what, std::forward<Args>(args)...));
    return !rtl_.failed();
  }

  mutable Transactor rtl_;

 private:
  InitiatorSocket socket_{"commands"};
  Transaction transaction_;
};

}  // namespace weir::rtl
