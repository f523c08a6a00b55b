#pragma once

#include "host_io/host_link.hpp"
#include "system/computer/processors.hpp"

namespace weir {

// Loads any RISC-V program as QEMU's virt machine would, and serves its semihosting and HTIF.
class BareProgram {
 public:
  // The parameter belongs to `node`.
  BareProgram(Device& node, const ListParam& args);

  // The presets that give cores every extension, at the width of this program.
  static const Presets& isa_for(const PathParam& program);

  void load(Environment& environment, const ElfImage& image, Processors& processors);
  // Once it is loaded.
  HostLink& host() { return *host_; }

 private:
  std::string command_line(const ElfImage& image) const;
  Sandbox sandbox(Environment& environment) const;

  Device& node_;
  const ListParam& args_;
  ListParam folders_{node_, "folders", ListParam::Of::paths, "Where it may use files, besides the working directory"};
  std::optional<HostLink> host_;
};

}  // namespace weir
