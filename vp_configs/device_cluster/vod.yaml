description: A video server with no cache, on a cluster of intelligent devices
extend: parts/server.yaml

params:
  cache: 0 B
  miss_rate: 1

workloads:
  site: {files: 128, file_size: 64 MiB}
