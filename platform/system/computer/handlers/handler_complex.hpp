#pragma once

#include <weir/abi/boot.h>

#include "active/active_side.hpp"
#include "system/computer/handlers/handler_core.hpp"
#include "system/computer/handlers/handler_image.hpp"
#include "system/computer/processors.hpp"

namespace weir {

// An active side with the CPUs, memory and firmware that run its handlers. Build it in the constructor of `node`.
class HandlerComplex {
 public:
  // `kernel` is the name of the parameter that picks the CPUs' image.
  HandlerComplex(Component& node, const char* kernel, std::uint32_t most_cpus);

  ActiveSide& active_side() const { return *active_side_; }
  Ram& memory() const { return processors_.ram(); }

  // Checks the images and lays out memory for the kernel. The cores start only if `powered`. The last `kept_bytes`
  // of memory are left alone.
  void load(Environment& environment, bool powered, std::uint64_t kept_bytes = 0);

  // True for one of these CPUs with no handler to run.
  bool is_idle_cpu(const Component& waiter) const;

 private:
  bool has_floating_point();
  unsigned xlen() const { return processors_.first_cpu().isa().xlen(); }
  std::vector<HandlerImage> read_handlers(Environment& environment) const;
  std::uint32_t lay_out(Environment& environment, const ElfImage& kernel, const std::vector<HandlerImage>& images,
                        std::uint64_t kept_bytes);
  void store_settings(const std::vector<HandlerImage>& images, std::span<const weir_boot_image> places) const;

  void measure(Environment& environment, const std::vector<HandlerImage>& images);

  Component& node_;
  PathParam firmware_;
  ListParam handlers_;
  ListParam settings_;
  Param<std::uint32_t> cpus_;
  Param<Bytes> stack_;
  Processors processors_;
  std::unique_ptr<ActiveSide> active_side_;

  HandlerStacks stacks_{processors_.ram()};
  std::deque<HandlerCore> views_;
  Component all_figures_{node_.child("handler")};
  std::deque<HandlerFigures> figures_;
};

}  // namespace weir
