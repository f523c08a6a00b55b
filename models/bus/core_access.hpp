#pragma once

#include <string>

#include "kernel/systemc.hpp"

namespace weir {

// An ignorable extension on a core's transactions, through which a device can say more than a delay.
struct CoreAccess : tlm::tlm_extension<CoreAccess> {
  enum class Answer {
    done,
    early,         // nothing has happened, since the outside has not admitted it: the same access comes again
    needs_thread,  // the same, and then from a SystemC thread
    blocked,       // not yet: the core sleeps until it is woken or interrupted, and the instruction starts again
    refused,       // a guest fault, for `reason`
  };

  Answer answer = Answer::done;
  bool buffer_stall = false;  // the annotated delay is a wait for data, not work
  bool is_idle = false;       // it is blocked for lack of work
  std::string reason;

  // The core calls this before each transaction.
  void reset() {
    answer = Answer::done;
    buffer_stall = is_idle = false;
  }

  tlm_extension_base* clone() const override { return new CoreAccess(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const CoreAccess&>(other); }
};

// A device's side of one transaction. An initiator without the extension sees an error for `blocked` and `refused`.
class Access {
 public:
  Access(Transaction& transaction, sc_core::sc_time& delay)
      : transaction_(transaction), delay_(delay), core_(transaction.get_extension<CoreAccess>()) {
    transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  // When the access ends, as far as it is known.
  Picos time() const { return now() + from_sc(delay_); }

  void take(Picos busy) { delay_ += to_sc(busy); }

  void stall_until(Picos until) {
    if (until <= time()) return;
    delay_ = to_sc(until - now());
    if (core_ != nullptr) core_->buffer_stall = true;
  }

  void block() { fail(CoreAccess::Answer::blocked); }
  void block_idly() {
    block();
    if (core_ != nullptr) core_->is_idle = true;
  }
  void defer() { fail(CoreAccess::Answer::early); }
  void ask_for_thread() { fail(CoreAccess::Answer::needs_thread); }

  void refuse(std::string reason) {
    fail(CoreAccess::Answer::refused);
    if (core_ != nullptr) core_->reason = std::move(reason);
  }

 private:
  void fail(CoreAccess::Answer answer) {
    transaction_.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    if (core_ != nullptr) core_->answer = answer;
  }

  Transaction& transaction_;
  sc_core::sc_time& delay_;
  CoreAccess* core_;
};

}  // namespace weir
