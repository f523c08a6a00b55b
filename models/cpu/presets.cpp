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

const Presets& coherent_core() {
  static const Presets kPresets{
      {"clock", "1.5 GHz", kPaper},
      {"isa", "rv64gc_zawrs", assumed("RISC-V in place of the paper's MIPS")},
      {"pipeline.model", "in_order", assumed("the paper's front end runs one instruction at a time")},
      {"icache.model", "set_associative", assumed("like the data cache")},
      {"dcache.model", "write_buffered", kPaper},
      {"l2.model", "coherent", kPaper},
  };
  return kPresets;
}

const Presets& opteron_core() {
  constexpr Origin kOpteron = assumed("as on an Opteron of 2005");
  static const Presets kPresets{
      {"clock", "2 GHz", kPaper},
      {"isa", "rv64gc_zawrs", assumed("RISC-V in place of the paper's Opteron")},
      {"pipeline.model", "dual_issue", assumed("the nearest to an Opteron, which issues three out of order")},
      {"icache.model", "set_associative", kOpteron},
      {"icache.size", "64 KiB", kOpteron},
      {"dcache.model", "set_associative", kOpteron},
      {"dcache.size", "64 KiB", kOpteron},
      {"l2.model", "set_associative", kOpteron},
      {"l2.size", "1 MiB", kOpteron},
      {"l2.line", "128 B", assumed("two of an Opteron's lines, in place of its prefetcher")},
      {"l2.hit_cycles", "10", kOpteron},
      {"l2.outstanding", "8", kOpteron},
      {"tlb.model", "none", assumed("the lightweight kernel maps a process with a few large pages")},
  };
  return kPresets;
}

const Presets& untimed_core() {
  static const Presets kPresets{};  // A Cpu's own defaults.
  return kPresets;
}

}  // namespace weir
