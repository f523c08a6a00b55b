#pragma once

#include "system/computer/processors.hpp"

namespace weir {

// What a node that runs a host's kind of image is told about it. The parameters belong to `node`.
class HostBoot {
 public:
  explicit HostBoot(Component& node) : node_(node) {}

  // Loads the image and writes its struct weir_host_boot, whose address it returns.
  std::uint32_t load(const Processors& processors, const ElfImage& image, NodeId self) const;
  const ListParam& args() const { return args_; }
  const Param<Bytes>& stack() const { return stack_; }

 private:
  Component& node_;
  ListParam args_{node_, "args", ListParam::Of::texts, "The program's arguments"};
  Param<Bytes> stack_{node_, "stack", 1_MiB, "Room that the heap leaves for the stack", {}, {{4_KiB, 1_GiB}}};
};

}  // namespace weir
