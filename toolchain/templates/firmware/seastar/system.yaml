description: Eight ranks send to one that has two streams, on NICs that boot the firmware of this folder
extend: seastar/mpi

params:
  program: build/gather.elf
  firmware: build/firmware.elf
  ranks: 9

set:
  node.dma.receive.streams: 2
