#include "cpu/presets.hpp"

namespace weir {

// What is not listed is the model's own default, which for a cache is the host's first level.

const Presets& host_core() {
  static const Presets kPresets{
      {"clock", "2 GHz", kPaper},
      {"isa", "rv64gc_zawrs", assumed("RISC-V in place of the paper's MIPS")},
      {"pipeline.model", "in_order", assumed("the paper calls its processor model simple")},
      {"icache.model", "set_associative", kPaper},
      {"dcache.model", "set_associative", kPaper},
      {"l2.model", "set_associative", kPaper},
      {"l2.size", "512 KiB", kPaper},
      {"l2.line", "128 B", kPaper},
      {"l2.hit_cycles", "10", assumed("usual for an on-chip second level")},
      {"l2.outstanding", "8", assumed("the first level sets the limit")},
      {"tlb.model", "fifo", kPaper},
  };
  return kPresets;
}

const Presets& embedded_core() {
  static const Presets kPresets{
      {"clock", "500 MHz", kPaper},
      {"isa", "rv32imac_zawrs", assumed("RISC-V in place of the paper's MIPS")},
      {"pipeline.model", "in_order", kPaper},
      {"icache.model", "set_associative", kPaper},
      {"icache.size", "4 KiB", kPaper},
      {"icache.line", "64 B", kPaper},
      {"icache.outstanding", "1", kPaper},
      {"dcache.model", "set_associative", kPaper},
      {"dcache.size", "1 KiB", kPaper},
      {"dcache.line", "32 B", kPaper},
      {"dcache.outstanding", "1", kPaper},
      {"l2.model", "none", kPaper},
      {"tlb.model", "none", assumed("handlers use physical addresses")},
  };
  return kPresets;
}

const Presets& untimed_core() {
  static const Presets kPresets{};  // A Cpu's own defaults.
  return kPresets;
}

}  // namespace weir
