description: Aggregation, on good links and on bad ones. Each worker checks its sums, and fails the run if one is wrong.
baseline: suite.baseline.json
tolerance: {other_compiler: 25%}

defaults:
  system: modern/aggregate
  budgets:
    "*": {stack: 1 KiB, code_size: 32 KiB}

cases:
  sends nothing twice on good links:
    set: {workers: 4, size: 100 KB}
    expect:
      metrics: {checked_elements: 100000, retransmissions: 0}

  survives loss, duplicates and reordering:
    set:
      workers: 3
      size: 150001
      loss: 0.3
      link: {duplicate_rate: 0.2, reorder_rate: 0.2}
      sim.jitter: 200 ns
    matrix: {sim.seed: [1, 2, 3]}
    expect:
      metrics: {checked_elements: 112503, retransmissions: {min: 100}}
    tolerance: 50%  # any change of timing makes other packets get lost
