#include "bus/registers.hpp"

#include <cstring>

namespace weir {

Registers::Registers(const char* name)
    : socket(name, [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); }) {}

void Registers::hold(std::uint32_t offset, std::uint32_t& value) {
  on_read(offset, [&value](Access&) { return value; });
  on_write(offset, [&value](std::uint32_t written, Access&) { value = written; });
}

Registers::Register& Registers::at(std::uint32_t offset) {
  if (offset / 4 >= registers_.size()) registers_.resize(offset / 4 + 1);
  return registers_[offset / 4];
}

void Registers::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  const std::uint64_t offset = transaction.get_address();
  std::uint32_t value = 0;
  if (offset % 4 != 0 || offset / 4 >= registers_.size()) {
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  if (transaction.get_data_length() != sizeof value) {
    return transaction.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  }
  const Register& target = registers_[offset / 4];
  Access access(transaction, delay);
  if (transaction.is_read() && target.read) {
    value = target.read(access);
    std::memcpy(transaction.get_data_ptr(), &value, sizeof value);
  } else if (transaction.is_write() && target.write) {
    if (outside_ != nullptr && !outside_->admits()) return access.defer();
    std::memcpy(&value, transaction.get_data_ptr(), sizeof value);
    target.write(value, access);
  } else if (transaction.get_command() != tlm::TLM_IGNORE_COMMAND) {
    transaction.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  }
}

}  // namespace weir
