# `weir test suite.yaml` runs these. With --update-baseline it also records their costs, to compare later runs with.
cases:
  counts words:
    system: system.yaml
    matrix:
      switch0.mtu: [512, 2048]
    expect:
      metrics: {words: 14466}
    budgets:
      # It takes about twelve cycles for each of the 65,536 bytes.
      count_words: {cycles: 950000}
