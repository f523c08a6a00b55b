#pragma once

#include <fstream>

#include "system/computer/linux/kernel_log.hpp"
#include "system/computer/linux/linux_hosts.hpp"
#include "system/computer/processors.hpp"
#include "system/computer/virt.hpp"

namespace weir {

// A running Linux, as the simulator sees it: its console, its end, and the services that its processes call.
class LinuxGuest final : public VirtGuest {
 public:
  // What it does once it has booted, and what has our standard streams.
  enum class Mode {
    script,    // runs that, and prints what it does
    commands,  // the same, with a shell that reads standard input
    serial,    // whatever it likes: the UART has them
    talking,   // the same, with no input
    idle,
  };

  // To be set by its adapter.
  std::function<void()> on_power_off = [] {};
  // To be set if it has a NIC: that is about to load this file as its image of that number. Throws an InputError.
  std::function<void(const Value& file, std::uint32_t number)> on_image;

  explicit LinuxGuest(Device& node) : node_(node) {}

  void start(Environment& environment, Processors& processors, LinuxHosts::Host& host, Mode mode);
  void describe_waits(std::vector<Finding>& findings) const;

 private:
  void print(char character) override;
  ConsoleLines* keyboard() override { return mode_ == Mode::serial ? &*console_ : nullptr; }
  void power_off(int code, const Cpu& cpu) override;
  void reset(const Cpu& cpu) override;

  ConsoleLines& console();
  bool shows_uart() const { return mode_ == Mode::serial || mode_ == Mode::talking; }
  std::optional<std::uint32_t> serve(GuestServices& services, const weir_service_call& call);
  void end_program(int code);
  std::uint32_t next_input();
  void start_output(const std::filesystem::path& name);
  std::string problem_with_image(const std::string& name, std::uint32_t number);
  void note_waits(std::string_view lines);
  LinuxHosts& all() const { return *environment_->shared<LinuxHosts>(); }

  Device& node_;
  Environment* environment_ = nullptr;
  Processors* processors_ = nullptr;
  LinuxHosts::Host* host_ = nullptr;
  Mode mode_ = Mode::idle;
  std::optional<ConsoleLines> console_;
  KernelLog log_;
  std::ofstream output_;
  std::string image_;
  std::string image_problem_;
  unsigned images_ = 0;
};

}  // namespace weir
