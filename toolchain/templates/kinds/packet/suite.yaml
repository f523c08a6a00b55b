# `weir test suite.yaml` runs these. With --update-baseline it also records their costs, to compare later runs with.
defaults:
  system: system.yaml

cases:
  counts down, drops and passes:
    set:
      source0.messages:
        - "hex:020000000002 020000000001 0800 45000014 00010000 40fdadea 0a000001 c0000201"  # 64 to live
        - "hex:020000000002 020000000001 0800 45000014 00010000 01fdecea 0a000001 c0000201"  # 1 to live
        - "hex:020000000002 020000000001 88b5 68656c6c6f"  # not IPv4
    expect:
      metrics: {expired: 1}
      files:
        out.pcap:
          order: any
          messages:
            - "hex:020000000002 020000000001 0800 45000014 00010000 3ffdaeea 0a000001 c0000201"
            - "hex:020000000002 020000000001 88b5 68656c6c6f"

  keeps up:
    set: {source0.rate: 100 Gb/s, source0.sizes: 512, source0.message_count: 2000}
    expect:
      metrics: {received_messages: 2000, latency_p99_ns: {max: 2 us}}
    budgets:
      # With the kernel's share, it takes about 90 cycles for each frame.
      hop: {cycles: 250000}
