#include "bus/sockets.hpp"

namespace weir {
namespace {

// The base protocol wants a memory manager for a non-blocking call, even if the transaction is its caller's member.
struct OwnedByCaller : tlm::tlm_mm_interface {
  void free(Transaction* /*transaction*/) override {}
} owned_by_caller;

}  // namespace

Picos InitiatorSocket::transport_early(Transaction& transaction, Picos delay) {
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time annotated = to_sc(delay);
  transaction.set_mm(&owned_by_caller);
  transaction.acquire();
  const tlm::tlm_sync_enum answer = (*this)->nb_transport_fw(transaction, phase, annotated);
  transaction.release();
  if (answer != tlm::TLM_COMPLETED) {
    throw std::logic_error(std::string(name()) + " needs a target that completes early");
  }
  return from_sc(annotated);
}

tlm::tlm_sync_enum InitiatorSocket::nb_transport_bw(Transaction& /*transaction*/, tlm::tlm_phase& /*phase*/,
                                                    sc_core::sc_time& /*delay*/) {
  throw std::logic_error(std::string(name()) + " has no transaction open");
}

void prepare(Transaction& transaction, tlm::tlm_command command, std::uint64_t address, void* data,
             std::size_t length) {
  transaction.set_command(command);
  transaction.set_address(address);
  transaction.set_data_ptr(static_cast<unsigned char*>(data));
  transaction.set_data_length(length);
  transaction.set_streaming_width(length);
  transaction.set_byte_enable_ptr(nullptr);
  transaction.set_dmi_allowed(false);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

bool refuse_if_not_plain(Transaction& transaction) {
  if (transaction.get_byte_enable_ptr() != nullptr) {
    transaction.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    return true;
  }
  if (transaction.get_streaming_width() < transaction.get_data_length()) {
    transaction.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return true;
  }
  return false;
}

}  // namespace weir
