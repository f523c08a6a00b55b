#pragma once

#include "bus/foreign_target.hpp"

namespace weir {
namespace detail {

template <unsigned Width>
tlm::tlm_initiator_socket<Width> initiator_for(tlm::tlm_base_target_socket_b<Width>& target);

template <ForeignTarget::Transport Kind, class Module, auto Socket, auto Interrupt>
class TargetOf final : public ForeignTarget {
 public:
  TargetOf(const sc_module_name& name, const Config& config) : ForeignTarget(name, config, Kind) {
    if constexpr (std::is_constructible_v<Module, const char*, Component&>) {
      module_ = std::make_unique<Module>("module", static_cast<Component&>(*this));
    } else {
      module_ = std::make_unique<Module>("module");
    }
    socket_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
    socket_.bind((*module_).*Socket);
    connect(socket_);
    if constexpr (!std::is_null_pointer_v<decltype(Interrupt)>) ((*module_).*Interrupt).bind(interrupt_signal());
  }

 private:
  decltype(initiator_for(std::declval<Module&>().*Socket)) socket_{"socket"};
  std::unique_ptr<Module> module_;
};

}  // namespace detail

// Called by b_transport, in which it may wait.
template <class Module, auto Socket, auto Interrupt = nullptr>
using BlockingTarget = Registration<detail::TargetOf<ForeignTarget::Transport::blocking, Module, Socket, Interrupt>>;

// Called by nb_transport_fw, with any of the base protocol's sequences of phases.
template <class Module, auto Socket, auto Interrupt = nullptr>
using NonBlockingTarget =
    Registration<detail::TargetOf<ForeignTarget::Transport::non_blocking, Module, Socket, Interrupt>>;

}  // namespace weir
