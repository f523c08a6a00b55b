# A present-day server with an active NIC, for nodes of the model `nic_host`. PsPIN is that of Di Girolamo and others,
# ISCA 2021.
extend: [host.yaml, links.yaml]
set:
  host*:
    nic:
      cpus: 32            # PsPIN
      cpu: {clock: 1 GHz, icache.size: 32 KiB, dcache.size: 32 KiB}  # PsPIN's clock; the caches are assumed
      memory:
        size: 16 MiB      # assumed: PsPIN has 12 MiB in all
        timing: {clock: 1 GHz, width: 64 B, banks: 32}  # PsPIN's clock and width; the banks are assumed
      buffers: 256        # assumed: eight for each core
      dispatch.latency: 4 ns  # assumed: four cycles
      send_unit.bandwidth: 64 GB/s  # 64 bytes a cycle
      protocol:
        cpu:  # an Arm A78 of BlueField-3
          clock: 3 GHz
          pipeline: {model: out_of_order, width: 4, window: 160, mispredict_penalty: 10}
          icache.size: 64 KiB
          dcache.size: 64 KiB
        memory.timing.clock: 1 GHz  # as the NIC's memory
    adapter:
      dispatch: hardware    # as in PsPIN
      local_link: {latency: 1 ns, credits: 64}  # assumed: a cycle
      handler_dma.gap: 1 ns  # assumed: likewise
      packet_memory: 4 MiB  # PsPIN's packet buffer
      "*_dma.setup": 10 ns  # assumed: ten cycles
