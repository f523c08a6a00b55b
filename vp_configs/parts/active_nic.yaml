# The hardware of the study of multi-core NICs: a source of data, an active switch, and a host with an active NIC.
params:
  cores: {default: 4, type: count, min: 1, max: 8, description: Application cores of the NIC}
  switch_cores: {default: 4, type: count, min: 1, max: 8, description: CPUs of the switch}
  clock: {default: 200 MHz, type: frequency, description: "Of the NIC's cores and SRAM, and of the switch's CPUs"}
  caches:
    default: both
    choices: [none, instruction, both, shared]
    description: "Of the NIC's cores. shared is one banked instruction cache, with private data caches"
  switch_caches: {default: private, choices: [private, shared], description: Of the switch's CPUs}
  banks: {default: 8, type: count, min: 1, max: 256, description: Of a shared cache}
  link: {default: 1 Gb/s, type: bandwidth, description: Between the switch and the NIC}
  mtu: {default: 512 B, type: size, description: Largest payload of a packet}
  rtl:
    default: false
    type: bool
    description: Use the Verilog of the dispatch unit, the ATBs and the buffer administrator

nodes:
  host0:
    model: nic_host
    nic:
      mtu: $mtu
      cpus: $cores
      cpu.clock: $clock
      memory.timing.clock: $clock
      protocol: {cpu.clock: $clock, memory.timing.clock: $clock}
  switch0:
    model: active_switch
    mtu: $mtu
    cpus: $switch_cores
    cpu.clock: $clock
    buffers: 32
    atb.entries: 32
  # The study's streams come from the network without pause, so the source is assumed to outrun every link.
  storage0:
    model: storage
    disks: 1
    disk: {model: fixed_rate, bandwidth: 10 GB/s}
    bus: {bandwidth: 10 GB/s, arbitration: 0 ns, selection: 0 ns, reselection: 0 ns}

links:
  - {between: [host0, switch0], bandwidth: $link}
  - {between: [storage0, switch0], bandwidth: 10 Gb/s}

set:
  "*.cpu.pipeline.like": mips  # the study's cores hide a jump in a delay slot
  host0.nic: {cpu.pipeline.like: mips, protocol.cpu.pipeline.like: mips}

when:
  caches=none:
    set: {host0.nic.cpu.icache.model: none, host0.nic.cpu.dcache.model: none}
  caches=instruction:
    set: {host0.nic.cpu.dcache.model: none}
  caches=shared:
    set: {host0.nic.cpu.icache.model: shared, host0.nic.shared_icache.banks: $banks}
  switch_caches=private:
    set: {switch0.cpu.icache.size: 8 KiB, switch0.cpu.dcache.size: 8 KiB}
  switch_caches=shared:
    set:
      switch0.cpu: {icache.model: shared, dcache.model: shared}
      switch0.shared_icache.banks: $banks
      switch0.shared_dcache: {banks: $banks, cache.line: 32 B}
  rtl=true:
    set:
      switch0: &rtl
        dispatch: {model: rtl, clock: $clock}
        atb: {model: rtl, clock: $clock}
        administrator: {model: rtl, clock: $clock}
      host0.nic: *rtl
