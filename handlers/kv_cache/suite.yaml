description: The key-value cache. The server audits every reply, and fails the run if one was stale.
baseline: suite.baseline.json
tolerance: {other_compiler: 25%}

defaults:
  system: modern/kv_cache
  set: {clients: 4, requests: 500}
  expect:
    metrics: {checked_replies: 2000}

cases:
  a plain switch answers nothing:
    set: {mode: normal}
    expect:
      metrics: {cache_hits: 0}

  the cache answers most hot reads:
    set: {sim.jitter: 200 ns}
    matrix: {writes: [2, 30], sim.seed: [1, 2]}
    expect:
      metrics: {cache_hits: {min: 200}}
    budgets:
      "*": {stack: 1 KiB, code_size: 32 KiB}
    tolerance: 25%  # a few cycles change which requests hit
