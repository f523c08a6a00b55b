#pragma once

#include <deque>

#include "bus/sockets.hpp"
#include "kernel/device.hpp"

namespace weir {

// Puts a TLM-2.0 target that knows nothing of Weir on the buses of a node's cores. Each access borrows a SystemC
// thread, so the target may wait, or take all four phases, while the core stalls.
class ForeignTarget : public Device, protected tlm::tlm_bw_transport_if<>, private tlm::tlm_mm_interface {
 public:
  static constexpr const char* kKind = "target";
  enum class Transport { blocking, non_blocking };

  Param<std::uint64_t> base;
  Param<Bytes> size{*this, "size", 4_KiB, "Extent of its addresses", {}, {{Bytes{1}, 1024_GiB}}};
  Choice interrupt{*this, "interrupt", "external", {"external", "none"}, "Which interrupt of a core it raises"};
  Param<std::uint32_t> interrupt_cpu{*this, "interrupt_cpu", 0, "The number of that core"};

  // A new socket for one core's bus. Call it in the constructor of the module around them.
  TargetSocket& add_port();

  bool interrupting() const { return request_.read(); }
  // Called after each change of interrupting(), and at times without one.
  void on_interrupt(std::function<void()> receiver) { receiver_ = std::move(receiver); }

  void describe_waits(std::vector<Finding>& findings) const override;

 protected:
  ForeignTarget(const sc_module_name& name, const Config& config, Transport transport);

  void connect(sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>& target) { target_ = &target; }
  sc_core::sc_signal_inout_if<bool>& interrupt_signal() { return request_; }

 private:
  SC_HAS_PROCESS(ForeignTarget);

  // A target may keep a transaction after it is over, so it gets a copy of the core's, with data of its own.
  struct Copy : Transaction {
    using Transaction::Transaction;
    std::vector<std::uint8_t> data;
    bool under_way = false;
    std::optional<Picos> response_at;
    sc_core::sc_event responded;
  };

  void transport(Transaction& original, sc_core::sc_time& delay);
  Copy& copy_of(Transaction& original);
  void take_four_phases(Copy& copy);
  void enter_phase(Copy& copy, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  void end_request(const sc_core::sc_time& delay);
  void pass_on_interrupt();

  tlm::tlm_sync_enum nb_transport_bw(Transaction& transaction, tlm::tlm_phase& phase, sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;
  void free(Transaction* transaction) override;

  Choice transport_;
  Counter reads_{*this, "reads", "Read transactions"};
  Counter writes_{*this, "writes", "Write transactions"};
  Counter access_time_{*this, "access_ps", "Time from their requests to their responses, summed"};
  Counter interrupts_{*this, "interrupts", "Rising edges of its interrupt"};

  sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>* target_ = nullptr;
  std::vector<std::unique_ptr<TargetSocket>> ports_;
  std::deque<Copy> copies_;
  std::vector<Copy*> spare_copies_;

  // The base protocol allows one request at a time, so cores take turns in the order of their coming.
  std::uint64_t turns_given_ = 0;
  std::uint64_t turns_ended_ = 0;
  const Copy* open_request_ = nullptr;
  Picos request_ends_at_{0};
  sc_core::sc_event request_ended_;

  sc_core::sc_signal<bool, sc_core::SC_UNCHECKED_WRITERS> request_{"interrupt_request"};
  sc_core::sc_event remind_;
  std::function<void()> receiver_;
};

}  // namespace weir
