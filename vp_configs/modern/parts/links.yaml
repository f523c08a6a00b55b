# Present-day links.
set:
  link:
    bandwidth: 400 Gb/s  # InfiniBand NDR
    latency: 25 ns       # five metres of cable
