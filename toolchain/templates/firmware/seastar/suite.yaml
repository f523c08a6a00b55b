# `weir test suite.yaml` runs these. With --update-baseline it also records their costs, to compare later runs with.
cases:
  delivers all when the streams run out:
    system: system.yaml
    matrix:
      mode: [nic, host]
    expect:
      metrics:
        firmware_nacks: {min: 1}
        firmware_leaked: 0
