#include "bus/foreign_target.hpp"

#include <fmt/format.h>

#include <weir/abi/devices.h>

#include "bus/core_access.hpp"

namespace weir {
namespace {

std::string describe_transaction(const Transaction& transaction) {
  return fmt::format("a {} of {} bytes at offset {:#x}", transaction.is_write() ? "write" : "read",
                     transaction.get_data_length(), transaction.get_address());
}

void wait_until(Picos time) {
  if (time > now()) sc_core::wait(to_sc(time - now()));
}

}  // namespace

ForeignTarget::ForeignTarget(const sc_module_name& name, const Config& config, Transport transport)
    : Device(name, config),
      base(*this, "base", WEIR_DEVICES_BASE, "The address at which cores find its offset 0"),
      transport_(*this, "transport", transport == Transport::blocking ? "blocking" : "non_blocking",
                 {"blocking", "non_blocking"}, "Whether it is called by b_transport or nb_transport_fw") {
  timeline().keep_in_order();
  SC_METHOD(pass_on_interrupt);
  sensitive << request_ << remind_;
}

TargetSocket& ForeignTarget::add_port() {
  auto port = std::make_unique<TargetSocket>(
      fmt::format("{}_port{}", basename(), ports_.size()).c_str(),
      [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); });
  port->on_debug([this](Transaction& transaction) { return (*target_)->transport_dbg(transaction); });
  port->on_dmi(
      [this](Transaction& transaction, tlm::tlm_dmi& dmi) { return (*target_)->get_direct_mem_ptr(transaction, dmi); });
  return *ports_.emplace_back(std::move(port));
}

void ForeignTarget::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
  for (const auto& port : ports_) (*port)->invalidate_direct_mem_ptr(first, last);
}

// ---- Transactions

void ForeignTarget::transport(Transaction& original, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(original)) return;
  Access access(original, delay);
  if (simulation().scheduler().running() != nullptr) return access.ask_for_thread();
  const Picos start = access.time();
  const std::uint64_t edges_before = interrupts_.value();
  const bool level_before = interrupting();
  Copy& copy = copy_of(original);
  ++(original.is_write() ? writes_ : reads_);
  try {
    if (*transport_ == "blocking") {
      (*target_)->b_transport(copy, delay);
    } else {
      wait_until(start);
      delay = sc_core::SC_ZERO_TIME;
      take_four_phases(copy);
    }
  } catch (const std::exception& error) {
    return access.refuse(fmt::format("{} failed on {}: {}", path(), describe_transaction(original), error.what()));
  }
  access_time_ += (access.time() - start).count();

  original.set_response_status(copy.get_response_status());
  original.set_dmi_allowed(copy.is_dmi_allowed());
  if (original.is_read()) std::copy(copy.data.begin(), copy.data.end(), original.get_data_ptr());
  if (copy.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE) {
    access.refuse(fmt::format("{} set no response status for {}, whose transport was {}", path(),
                              describe_transaction(original), *transport_));
  }
  copy.under_way = false;
  copy.release();

  // What the core has read may be from before the change, and it is not yet waiting for one.
  if (interrupts_.value() != edges_before || interrupting() != level_before) remind_.notify(sc_core::SC_ZERO_TIME);
}

ForeignTarget::Copy& ForeignTarget::copy_of(Transaction& original) {
  if (spare_copies_.empty()) spare_copies_.push_back(&copies_.emplace_back(static_cast<tlm::tlm_mm_interface*>(this)));
  Copy& copy = *spare_copies_.back();
  spare_copies_.pop_back();
  copy.data.assign(data_of(original).begin(), data_of(original).end());
  copy.under_way = true;
  copy.response_at.reset();
  prepare(copy, original.get_command(), original.get_address(), copy.data.data(), copy.data.size());
  copy.acquire();
  return copy;
}

void ForeignTarget::free(Transaction* transaction) {
  transaction->reset();
  spare_copies_.push_back(static_cast<Copy*>(transaction));
}

void ForeignTarget::describe_waits(std::vector<Finding>& findings) const {
  for (const Copy& copy : copies_) {
    if (copy.under_way) findings.push_back({this, "has not answered " + describe_transaction(copy)});
  }
}

// ---- The non-blocking base protocol

void ForeignTarget::take_four_phases(Copy& copy) {
  for (const std::uint64_t turn = turns_given_++; turn != turns_ended_;) wait(request_ended_);
  wait_until(request_ends_at_);
  open_request_ = &copy;

  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  const tlm::tlm_sync_enum answer = (*target_)->nb_transport_fw(copy, phase, delay);
  if (answer != tlm::TLM_ACCEPTED)
    enter_phase(copy, answer == tlm::TLM_COMPLETED ? tlm::tlm_phase(tlm::BEGIN_RESP) : phase, delay);
  while (!copy.response_at) wait(copy.responded);
  wait_until(*copy.response_at);
  if (answer == tlm::TLM_COMPLETED) return;

  phase = tlm::END_RESP;
  delay = sc_core::SC_ZERO_TIME;
  (*target_)->nb_transport_fw(copy, phase, delay);
}

tlm::tlm_sync_enum ForeignTarget::nb_transport_bw(Transaction& transaction, tlm::tlm_phase& phase,
                                                  sc_core::sc_time& delay) {
  if (phase > tlm::END_RESP) return tlm::TLM_ACCEPTED;  // one of the target's own, which may be ignored
  const auto copy =
      std::find_if(copies_.begin(), copies_.end(), [&](const Copy& ours) { return &ours == &transaction; });
  if (copy == copies_.end() || !copy->under_way) {
    simulation().fault({this, fmt::format("sent {} for a transaction that is not under way", phase.get_name())});
  } else {
    enter_phase(*copy, phase, delay);
  }
  return tlm::TLM_ACCEPTED;
}

void ForeignTarget::enter_phase(Copy& copy, const tlm::tlm_phase& phase, const sc_core::sc_time& delay) {
  if (phase == tlm::END_REQ && open_request_ == &copy) return end_request(delay);
  if (phase != tlm::BEGIN_RESP || copy.response_at) {
    return simulation().fault({this, fmt::format("broke the TLM base protocol: {} is out of turn for {}",
                                                 phase.get_name(), describe_transaction(copy))});
  }
  if (open_request_ == &copy) end_request(delay);
  copy.response_at = now() + from_sc(delay);
  copy.responded.notify(sc_core::SC_ZERO_TIME);
}

void ForeignTarget::end_request(const sc_core::sc_time& delay) {
  open_request_ = nullptr;
  request_ends_at_ = now() + from_sc(delay);
  ++turns_ended_;
  request_ended_.notify(sc_core::SC_ZERO_TIME);
}

// ---- The interrupt

void ForeignTarget::pass_on_interrupt() {
  if (request_.posedge()) ++interrupts_;
  if (receiver_) receiver_();
}

}  // namespace weir
