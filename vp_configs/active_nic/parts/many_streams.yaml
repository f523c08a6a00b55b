# The storage node stands for senders on the network, so no stream may wait there behind another, and one that is bound
# for the host reaches a queue pair with no system call.
extend: ../../parts/active_nic.yaml

nodes:
  storage0: {stripe: 64 KiB, disk.bandwidth: 10000 GB/s, bus.bandwidth: 10000 GB/s}
  host0:
    os: {request_time: 0 ns, time_per_kib: 0 ns}
