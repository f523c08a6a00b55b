# Present-day links, and switches of the model `active_switch`. No such switch is sold, so it has the cores of nic.yaml.
extend: network.yaml
set:
  switch:
    cpus: 32
    cpu: {clock: 1 GHz, icache.size: 32 KiB, dcache.size: 32 KiB}
    memory:
      size: 64 MiB  # assumed: what a switch chip has for its packets
      timing: {model: sram, clock: 1 GHz, width: 64 B, banks: 32}
    buffers: 256
    atb.entries: 32
    dispatch.latency: 4 ns  # assumed: the paper's four cycles
    send_unit.bandwidth: 64 GB/s
    local_link: {latency: 1 ns, credits: 64}  # assumed: a cycle, and a credit for each port
