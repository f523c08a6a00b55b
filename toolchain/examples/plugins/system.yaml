description: A CRC engine on the switch, and a square root unit and a memory that refreshes on the host
extend: parts/one_switch
plugins: [build/accelerators.so, build/refreshed_memory.so]

params:
  input: {type: path, description: A file to use in place of generated text}

nodes:
  host0:
    program: build/host.elf
    memory.timing: {model: refreshed, refresh: 260 ns}
    devices: [root]
    root.latency: 25 ns
  switch0:
    handlers: [build/handler.elf]
    devices: [crc]

workloads:
  input: {model: text, size: 20 KB, path: $input}
