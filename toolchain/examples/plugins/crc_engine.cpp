// A blocking TLM-2.0 target with an interrupt. Only the include and the registration at the end know of Weir.
#include <cstdint>
#include <cstring>
#include <systemc>
#include <tlm>
#include <tlm_utils/simple_target_socket.h>

#include <weir/target.hpp>

#include "registers.h"

class CrcEngine : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<CrcEngine> socket{"socket"};
  sc_core::sc_out<bool> irq{"irq"};

  SC_HAS_PROCESS(CrcEngine);
  explicit CrcEngine(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &CrcEngine::transport);
    SC_THREAD(signal_completion);
  }

 private:
  void transport(tlm::tlm_generic_payload& access, sc_core::sc_time& delay) {
    wait(delay);
    delay = sc_core::SC_ZERO_TIME;
    const bool understood = access.is_write() ? write(access) : read(access);
    access.set_response_status(understood ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }

  bool write(const tlm::tlm_generic_payload& access) {
    if (access.get_address() == CRC_FINISH) {
      finished_.notify(200, sc_core::SC_NS);
      return true;
    }
    if (access.get_address() != CRC_DATA) return false;
    for (unsigned i = 0; i < access.get_data_length(); ++i) add(access.get_data_ptr()[i]);
    wait(access.get_data_length(), sc_core::SC_NS);
    return true;
  }

  bool read(const tlm::tlm_generic_payload& access) {
    const std::uint64_t offset = access.get_address();
    const std::uint32_t value = offset == CRC_RESULT ? ~crc_ : static_cast<std::uint32_t>(irq.read());
    if ((offset != CRC_DONE && offset != CRC_RESULT) || access.get_data_length() != sizeof value) return false;
    std::memcpy(access.get_data_ptr(), &value, sizeof value);
    if (offset == CRC_RESULT) {
      crc_ = ~0U;
      collected_.notify();
    }
    return true;
  }

  // The CRC-32 of Ethernet and zlib.
  void add(std::uint8_t byte) {
    crc_ ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc_ = (crc_ >> 1) ^ ((crc_ & 1) != 0 ? 0xedb88320 : 0);
  }

  void signal_completion() {
    for (;;) {
      wait(finished_);
      irq.write(true);
      wait(collected_);
      irq.write(false);
    }
  }

  std::uint32_t crc_ = ~0U;
  sc_core::sc_event finished_;
  sc_core::sc_event collected_;
};

const weir::BlockingTarget<CrcEngine, &CrcEngine::socket, &CrcEngine::irq> kCrcEngine{"crc", "Computes a CRC-32"};
