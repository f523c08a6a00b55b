# A present-day server, for the nodes whose names begin with host. Add adapter.yaml or nic.yaml.
set:
  host*:
    cpu:
      clock: 3 GHz                                    # AMD EPYC 9004, under load
      pipeline.model: out_of_order                    # six wide, as Zen 4 is; this model is not validated
      icache: {size: 32 KiB, ways: 8}                 # Zen 4
      dcache: {size: 32 KiB, ways: 8, outstanding: 16}  # Zen 4; the misses in flight are assumed
      l2: {size: 1 MiB, ways: 8, hit_cycles: 14, outstanding: 32}  # likewise
      l2.prefetch_depth: 16                           # assumed
      tlb.model: none                                 # assumed: large pages
    memory.timing:
      bandwidth: 460 GB/s  # twelve channels of DDR5-4800, as on EPYC 9004
      hit_latency: 80 ns   # assumed: the two lie around the 90 ns that such servers show
      miss_latency: 95 ns
      banks: 512           # 32 for each DDR5 channel, rounded up to a power of two
    os:
      request_time: 2 us   # assumed: a polled NVMe request
      time_per_kib: 0 ns   # assumed: no copy
      interrupt_time: 1 us  # assumed
    adapter:
      register_time: 20 ns  # assumed: a write-combining store and its fence
      message_time: 225 ns  # "Breaking Band" has 275 ns from one adapter's bus to the other's, of which 50 are cable here
      bus:
        bandwidth: 60 GB/s  # PCIe 5 x16 carries 63 GB/s, less 24 bytes for each 512
        latency: 137 ns     # measured in "Breaking Band"
        inline: 256 B       # assumed: four write-combining buffers
