#pragma once

#include <span>

#include "base/param.hpp"
#include "net/packet.hpp"

namespace weir {

// Holds the jump table, and picks the CPU for each invocation.
class DispatchUnit : public Component {
 public:
  static constexpr const char* kKind = "dispatch";
  using Component::Component;

  struct CpuLoad {
    bool has_room;  // in its ATB
    std::uint32_t runnable;
    std::uint32_t resident;  // also counts the invocations that wait
  };

  // A PC of 0 is no handler.
  virtual void set_entry(std::uint32_t handler, std::uint32_t pc) = 0;
  virtual std::uint32_t entry(std::uint32_t handler) const = 0;

  // Nothing means that the invocation must wait.
  virtual std::optional<std::uint32_t> choose_cpu(const Header& header, std::span<const CpuLoad> cpus) = 0;

  Picos latency() const { return *latency_; }

 private:
  Param<Picos> latency_{
      *this, "latency", 8ns, "From a header's arrival to the CPU's interrupt", assumed("four cycles"), {{0ns, 1s}}};
};

}  // namespace weir
