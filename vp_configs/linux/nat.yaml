description: Linux hosts that reach the real machine through the NAT handler, on a switch of its own
extend: net.yaml

params:
  hosts: 1
  servers:
    default: 1-32767:10.0.0.1
    description: "The NAT's public ports that lead inside, each [tcp:|udp:]PORT[-LAST]:ADDRESS[:PORT], with commas between"

nodes:
  switch1:
    model: active_switch
    mtu: 1500
    lossless: false
    crossbar: {latency: 108 ns, queue: 4096}  # all as switch0
    cpus: 4
    cpu: {clock: 1 GHz, icache.size: 32 KiB, dcache.size: 32 KiB}
    memory: {size: 64 MiB, timing: {model: sram, clock: 1 GHz, width: 64 B, banks: 32}}
    buffers: 64
    dispatch_by: flow
    handlers: [weir:images/nat_handler.elf]
    rules:
      - {handler: nat_outbound, port: switch0}
      - {handler: nat_inbound, port: outside0}
    settings:
      - gateway=10.0.0.254
      - public=203.0.113.1
      - next_hop=203.0.113.254
      - addresses=1
      - ports=32768
      - checksums=adjust
      - servers=${servers}
  outside0: {model: outside, address: 203.0.113.254/24, forward: $forward, allow: $allow, tap: $tap}

links:
  - [switch0, switch1]
  - [outside0, switch1]

set:
  host*: {gateway: 10.0.0.254, name_server: 203.0.113.253}

when:
  forward|allow|tap!=:
    unlink: [[outside0, switch0]]  # which net.yaml has added
