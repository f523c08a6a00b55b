# The params that every application of the active switch has.
params:
  mode:
    default: active
    choices: [normal, active]
    description: Whether the work is done on the hosts alone, behind plain switches, or with handlers
  prefetch:
    default: false
    type: bool
    description: Two disk requests outstanding, in place of one
  request:
    default: 64 KiB
    type: size
    min: 512 B
    max: 64 MiB
    description: Size of a disk request
  rtl:
    default: false
    type: bool
    description: Use the Verilog of the dispatch unit, the ATBs and the buffer administrator

set:
  "*.cpu.pipeline.like": mips  # the paper's cores hide a jump in a delay slot

when:
  rtl=true:
    set:
      "*.dispatch.model": rtl
      "*.atb.model": rtl
      "*.administrator.model": rtl
  mode=normal:
    set:
      switch*.active: false
