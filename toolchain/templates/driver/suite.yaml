cases:
  carries a file:
    system: system.yaml
    matrix:
      adapter: [active, plain]
    expect:
      stdout: the file arrived whole
