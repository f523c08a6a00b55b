#pragma once

#include <weir/abi/services.h>

#include "bus/registers.hpp"
#include "cpu/cpu.hpp"
#include "memory/ram.hpp"
#include "system/environment.hpp"

namespace weir {

// One core's line to the simulator: console, exit, the measured region, metrics, output files and node names.
class GuestServices {
 public:
  Registers registers;

  GuestServices(const std::string& name, Cpu& cpu, const Ram& ram);

  // A kernel that seldom `prints` must not make the console hold back the lines of its only process.
  void open(Environment& environment, std::uint32_t boot_record, bool prints = true);
  bool is_open() const { return environment_ != nullptr; }

  // Prints what is left of unfinished lines.
  void flush();

 private:
  ConsoleLines& console();
  void call(std::uint32_t address, Access& access);
  std::uint32_t serve(const weir_service_call& call);
  std::string_view bytes_at(std::uint32_t address, std::uint32_t length) const;
  std::string name_at(std::uint32_t address) const;

  Cpu& cpu_;
  const Ram& ram_;
  Environment* environment_ = nullptr;
  std::uint32_t boot_record_ = 0;
  std::uint32_t result_ = 0;
  std::optional<ConsoleLines> console_;
};

}  // namespace weir
