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
      {"pipeline.like", "mips", kPaper},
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
      {"pipeline.like", "mips", assumed("a predicted jump costs an Opteron next to nothing")},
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

const Presets& cv32e40p_core() {
  static const Presets kPresets{
      {"clock", "500 MHz", assumed("a microcontroller's")},
      {"isa", "rv32imc", assumed("as in CV32E40P")},
      {"pipeline.model", "in_order", assumed("as in CV32E40P")},
  };
  return kPresets;
}

const Presets& vexriscv_core() {
  constexpr Origin kRtl = assumed("as in VexRiscv");
  static const Presets kPresets{
      {"clock", "100 MHz", assumed("usual in an FPGA")},
      {"isa", "rv32im", kRtl},
      {"pipeline.model", "in_order", kRtl},
      {"pipeline.like", "vexriscv", kRtl},
      {"icache.model", "set_associative", kRtl},
      {"icache.size", "4 KiB", kRtl},
      {"icache.ways", "1", kRtl},
      {"icache.line", "32 B", kRtl},
      {"icache.miss_cycles", "12", kRtl},
      {"dcache.model", "set_associative", kRtl},
      {"dcache.size", "4 KiB", kRtl},
      {"dcache.ways", "1", kRtl},
      {"dcache.line", "32 B", kRtl},
      {"dcache.writes", "through", kRtl},
      {"dcache.miss_cycles", "12", kRtl},
  };
  return kPresets;
}

const Presets& rocket_core() {
  constexpr Origin kRtl = assumed("as in Rocket");
  static const Presets kPresets{
      {"clock", "1 GHz", assumed("that of the first chips")},
      {"isa", "rv64gc", kRtl},
      {"pipeline.model", "in_order", kRtl},
      {"pipeline.like", "rocket", kRtl},
      {"icache.model", "set_associative", kRtl},
      {"icache.size", "16 KiB", kRtl},
      {"icache.ways", "4", kRtl},
      {"icache.replacement.model", "random", kRtl},
      {"icache.miss_cycles", "19", kRtl},
      {"dcache.model", "set_associative", kRtl},
      {"dcache.size", "16 KiB", kRtl},
      {"dcache.ways", "4", kRtl},
      {"dcache.replacement.model", "random", kRtl},
      {"dcache.blocking", "true", kRtl},
      {"dcache.miss_cycles", "13", kRtl},
      {"dcache.write_back_cycles", "16", kRtl},
  };
  return kPresets;
}

const Presets& untimed_core() {
  static const Presets kPresets{};  // A Cpu's own defaults.
  return kPresets;
}

}  // namespace weir
