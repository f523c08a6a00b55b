#pragma once

#include "active/administrator.hpp"
#include "active/atb.hpp"
#include "active/dispatch_unit.hpp"
#include "support/bench.hpp"

namespace weir::test {

// The models that a template case runs against.
struct Cpp {
  static constexpr const char* kAdministrator = "lowest_free";
  static constexpr const char* kAtb = "direct_mapped";
  static constexpr const char* kDispatch = "least_loaded";
};

struct Rtl {
  static constexpr const char* kAdministrator = "rtl";
  static constexpr const char* kAtb = "rtl";
  static constexpr const char* kDispatch = "rtl";
};

struct Broken {
  static constexpr const char* kAdministrator = "broken";
  static constexpr const char* kAtb = "broken";
  static constexpr const char* kDispatch = "broken";
};

// One of each block.
template <class Models>
struct Blocks {
  std::unique_ptr<Device> node;
  Slot<BufferAdministrator> administrator{*node, "administrator", Models::kAdministrator};
  Slot<Atb> atb{*node, "atb", Models::kAtb};
  Slot<DispatchUnit> dispatch{*node, "dispatch", Models::kDispatch};

  Blocks(Bench& bench, const std::string& name, std::uint32_t buffers, std::uint32_t cpus)
      : node(make<Device>(bench.child(name))) {
    administrator->reset(buffers);
    dispatch->reset(cpus);
  }
};

// Those, in a simulation that has started.
template <class Models>
struct BlockBench : Bench, Blocks<Models> {
  explicit BlockBench(const Assignments& assignments = {}, std::uint32_t buffers = 16, std::uint32_t cpus = 4)
      : Bench(assignments), Blocks<Models>(*this, "node", buffers, cpus) {
    run_until(0ns);
  }
};

inline Header naming_cpu(std::uint8_t cpu) {
  Header header{};
  header.cpu = cpu;
  return header;
}

}  // namespace weir::test
