#pragma once

#include "cpu/cpu.hpp"
#include "system/console.hpp"

namespace weir {

// Where QEMU's virt machine has its devices, and their sources at the PLIC.
namespace virt {
inline constexpr std::uint64_t kFinisherBase = 0x100000;
inline constexpr std::uint64_t kFinisherBytes = 0x1000;
inline constexpr std::uint64_t kPlicBase = 0xc000000;
inline constexpr std::uint64_t kUartBase = 0x10000000;
inline constexpr unsigned kAdapterSource = 1;
inline constexpr unsigned kUartSource = 10;

// The low half of a word that is stored to the finisher.
enum Finish : std::uint16_t { fail = 0x3333, pass = 0x5555, reset = 0x7777 };
}  // namespace virt

// The software of a computer that has those devices, as they see it.
class VirtGuest {
 public:
  virtual void print(char character) = 0;
  // Null if nothing is typed on the UART.
  virtual ConsoleLines* keyboard() = 0;
  virtual void power_off(int code, const Cpu& cpu) = 0;
  virtual void reset(const Cpu& /*cpu*/) {}

  Wire adapter_interrupt;
  std::function<void(std::uint8_t)> type_on_console;  // The machine sets it.

 protected:
  ~VirtGuest() = default;
};

}  // namespace weir
