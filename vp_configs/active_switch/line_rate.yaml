description: A per-flow counter on 16 cores at 400 Gb/s, on the switch or on a host; writes flows.csv
extend: ../parts/four_cases.yaml

params:
  rate:
    default: 0 B/s
    type: bandwidth
    description: "Offered, counting the frames' bytes. If 0 B/s, generated frames come at 400 Gb/s, and an input at its own times"
  sizes: {default: "1024", description: "Of generated frames, such as 64 or 64..1500"}
  flows: {default: 4096, type: count, min: 1, max: 65536, description: Flows that generated frames are drawn from}
  frames: {default: 20000, type: count, description: "Frames to send, unless there is an input"}
  input: {type: path, description: A pcap to send once in place of generated frames}
  cpus: {default: 16, type: count, min: 1, max: 64, description: Switch CPUs}
  clock: {default: 2 GHz, type: frequency, description: Of the switch's CPUs}
  mtu: {default: 9 KiB, type: size, description: "The longest frame, without its Ethernet header"}

# The hardware is assumed, not measured. handlers/flows/README.md gives the reasons.
nodes:
  host0:
    model: host
    program: weir:images/flows_host.elf
    args:
      - mode=${mode}
      - prefetch=${prefetch}
      - request=${request}
      - switch=switch0
      - sink=sink0
    cpu: {clock: 3 GHz, l2.size: 2 MiB}
    memory.timing: {bandwidth: 100 GB/s, hit_latency: 70 ns, miss_latency: 90 ns}
    adapter: {message_time: 500 ns, message_gap: 5 ns, register_time: 10 ns}
  switch0:
    model: active_switch
    handlers: [weir:images/flows_handler.elf]
    mtu: $mtu
    cpus: $cpus
    buffers: 256
    cpu: {clock: $clock, icache.size: 16 KiB, dcache.model: none}
    memory:
      size: 16 MiB
      timing: {model: sram, clock: 1 GHz, banks: 32, latency: 3 ns}
    dispatch.latency: 2 ns
    send_unit.bandwidth: 128 GB/s
    crossbar: {latency: 200 ns, queue: 1024}
    local_link.credits: 256
  source0:
    model: traffic_source
    rate: $rate
    default_rate: 400 Gb/s
    pcap: $input
    notify: host0
  sink0: {model: traffic_sink}

links:
  - {between: [host0, switch0], bandwidth: 800 Gb/s, credits: 256}
  - {between: [source0, switch0], bandwidth: 800 Gb/s, credits: 256}
  - {between: [sink0, switch0], bandwidth: 800 Gb/s, credits: 256}

when:
  input=:
    set: {source0.sizes: $sizes, source0.flows: $flows, source0.message_count: $frames}
  mode=active:
    set: {source0.to: sink0, source0.handler: count_flows}
  mode=normal:
    set: {source0.to: host0}
