description: The NAT on generated frames. tests/system/test_nat.py checks its output with tshark.
baseline: suite.baseline.json
tolerance: {other_compiler: 25%}

defaults:
  budgets:
    "*": {stack: 1 KiB, code_size: 32 KiB}

cases:
  binds each flow once, and lets it expire:
    system: modern/nat
    set: {inside: {message_count: 500, flows: 20}, sim.jitter: 200 ns}
    matrix: {cpus: [1, 8], sim.seed: [1, 2]}
    expect:
      files: {out.pcap: {count: 500}}
      metrics: {bindings: 20, expired_bindings: 20, refused_frames: 0}

  refuses flows when all ports are taken:
    system: modern/nat
    set: {inside: {message_count: 200, flows: 20}, addresses: 2, ports: 4}
    expect:
      metrics: {bindings: 8, refused_frames: {min: 80, max: 160}}

  needs no binding for a server:
    system: modern/nat
    set: {inside: {message_count: 200, flows: 20}, servers: "udp:53:10.0.0.1:49153", icmp: translate}
    expect:
      files: {out.pcap: {count: 200}}
      metrics: {bindings: 19, refused_frames: 0}

  highest rate:
    image: weir:images/nat_handler.elf
    feed: {count: 4000, sizes: 64, flows: 20, rate: highest}
    set:
      switch0.rules: [{handler: nat_outbound, port: source0}]
    expect:
      forwards: {count: 4000}
