// A non-blocking TLM-2.0 target that takes all four phases. Its one use of Weir is a parameter.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <weir/target.hpp>

#include "registers.h"

// Accepts a request after 10 ns and answers it `latency` later, one request at a time.
class RootUnit : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<RootUnit> socket{"socket"};

  SC_HAS_PROCESS(RootUnit);
  RootUnit(const sc_core::sc_module_name& name, weir::Component& block)
      : sc_module(name), latency_(block, "latency", std::chrono::nanoseconds(40), "From a request to its response") {
    socket.register_nb_transport_fw(this, &RootUnit::transport);
    SC_THREAD(serve);
  }

 private:
  tlm::tlm_sync_enum transport(tlm::tlm_generic_payload& access, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) response_ended_.notify(delay);
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;
    access.acquire();
    requests_.notify(access, delay);
    return tlm::TLM_ACCEPTED;
  }

  void serve() {
    for (;;) {
      tlm::tlm_generic_payload* access = requests_.get_next_transaction();
      if (access == nullptr) {
        wait(requests_.get_event());
        continue;
      }
      wait(10, sc_core::SC_NS);
      send(*access, tlm::END_REQ);
      wait(weir::to_sc(*latency_));
      execute(*access);
      if (send(*access, tlm::BEGIN_RESP) == tlm::TLM_ACCEPTED) wait(response_ended_);
      access->release();
    }
  }

  tlm::tlm_sync_enum send(tlm::tlm_generic_payload& access, tlm::tlm_phase phase) {
    sc_core::sc_time delay;
    return socket->nb_transport_bw(access, phase, delay);
  }

  void execute(tlm::tlm_generic_payload& access) {
    if (access.get_address() != ROOT_VALUE || access.get_data_length() != sizeof value_) {
      return access.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    const auto root = static_cast<std::uint32_t>(std::sqrt(value_));
    if (access.is_read()) std::memcpy(access.get_data_ptr(), &root, sizeof root);
    if (access.is_write()) std::memcpy(&value_, access.get_data_ptr(), sizeof value_);
    access.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  weir::Param<weir::Picos> latency_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> requests_{"requests"};
  sc_core::sc_event response_ended_;
  std::uint32_t value_ = 0;
};

const weir::NonBlockingTarget<RootUnit, &RootUnit::socket> kRootUnit{"root", "Takes square roots"};
