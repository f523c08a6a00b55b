#pragma once

#include <map>

#include "bus/core_access.hpp"
#include "bus/sockets.hpp"

namespace weir::test {

// Sits between two sockets, and notes each breach of the TLM-2.0 base protocol (IEEE 1666-2011, clauses 11, 14 and 15).
class ProtocolChecker : public sc_core::sc_module,
                        protected tlm::tlm_fw_transport_if<>,
                        protected tlm::tlm_bw_transport_if<> {
 public:
  tlm::tlm_target_socket<> in{"in"};
  tlm::tlm_initiator_socket<> out{"out"};
  std::vector<std::string> breaches;
  std::map<std::string, int> calls;  // by method

  explicit ProtocolChecker(const sc_module_name& name) : sc_module(name) {
    in.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
    out.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
  }

 private:
  // What only the initiator may set.
  struct Attributes {
    explicit Attributes(Transaction& t)
        : command(t.get_command()),
          data(t.get_data_ptr()),
          length(t.get_data_length()),
          width(t.get_streaming_width()),
          enables(t.get_byte_enable_ptr()) {
      if (t.is_write() && data != nullptr) written.assign(data, data + length);
    }
    bool operator==(const Attributes&) const = default;

    tlm::tlm_command command;
    const unsigned char* data;
    unsigned length;
    unsigned width;
    const unsigned char* enables;
    std::vector<unsigned char> written;
  };

  struct Open {
    Attributes attributes;
    unsigned phase = tlm::UNINITIALIZED_PHASE;
    Picos time{0};
  };

  void expect(bool holds, const char* breach) {
    if (!holds) breaches.emplace_back(breach);
  }

  void begin(Transaction& t) {
    expect(t.get_data_ptr() != nullptr && t.get_data_length() > 0, "no data");
    expect(t.get_streaming_width() > 0, "no streaming width");
    expect(t.get_byte_enable_ptr() == nullptr || t.get_byte_enable_length() > 0, "no byte enables");
    expect(t.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE, "status set by the initiator");
    expect(!t.is_dmi_allowed(), "DMI hint set by the initiator");
    expect(open_.try_emplace(&t, Open{Attributes(t)}).second, "reused while under way");
  }

  void check_response(Transaction& t) {
    expect(t.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "no response status");
    expect(open_.at(&t).attributes == Attributes(t), "attributes changed by the target");
  }

  void b_transport(Transaction& t, sc_core::sc_time& delay) override {
    // As a ForeignTarget does, which is what stands before a user's module.
    if (auto* core = t.get_extension<CoreAccess>();
        core != nullptr && sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_THREAD_PROC_)
      return Access(t, delay).ask_for_thread();
    ++calls["b_transport"];
    expect(sc_core::sc_get_current_process_handle().proc_kind() == sc_core::SC_THREAD_PROC_,
           "blocking outside a thread");
    begin(t);
    const Picos start = now() + from_sc(delay);
    out->b_transport(t, delay);
    expect(now() + from_sc(delay) >= start, "time went back");
    check_response(t);
    open_.erase(&t);
  }

  tlm::tlm_sync_enum nb_transport_fw(Transaction& t, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
    ++calls["nb_transport_fw"];
    expect(phase == tlm::BEGIN_REQ || phase == tlm::END_RESP, "phase on the wrong path");
    if (phase == tlm::BEGIN_REQ) begin(t);
    return pass(t, phase, delay, [&] { return out->nb_transport_fw(t, phase, delay); });
  }

  tlm::tlm_sync_enum nb_transport_bw(Transaction& t, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
    ++calls["nb_transport_bw"];
    expect(phase == tlm::END_REQ || phase == tlm::BEGIN_RESP, "phase on the wrong path");
    return pass(t, phase, delay, [&] { return in->nb_transport_bw(t, phase, delay); });
  }

  template <class Call>
  tlm::tlm_sync_enum pass(Transaction& t, tlm::tlm_phase& phase, sc_core::sc_time& delay, Call call) {
    expect(t.has_mm() && t.get_ref_count() > 0, "no memory manager");
    enter(t, phase, delay);
    const auto before = std::tuple(static_cast<unsigned>(phase), delay);
    const auto delta = sc_core::sc_delta_count();
    const tlm::tlm_sync_enum answer = call();
    expect(sc_core::sc_delta_count() == delta, "waited in a non-blocking call");
    if (answer == tlm::TLM_ACCEPTED) expect(before == std::tuple(phase, delay), "accepted, but changed the arguments");
    if (answer == tlm::TLM_UPDATED) enter(t, phase, delay);
    if (answer != tlm::TLM_COMPLETED || !open_.contains(&t)) return answer;
    if (open_.at(&t).phase < tlm::BEGIN_RESP) enter(t, tlm::BEGIN_RESP, delay, true);
    enter(t, tlm::END_RESP, delay);
    return answer;
  }

  // The phases are numbered in their order, and only END_REQ may be left out.
  void enter(Transaction& t, unsigned phase, const sc_core::sc_time& delay, bool implied = false) {
    if (!open_.contains(&t)) return expect(false, "phase outside a transaction");
    Open& open = open_.at(&t);
    const Picos time = now() + from_sc(delay);
    expect(phase == open.phase + 1 || (phase == tlm::BEGIN_RESP && open.phase == tlm::BEGIN_REQ), "phase out of order");
    expect(time >= open.time, "time went back");
    const auto another_is_in = [&](unsigned wanted) {
      return std::any_of(open_.begin(), open_.end(),
                         [&](const auto& o) { return o.first != &t && o.second.phase == wanted; });
    };
    if (phase == tlm::BEGIN_REQ) expect(!another_is_in(tlm::BEGIN_REQ), "two requests at once");
    if (phase == tlm::BEGIN_RESP && !implied) expect(!another_is_in(tlm::BEGIN_RESP), "two responses at once");
    if (phase == tlm::BEGIN_RESP) check_response(t);
    open.phase = phase;
    open.time = time;
    if (phase == tlm::END_RESP) open_.erase(&t);
  }

  unsigned transport_dbg(Transaction& t) override {
    ++calls["transport_dbg"];
    const Attributes before(t);
    const unsigned moved = out->transport_dbg(t);
    expect(moved <= before.length, "moved too much");
    expect(before == Attributes(t), "attributes changed by the target");
    return moved;
  }

  bool get_direct_mem_ptr(Transaction& t, tlm::tlm_dmi& dmi) override {
    ++calls["get_direct_mem_ptr"];
    expect(t.is_read() || t.is_write(), "DMI for no command");
    expect(dmi.get_dmi_ptr() == nullptr && dmi.is_none_allowed(), "DMI descriptor not initialised");
    const std::uint64_t address = t.get_address();
    const bool granted = out->get_direct_mem_ptr(t, dmi);
    expect(dmi.get_start_address() <= address && address <= dmi.get_end_address(), "DMI range misses the address");
    expect(!granted || (dmi.get_dmi_ptr() != nullptr && (t.is_read() ? dmi.is_read_allowed() : dmi.is_write_allowed())),
           "DMI granted without the access");
    return granted;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    expect(first <= last, "empty invalidation");
    in->invalidate_direct_mem_ptr(first, last);
  }

  std::map<const Transaction*, Open> open_;
};

}  // namespace weir::test
