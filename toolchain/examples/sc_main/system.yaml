description: A host with a device that the testbench binds
extend: parts/one_switch

nodes:
  host0:
    program: build/host.elf
    devices: [display]
    display.model: external
