# Linux hosts on one switch, with the adapters and memory of present-day servers and in-order cores.
params:
  script: {type: path, description: "A shell script for each host to run; without one, host0 starts a shell"}
  files: {type: path, description: "A folder, which appears as /files"}
  kernel: {type: path, description: "A flat Image or a vmlinux; by default Debian's"}
  initrd: {type: path, description: "An initramfs, which is unpacked over Weir's"}
  modules: {description: "Kernel modules to load, with commas between; one that is called weir.ko replaces the driver"}
  append: {description: More for the kernel's command line}
  cpus: {default: 1, type: count, min: 1, max: 8, description: Cores of each host}
  memory: {default: 512 MiB, type: size, description: Of each host}
  timing: {default: host, choices: [none, host, rocket, opteron], description: "The kind of core; none is the fastest to simulate"}
  adapter: {default: active, choices: [active, plain], description: "A NIC that runs handlers, or a plain channel adapter"}
  rate: {default: 10 Gb/s, type: bandwidth, description: Of each link}

nodes:
  host:
    model: nic_host
    count: 1
    runs: linux
    script: $script
    files: $files
    kernel: $kernel
    initrd: $initrd
    modules: $modules
    append: $append
    cpus: $cpus
    timing: $timing
    memory.size: $memory
    adapter:  # as in modern/parts/host.yaml
      register_time: 20 ns
      message_time: 225 ns
      bus: {bandwidth: 60 GB/s, latency: 137 ns, inline: 256 B}
  switch0:
    model: active_switch
    ports: 256
    mtu: 1500
    lossless: false  # as Ethernet is
    crossbar: {latency: 108 ns, queue: 4096}  # the queue is assumed: 6 MB
    cpus: 4
    cpu: {clock: 1 GHz, icache.size: 32 KiB, dcache.size: 32 KiB}
    memory: {size: 64 MiB, timing: {model: sram, clock: 1 GHz, width: 64 B, banks: 32}}
    buffers: 64
    send_unit.bandwidth: 64 GB/s

links:
  - [host*, switch0]

set:
  link: {bandwidth: $rate, latency: 25 ns}

when:
  timing!=rocket:  # whose memory has only a latency
    nodes:
      host:
        memory.timing: {bandwidth: 38.4 GB/s, hit_latency: 80 ns, miss_latency: 95 ns, banks: 32}  # a channel of DDR5-4800
  adapter=active:
    set:
      host*:  # as in modern/parts/nic.yaml, with four cores
        nic:
          cpu: {clock: 1 GHz, icache.size: 32 KiB, dcache.size: 32 KiB}
          memory: {size: 16 MiB, timing: {clock: 1 GHz, width: 64 B, banks: 32}}
          send_unit.bandwidth: 64 GB/s
          protocol: {cpu.clock: 3 GHz, memory.timing.clock: 1 GHz}
        adapter: {dispatch: hardware, packet_memory: 4 MiB, "*_dma.setup": 10 ns}
  adapter=plain:
    nodes:
      host: {model: host, adapter: {message_gap: 5 ns, read_ahead: 16, backlog: 4 MiB}}
