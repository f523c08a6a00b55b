# What `weir reproduce active-nic` measures. docs/experiments.md gives the format.
paper: active-nic
title: Multi-core NICs and two-level active I/O
source: The follow-up study to the active switch, of NICs and switches with several cores
caveat: >
  The study's query engine was never published, and cost thousands of cycles a tuple. Ours is lean, so each operator
  evaluates a larger expression than the study describes, whose number of terms is fitted to one published rate.
  docs/validation-nic.md lists those, and every assumed parameter.
models: [nic_host cpu.pipeline.like=mips nic.cpu.pipeline.like=mips nic.protocol.cpu.pipeline.like=mips]

cases:
  slow: {clock: 200 MHz}
  fast: {clock: 400 MHz}
  slow_sram: {clock: 200 MHz, caches: none}
  fast_sram: {clock: 400 MHz, caches: none}
  rebalanced: {constants: filter_terms=28}

experiments:
  query: {system: active_nic/query, quick: {tuples: 2000}}
  operator: {system: active_nic/operator, set: {tuples: 10000}, quick: {tuples: 1000}}
  cores_alone: {system: active_nic/operator, set: {tuples: 4000, host: false}, quick: {tuples: 300}}
  two_level: {system: active_nic/two_level, quick: {tuples: 5000}}
  md5: {system: active_nic/md5, quick: {size: 128 KiB}}
  blowfish: {system: active_nic/blowfish, quick: {size: 128 KiB}}

define:
  core_counts: "[1, 2, 4]"
  rate(run): run.throughput_bytes_per_s / 1e6
  share(run, core, counter): run[core + counter] / run[core + "cycles"]

  unsplit: query(placement="host")
  split(case, cores): query(case, cores=cores)
  gain(run): unsplit.time_ns / run.time_ns
  scaling(app, cores): app(cores=1).time_ns / app(cores=cores).time_ns

  on_nic(name, caches, cores): rate(cores_alone(operator=name, caches=caches, streams=cores))
  on_host(name): rate(operator(operator=name, streams=0))
  on_both(name, caches, cores): rate(operator(operator=name, caches=caches, streams=cores))
  added(name, cores): on_both(name, "both", cores) / on_host(name)
  cache_gain(name): on_both(name, "both", 4) / on_both(name, "none", 4)

  bsort_10g(streams): operator(operator="bsort", link="10 Gb/s", streams=streams)
  host_rate(run): run.host_tuples * 164e3 / run.time_ns

  private: cores_alone(operator="mixed")
  shared(banks): cores_alone(operator="mixed", caches="shared", banks=banks)
  fetch_stall(run, core): share(run, "host0.nic.cpu" + core + ".", "icache.stall_cycles")
  shared_stalls(banks): mean(fetch_stall(shared(banks), core) for core in ["0", "1", "2", "3"])

  filtered(placement, cores): rate(two_level(placement=placement, filters=cores))

claims:
  query.speedup:
    what: How much faster the query runs with Filter on four cached NIC cores at 200 MHz than on the host alone
    kind: code
    paper: 1.30
    band: [1.17, 1.43]
    value: gain(split(slow, 4))
  query.few_cores_slower:
    what: With one or two cores at 200 MHz, the query is slower than on the host alone
    kind: trend
    paper: 1
    band: [1, 1]
    value: gain(split(slow, 1)) < 1 and gain(split(slow, 2)) < 1
  query.balance_400mhz:
    what: At 400 MHz, four cores gain less than 5% over two
    kind: trend
    paper: 1
    band: [1, 1]
    value: gain(split(fast, 4)) / gain(split(fast, 2)) < 1.05
  query.sram_only_slower:
    what: Without caches, four cores at 400 MHz lose to the host alone
    kind: trend
    paper: 1
    band: [1, 1]
    value: gain(split(fast_sram, 4)) < 1
  query.rebalanced:
    what: The gain once the Filter is large enough to balance four cores at 400 MHz with the host
    kind: code
    paper: 1.76
    band: [1.55, 1.95]
    value: query(rebalanced, placement="host").time_ns / query(rebalanced, fast, cores=4).time_ns
    fitted: the terms of Filter's score, until NIC and host are equally busy
  md5.two_cores:
    what: MD5 on two NIC cores, relative to one
    kind: timing
    paper: 1.98
    band: [1.90, 2.02]
    value: scaling(md5, 2)
  md5.four_cores:
    what: MD5 on four NIC cores, relative to one
    kind: timing
    paper: 3.92
    band: [3.70, 4.02]
    value: scaling(md5, 4)
  blowfish.four_cores:
    what: Blowfish on four NIC cores with its output in order, relative to one
    kind: timing
    paper: 3.45
    band: [3.10, 3.95]
    value: scaling(blowfish, 4)
    miss: >
      The study loses 14% to keeping the output in order. Here all pieces cost the same, so the cores finish them in the
      order in which they took them, and a core waits for its turn for
      {share(blowfish(cores=4), "host0.nic.cpu*.", "polling_cycles"):.2%} of the time. Passing the turn on is one store to
      the scratchpad. The study does not say how it synchronizes.
  filter.throughput:
    what: MB/s of Filter on four cores with both caches
    kind: code
    paper: 106.1
    band: [90, 122]
    value: on_nic("filter", "both", 4)
    fitted: the terms of Filter's score
  filter.cache_gain:
    what: That, relative to SRAM alone
    kind: code
    paper: 5.39
    band: [3.5, 7.5]
    value: on_nic("filter", "both", 4) / on_nic("filter", "none", 4)
  filter.dcache_gain:
    what: That, relative to an instruction cache alone
    kind: code
    paper: 1.62
    band: [1.25, 2.1]
    value: on_nic("filter", "both", 4) / on_nic("filter", "instruction", 4)
  map.throughput:
    what: MB/s of Map on four cores with both caches
    kind: code
    paper: 84.9
    band: [68, 102]
    value: on_nic("map", "both", 4)
    fitted: the terms of Map's score
  map.cache_gain:
    what: That, relative to SRAM alone
    kind: code
    paper: 4.80
    band: [3.1, 6.7]
    value: on_nic("map", "both", 4) / on_nic("map", "none", 4)
  aggregate.gain:
    what: Aggregate on the host and four cached cores, relative to the host alone
    kind: code
    paper: 1.39
    band: [1.25, 1.53]
    value: added("aggregate", 4)
    fitted: the terms of its score, to the host's 14.0 MB/s
  aggregate.cache_gain:
    what: That, relative to the same cores without caches
    kind: code
    paper: 1.26
    band: [1.13, 1.39]
    value: cache_gain("aggregate")
  resample.gain_two:
    what: Resample on the host and two cached cores, relative to the host alone
    kind: code
    paper: 1.22
    band: [1.10, 1.34]
    value: added("resample", 2)
  resample.gain:
    what: Resample on the host and four cached cores, relative to the host alone
    kind: code
    paper: 1.34
    band: [1.21, 1.50]
    value: added("resample", 4)
    fitted: the terms of its score, to the host's 31.0 MB/s
  resample.cache_gain:
    what: That, relative to the same cores without caches
    kind: code
    paper: 1.23
    band: [1.11, 1.39]
    value: cache_gain("resample")
  join.gain:
    what: Join on the host and four cached cores, relative to the host alone
    kind: code
    paper: 1.40
    band: [1.26, 1.54]
    value: added("join", 4)
    fitted: the terms of its score, to the host's 50.3 MB/s
  join.cache_gain:
    what: That, relative to the same cores without caches
    kind: code
    paper: 1.29
    band: [1.16, 1.42]
    value: cache_gain("join")
  bsort.gain:
    what: BSort on the host and four cached cores, relative to the host alone
    kind: code
    paper: 1.21
    band: [1.09, 1.35]
    value: added("bsort", 4)
    fitted: the terms of its score, to the host's 93.0 MB/s
  bsort.gain_10g:
    what: The same with a link of 10 Gb/s
    kind: code
    paper: 1.44
    band: [1.30, 1.58]
    value: rate(bsort_10g(4)) / rate(bsort_10g(0))
    miss: >
      Four cores at a tenth of the host's clock can add 0.44 only if they need fewer cycles for a tuple than the host.
      Ours need more, since the engine's 64-bit integers take two registers on RV32 and the stream is uncached: each core
      does {bsort_10g(4).core0_tuples / bsort_10g(4).host_tuples:.1%} as many tuples as the host. BSort also puts out
      every tuple, and taking in those of the cores slows the host's own stream from {host_rate(bsort_10g(0)):.1f} to
      {host_rate(bsort_10g(4)):.1f} MB/s. The sum, {rate(bsort_10g(4)):.1f} MB/s, is just under what 1 Gb/s carries, so the
      faster link has nothing to give.
  shared_icache.banks:
    what: With four operators on a shared instruction cache, its stalls fall as banks are added
    kind: trend
    paper: 1
    band: [1, 1]
    value: shared_stalls(8) > shared_stalls(16) > shared_stalls(32)
  shared_icache.interference:
    what: Filter and Map stall more for instructions on the shared cache than on private ones
    kind: code
    paper: 1
    band: [1, 1]
    value: all(fetch_stall(shared(32), core) > fetch_stall(private, core) for core in ["0", "1"])
  two_level.throughput:
    what: MB/s of the plain filter on two switch cores and two NIC cores
    kind: code
    paper: 181.1
    band: [155, 210]
    value: filtered("both", 4)
  two_level.gain:
    what: That, relative to four NIC cores
    kind: timing
    paper: 1.5
    band: [1.4, 1.8]
    value: filtered("both", 4) / filtered("nic", 4)

notes:
  - >
    The fitted expressions give the host alone {on_host("aggregate"):.1f} MB/s for Aggregate, {on_host("resample"):.1f}
    for Resample, {on_host("join"):.1f} for Join and {on_host("bsort"):.1f} for BSort, against the study's 14.0, 31.0, 50.3
    and 93.0. The gains from the NIC's cores were not aimed at, though they are marked as fitted. query.speedup has no
    knob of its own: it chains the Filter and the Aggregate as they were fitted.
  - >
    The study finds two levels better than either alone. Ours are better than the NIC alone, but four switch cores reach
    {filtered("switch", 4):.0f} MB/s, against {filtered("both", 4):.0f} for two of each. The filter is so light that
    the link is the only limit, and every tuple that is left to the NIC must cross it.
  - >
    Both claims on the shared instruction cache hold, but not for the study's reason. Its operators had up to 32 KB of
    code, and evicted each other. Ours all spend their time in one interpreter loop, which fits any of the caches: Filter
    stalls for {fetch_stall(private, "0"):.2%} of its time on a private one. The shared cache's stalls are conflicts for
    the few banks that hold that loop, so more banks help little: {shared_stalls(8):.1%} of the time with 8,
    {shared_stalls(16):.1%} with 16 and {shared_stalls(32):.1%} with 32. That order rests on where the loop lies in memory.

figures:
  - label: Figure 4
    title: Speedup of the partitioned query
    caption: Filter runs on the NIC and Aggregate on the host. 1 is both on the host.
    panels:
      - title: Speedup
        x_label: NIC cores
        for: cores in core_counts
        series:
          200 MHz, SRAM only: gain(split(slow_sram, cores))
          200 MHz, caches: gain(split(slow, cores))
          400 MHz, SRAM only: gain(split(fast_sram, cores))
          400 MHz, caches: gain(split(fast, cores))
  - label: Figure 5
    title: Host utilization of the partitioned query
    panels:
      - title: Host utilization
        format: percent
        x_label: NIC cores
        for: cores in core_counts
        series:
          200 MHz, SRAM only: split(slow_sram, cores).host_utilization
          200 MHz, caches: split(slow, cores).host_utilization
          400 MHz, SRAM only: split(fast_sram, cores).host_utilization
          400 MHz, caches: split(fast, cores).host_utilization
  - label: Figure 6
    title: MD5 and Blowfish
    caption: The cores share one stream.
    panels:
      - title: Speedup over one core
        x_label: NIC cores
        for: cores in core_counts
        series:
          MD5: scaling(md5, cores)
          Blowfish: scaling(blowfish, cores)

  - label: Figure 7
    title: Filter
    caption: Each core has a stream of its own, and the host has none.
    given: {name: "'filter'"}
    panels: &nic_alone
      - title: Throughput in MB/s
        x_label: NIC cores
        for: cores in core_counts
        series:
          SRAM only: on_nic(name, "none", cores)
          instruction cache: on_nic(name, "instruction", cores)
          both caches: on_nic(name, "both", cores)
  - {label: Figure 8, title: Map, given: {name: "'map'"}, panels: *nic_alone}
  - label: Figure 9
    title: Aggregate
    caption: The host and each core have a stream of their own.
    given: {name: "'aggregate'"}
    panels: &with_host
      - title: Throughput in MB/s
        x_label: NIC cores beside the host
        for: cores in core_counts
        series:
          host alone: on_host(name)
          SRAM only: on_both(name, "none", cores)
          instruction cache: on_both(name, "instruction", cores)
          both caches: on_both(name, "both", cores)
  - {label: Figure 10, title: Resample, given: {name: "'resample'"}, panels: *with_host}
  - {label: Figure 11, title: Join, given: {name: "'join'"}, panels: *with_host}
  - {label: Figure 12, title: BSort, given: {name: "'bsort'"}, panels: *with_host}

  - label: Figure 13
    title: Private and shared instruction caches
    caption: Four cores run four operators at once, with 32 KiB of instruction cache in all.
    panels:
      - title: Time stalled for instructions
        format: percent
        for: label, core in [("Filter", "0"), ("Map", "1"), ("BSort", "2"), ("Resample", "3")]
        series:
          private: fetch_stall(private, core)
          8 banks: fetch_stall(shared(8), core)
          16 banks: fetch_stall(shared(16), core)
          32 banks: fetch_stall(shared(32), core)
  - label: Figure 14
    title: Two-level active I/O
    caption: The filter drops four fifths of the stream. With both, half of the cores are at each level.
    panels:
      - title: Throughput in MB/s
        x_label: Cores in all
        for: cores in [2, 4]
        series:
          NIC: filtered("nic", cores)
          switch: filtered("switch", cores)
          both: filtered("both", cores)
