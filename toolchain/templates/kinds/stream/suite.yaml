# `weir test suite.yaml` runs these. With --update-baseline it also records their costs, to compare later runs with.
cases:
  counts lines:
    system: system.yaml
    matrix:
      switch0.mtu: [512, 2048]
    expect:
      metrics: {lines: 961}
    budgets:
      # It takes about nine cycles for each of the 65,536 bytes.
      count_lines: {cycles: 700000}
