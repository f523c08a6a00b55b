# `weir test suite.yaml` runs these. With --update-baseline it also records their costs, to compare later runs with.
cases:
  serves handlers and the host:
    system: system.yaml
    matrix:
      placement: [nic, host]
    expect:
      files:
        digest.txt: {contains: 044a2d7edd64cfe06434a95a7e45ca79}
