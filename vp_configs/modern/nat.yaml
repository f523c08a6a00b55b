description: A switch translates the addresses of a capture's TCP and UDP frames (NAT); writes out.pcap
extend: parts/active_switch.yaml

params:
  input: {type: path, description: "A capture to send from the inside; without one, frames are generated"}
  replies: {type: path, description: A capture to send from the outside; what gets in is saved as back.pcap}
  public: {default: 203.0.113.1, description: The first public address}
  addresses: {default: 16, type: count, min: 1, max: 16, description: "Public addresses; the next is used when all ports of the others are taken"}
  ports: {default: 64512, type: count, min: 1, max: 65535, description: "Of each address, from 65535 down"}
  tcp_seconds: {default: 7440, type: count, min: 1, max: 86400, description: How long an idle TCP binding lives}
  udp_seconds: {default: 300, type: count, min: 1, max: 86400, description: How long an idle UDP binding lives}
  checksums:
    default: recompute
    choices: [recompute, adjust]
    description: Whether checksums are computed afresh, or adjusted so that wrong ones stay wrong
  icmp: {default: pass, choices: [pass, translate], description: Whether echoes and errors of ICMP are translated too}
  servers: {description: "Public ports that always lead inside, each [tcp:|udp:]PORT[-LAST]:ADDRESS[:PORT], with commas between"}
  cpus: {default: 1, type: count, min: 1, max: 64, description: "Switch CPUs; with several, only each flow keeps its order"}

nodes:
  inside: {model: traffic_source, to: outside, pcap: $input, longest_gap: 90000 s}  # no binding outlives that
  outside: {model: traffic_source, to: inside, pcap: $replies, longest_gap: 90000 s, save_pcap: out.pcap}
  switch0:
    model: active_switch
    handlers: [weir:images/nat_handler.elf]
    rules:
      - {handler: nat_outbound, port: inside}
      - {handler: nat_inbound, port: outside}
    settings:
      - public=${public}
      - addresses=${addresses}
      - ports=${ports}
      - tcp_seconds=${tcp_seconds}
      - udp_seconds=${udp_seconds}
      - checksums=${checksums}
      - icmp=${icmp}
      - servers=${servers}

links:
  - [inside, switch0]
  - [outside, switch0]

set:
  switch0: {cpus: $cpus, dispatch_by: flow, mtu: 9 KiB}
  inside.save_pcap: back.pcap

when:
  cpus=1:
    set: {switch0.dispatch_by: load}  # by flow, a frame could pass one that waits for an earlier frame of its own flow
  input=:
    set: {inside: {sizes: 64..1500, flows: 100, message_count: 2000}}
  replies=:
    nodes:
      outside: {model: traffic_sink, save_pcap: out.pcap}
    set: {inside.save_pcap: ""}
