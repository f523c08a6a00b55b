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

  // Keeps arenas for so many images that the node's host loads as it runs. Call it before load().
  void keep_room_for(std::uint32_t images) { spare_images_ = images; }
  // The kernel is about to load that file as its image of that number. Throws an InputError if it must not.
  void expect_image(Environment& environment, const Value& path, std::uint32_t number);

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
  void measure(std::uint32_t number, const HandlerImage& image);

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
  std::uint32_t spare_images_ = 0;
  std::vector<weir_boot_image> places_;  // by number
  std::uint32_t loaded_images_ = 0;
  std::uint32_t last_id_ = WEIR_LOOKUP_HANDLER;
  std::uint64_t local_bytes_ = 0;
};

}  // namespace weir
