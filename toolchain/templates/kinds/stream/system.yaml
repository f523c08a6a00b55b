# A host and a storage node on one active switch, at 400 Gb/s. `weir validate system.yaml` shows every parameter.
description: Counts lines on the switch
extend: modern/parts/one_switch

params:
  input: {type: path, description: A file to use in place of generated text}

nodes:
  host0: {program: build/host.elf}
  switch0: {handlers: [build/handler.elf]}

workloads:
  input: {model: text, size: 64 KiB, path: $input}
