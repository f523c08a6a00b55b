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

  // Lets the processes of an operating system call too, by semihosting and with virtual addresses. `first` sees each
  // call before the usual services, and gives nothing for those that it leaves to them. It may throw BadRequest.
  using Server = std::function<std::optional<std::uint32_t>(const weir_service_call&)>;
  void serve_processes(Server first);
  // These throw BadRequest. The bytes are good until the next call.
  std::string_view bytes_at(std::uint64_t address, std::uint32_t length);
  std::string name_at(std::uint32_t address);

 private:
  ConsoleLines& console();
  // Returns the guest's mistake, if any.
  std::optional<std::string> call(std::uint64_t address, const Server& first);
  std::uint32_t serve(const weir_service_call& call);

  Cpu& cpu_;
  const Ram& ram_;
  Environment* environment_ = nullptr;
  std::uint32_t boot_record_ = 0;
  std::uint32_t result_ = 0;
  std::optional<ConsoleLines> console_;
  std::unique_ptr<std::string> copied_;  // from virtual addresses; null unless it serves processes
};

}  // namespace weir
