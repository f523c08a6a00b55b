description: Unpacking. The receiver checks every byte of its buffer, and fails the run if one is wrong.
baseline: suite.baseline.json
tolerance: {other_compiler: 25%}

defaults:
  system: modern/unpack
  set: {size: 50001}

cases:
  on the host:
    set: {mode: normal, block: 100}
    expect:
      metrics: {checked_bytes: 100001}

  blocks that straddle packets:
    set: {block: 100, sim.jitter: 200 ns}
    matrix: {sim.seed: [1, 2]}
    expect:
      metrics: {checked_bytes: 100001}
      counters: {"*.unpack_header.invocations": 1, "*.unpack_payload.invocations": 13, "*.unpack_completion.invocations": 1}
    budgets:
      "*": {stack: 1 KiB, code_size: 32 KiB}

  blocks that are longer than a packet:
    set: {block: 10000, stride: 10007}
    expect:
      metrics: {checked_bytes: 50036}
