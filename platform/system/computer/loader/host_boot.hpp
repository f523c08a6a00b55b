#pragma once

#include "system/computer/processors.hpp"

namespace weir {

// What a node that runs a host's kind of image is told about it. The parameters belong to `node`.
class HostBoot {
 public:
  HostBoot(Component& node, const ListParam& args, Bytes stack)
      : node_(node),
        args_(args),
        stack_(node, "stack", stack, "Room that the heap leaves for the stack", {}, {{4_KiB, 1_GiB}}) {}

  // Loads the image and writes its struct weir_host_boot, whose address it returns.
  std::uint32_t load(const Processors& processors, const ElfImage& image, NodeId self) const;
  const Param<Bytes>& stack() const { return stack_; }

 private:
  Component& node_;
  const ListParam& args_;
  Param<Bytes> stack_;
};

}  // namespace weir
