#pragma once

#include <span>

#include "active/command_unit.hpp"
#include "base/param.hpp"
#include "net/packet.hpp"

namespace weir {

// Holds the jump table, and picks the CPU for each invocation.
class DispatchUnit : public CommandUnit {
 public:
  static constexpr const char* kKind = "dispatch";
  using CommandUnit::CommandUnit;

  struct CpuLoad {
    bool has_room;  // in its ATB
    std::uint32_t runnable;
    std::uint32_t resident;  // also counts the invocations that wait
  };

  // Called once, before anything else. A model that cannot serve so many throws an InputError.
  virtual void reset(std::uint32_t /*cpus*/) {}

  // A PC of 0 is no handler.
  virtual void set_entry(std::uint32_t handler, std::uint32_t pc) = 0;
  virtual std::uint32_t entry(std::uint32_t handler) const = 0;

  // Nothing means that the invocation must wait.
  virtual std::optional<std::uint32_t> choose_cpu(const Header& header, std::span<const CpuLoad> cpus) = 0;

  // The least time that a dispatch takes, however soon the blocks answer.
  Picos latency() const { return *latency_; }

 private:
  Param<Picos> latency_{
      *this, "latency", 8ns, "From a header's arrival to the CPU's interrupt", assumed("four cycles"), {{0ns, 1s}}};
};

}  // namespace weir
