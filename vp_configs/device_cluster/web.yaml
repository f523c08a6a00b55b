description: A web server with a file cache, on a cluster of intelligent devices
extend: parts/server.yaml

nodes:
  # The queues at the disks must build up before the rate is steady.
  clients0: {warmup: 48 MiB, measure: 96 MiB}
