#pragma once

#include <unistd.h>

#include "host_io/host_link.hpp"
#include "system/computer/loader/guest_folders.hpp"
#include "system/computer/processors.hpp"
#include "system/computer/virt.hpp"

namespace weir {

// Loads any RISC-V program as QEMU's virt machine would, and serves its semihosting and HTIF.
class BareProgram final : public VirtGuest {
 public:
  // The parameter belongs to `node`.
  BareProgram(Device& node, const ListParam& args);

  void load(Environment& environment, const ElfImage& image, Processors& processors);
  // Once it is loaded.
  HostLink& host() { return *host_; }

 private:
  void print(char character) override { host_->console().print(STDOUT_FILENO, {&character, 1}); }
  ConsoleLines* keyboard() override { return &host_->console(); }
  void power_off(int code, const Cpu& cpu) override { host_->exit(code, cpu); }

  std::string command_line(const ElfImage& image) const;

  Device& node_;
  const ListParam& args_;
  GuestFolders folders_{node_};
  std::optional<HostLink> host_;
};

}  // namespace weir
