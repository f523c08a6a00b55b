#pragma once

#include "base/param.hpp"
#include "config/descriptor.hpp"
#include "system/nodes/outside/back_end.hpp"

namespace weir {

// Passes frames unchanged to and from a TAP device that exists already.
class Tap final : public BackEnd {
 public:
  Tap(const Param<std::string>& name, Sender send);

  void open() override;
  bool is_live() const override { return true; }
  void take(FrameBytes frame) override;
  void serve(bool has_room) override;
  Picos watch(std::vector<pollfd>& descriptors) override;

 private:
  const Param<std::string>& name_;
  Sender send_;
  Descriptor device_;
  std::vector<std::uint8_t> buffer_;
};

}  // namespace weir
