#pragma once

#include <functional>
#include <span>

#include "kernel/systemc.hpp"

namespace weir {

// Plain base-protocol sockets with callbacks. Unlike tlm_utils' simple ones they are small and never spawn a thread.

using AnyTargetSocket = tlm::tlm_base_target_socket_b<>;

// For a device that answers at once: a non-blocking call completes early, with the same annotated delay.
class TargetSocket : public tlm::tlm_target_socket<>, private tlm::tlm_fw_transport_if<> {
 public:
  using Transport = std::function<void(Transaction&, sc_core::sc_time& delay)>;

  TargetSocket(const char* name, Transport transport) : tlm_target_socket(name), transport_(std::move(transport)) {
    bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
  }

  void on_debug(std::function<unsigned(Transaction&)> debug) { debug_ = std::move(debug); }
  void on_dmi(std::function<bool(Transaction&, tlm::tlm_dmi&)> dmi) { dmi_ = std::move(dmi); }

 private:
  void b_transport(Transaction& transaction, sc_core::sc_time& delay) override { transport_(transaction, delay); }

  tlm::tlm_sync_enum nb_transport_fw(Transaction& transaction, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    transport_(transaction, delay);
    return tlm::TLM_COMPLETED;
  }

  unsigned transport_dbg(Transaction& transaction) override { return debug_ ? debug_(transaction) : 0; }

  bool get_direct_mem_ptr(Transaction& transaction, tlm::tlm_dmi& dmi) override {
    return dmi_ && dmi_(transaction, dmi);
  }

  Transport transport_;
  std::function<unsigned(Transaction&)> debug_;
  std::function<bool(Transaction&, tlm::tlm_dmi&)> dmi_;
};

class InitiatorSocket : public tlm::tlm_initiator_socket<>, private tlm::tlm_bw_transport_if<> {
 public:
  explicit InitiatorSocket(const char* name) : tlm_initiator_socket(name) {
    bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  }

  // The range includes its last address, as in TLM.
  void on_invalidate(std::function<void(std::uint64_t first, std::uint64_t last)> invalidate) {
    invalidate_ = std::move(invalidate);
  }

  // For an initiator with no thread, whose target must complete early. Returns the delay with the target's share.
  Picos transport_early(Transaction& transaction, Picos delay);

 private:
  tlm::tlm_sync_enum nb_transport_bw(Transaction& transaction, tlm::tlm_phase& phase, sc_core::sc_time& delay) override;

  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    if (invalidate_) invalidate_(first, last);
  }

  std::function<void(std::uint64_t, std::uint64_t)> invalidate_;
};

// Sets every field that the base protocol asks of an initiator.
void prepare(Transaction& transaction, tlm::tlm_command command, std::uint64_t address, void* data, std::size_t length);

inline std::span<std::uint8_t> data_of(Transaction& transaction) {
  return {transaction.get_data_ptr(), transaction.get_data_length()};
}

// Answers with the base protocol's error, and returns true, if it uses byte enables or streaming.
bool refuse_if_not_plain(Transaction& transaction);

}  // namespace weir
