# Present-day links, and switches that are called switch0, switch1 and so on.
extend: links.yaml
set:
  switch:
    ports: 64                 # NVIDIA Quantum-2
    mtu: 4 KiB                # InfiniBand's largest
    crossbar.latency: 108 ns  # measured by Zambre and others, "Breaking Band", ICPP 2019
    crossbar.queue: 1024      # assumed: 64 KiB for each port
