# What `weir reproduce active-switch` measures. docs/experiments.md gives the format.
paper: active-switch
title: Active I/O switches
source: "Hao and Heinrich, Active I/O Switches in System Area Networks, HPCA 2003"
caveat: >
  Nothing is fitted. The paper gives no cost for a host's send, so it is that of InfiniBand in 2003, and the reductions
  then miss by far. docs/validation.md lists every assumed parameter.
models: [host cpu.pipeline.like=mips, active_switch cpu.pipeline.like=mips, storage, serial, foreign_relation, folder]

cases:
  normal: {mode: normal, prefetch: false}
  normal_pref: {mode: normal, prefetch: true}
  active: {mode: active, prefetch: false}
  active_pref: {mode: active, prefetch: true}

# The systems' defaults are the paper's sizes.
experiments:
  mpeg: {system: active_switch/mpeg}
  join: {system: active_switch/join, quick: {r_size: 1 MiB, s_size: 8 MiB, bit_vector: 8 KiB}}
  select: {system: active_switch/select, quick: {size: 8 MiB}}
  grep: {system: active_switch/grep}
  tar: {system: active_switch/tar}
  sort: {system: active_switch/sort, quick: {size: 2 MB}}
  md5: {system: active_switch/md5}
  reduce: {system: active_switch/reduce}
  bystander: {system: active_switch/bystander}

define:
  host_counts: "[2, 4, 8, 16, 32, 64, 128]"
  four_cases: >
    [("normal", normal), ("normal\n+pref", normal_pref), ("active", active), ("active\n+pref", active_pref)]
  host: "'host*.cpu*.'"
  switch: "'switch*.cpu*.'"
  processors: >
    [("normal\nhost", normal, host), ("normal+pref\nhost", normal_pref, host),
     ("active\nhost", active, host), ("active\nswitch", active, switch),
     ("active+pref\nhost", active_pref, host), ("active+pref\nswitch", active_pref, switch)]
  md5_cases: >
    [("normal", "normal", 1), ("active\n1 CPU", "active", 1), ("active\n2 CPUs", "active", 2),
     ("active\n4 CPUs", "active", 4)]

  ms(run): run.time_ns / 1e6
  us(run): run.time_ns / 1e3
  speedup(before, after): before.time_ns / after.time_ns
  traffic(app): app(active).host_io_bytes / app(normal).host_io_bytes
  share(run, cpus, use): run[cpus + use + "_cycles"] / run[cpus + "cycles"]
  spent_ms(run, cpus, use): share(run, cpus, use) * ms(run)
  stall_ms(run): spent_ms(run, host, "cache_stall")
  os_ms(run): run["host0.os.charged_ps"] / 1e9
  work_ms(run): run.host_utilization * ms(run)
  idle_ms(run): ms(run) - work_ms(run)
  disk_ms(run): run["storage0.disk0.busy_ps"] / 1e9
  relative(app, case, cpus, use): spent_ms(app(case), cpus, use) / ms(app(normal))
  spread(runs): max(run.time_ns for run in runs) / min(run.time_ns for run in runs)
  reduce_gain(kind, hosts): speedup(reduce(normal, kind=kind, hosts=hosts), reduce(active, kind=kind, hosts=hosts))
  stalled: bystander(active, stall=True, message=64)

quick:
  host_counts: "[2, 16, 128]"

claims:
  grep.speedup:
    what: How much faster Grep runs on the switch, without prefetch
    kind: timing
    paper: 1.14
    band: [1.06, 1.24]
    value: speedup(grep(normal), grep(active))
    miss: >
      Without prefetch the host's work and the disks take turns, so the gain is the work that leaves the host:
      {work_ms(grep(normal)):.2f} ms, of which {os_ms(grep(normal)):.2f} ms is the operating system's charge, beside
      {idle_ms(grep(normal)):.1f} ms of waiting. The paper's figure needs less work, or a longer wait for each request.
  grep.order:
    what: From fastest to slowest, the cases are active+pref, normal+pref, active and normal
    kind: trend
    paper: 1
    band: [1, 1]
    value: ms(grep(active_pref)) < ms(grep(normal_pref)) < ms(grep(active)) < ms(grep(normal))
  grep.host_utilization:
    what: Share of the time that the host works in active+pref, which the paper calls nearly none
    kind: timing
    paper: 0
    band: [0, 0.05]
    value: grep(active_pref).host_utilization

  select.traffic:
    what: Share of the host's traffic that remains when the switch selects
    kind: structural
    paper: 0.25
    band: [0.245, 0.26]
    value: traffic(select)
  select.pref_speedup:
    what: How much faster Select runs on the switch, with prefetch
    kind: timing
    paper: 1.00
    band: [0.97, 1.03]
    value: speedup(select(normal_pref), select(active_pref))
  select.utilization_ratio:
    what: How many times busier the host is in the normal cases than in the active ones, on average
    kind: code
    paper: 21
    band: [8, 50]
    value: >
      mean(select(normal).host_utilization, select(normal_pref).host_utilization)
      / mean(select(active).host_utilization, select(active_pref).host_utilization)
    miss: >
      Our active host does almost nothing: it counts records from the length of each reply and never reads them, so it
      works for {work_ms(select(active)):.1f} ms of {ms(select(active)):,.0f} ms. The normal host works for
      {work_ms(select(normal)):.0f} ms: {os_ms(select(normal)):.0f} ms of operating-system charge, and
      {stall_ms(select(normal)):.0f} ms of stalls, one for each record. With so small a divisor, the ratio rests on the
      cost of a request to a handler, which the paper does not give. Ours is
      {1e3 * work_ms(select(active)) / select(active)["storage0.adapter.reads"]:.1f} µs, and the paper's ratio needs
      {1e3 * work_ms(select(normal)) / 21 / select(active)["storage0.adapter.reads"]:.1f} µs.

  join.traffic:
    what: Share of relation S that gets past the switch's bit vector
    kind: structural
    paper: 0.24
    band: [0.23, 0.25]
    value: mean(join(case).s_bytes_to_host / join(case).s_bytes for case in [active, active_pref])
  join.speedup:
    what: How much faster HashJoin runs with the filter on the switch, without prefetch
    kind: timing
    paper: 1.10
    band: [1.04, 1.20]
    value: speedup(join(normal), join(active))
    miss: >
      Without prefetch the host's work and the disks take turns, so the gain is the work that the filter saves the host:
      {work_ms(join(normal)):.0f} ms become {work_ms(join(active)):.0f} ms, beside {idle_ms(join(active)):,.0f} ms of
      waiting. Of that saving, {os_ms(join(normal)) - os_ms(join(active)):.0f} ms is the operating system's charge, which
      we assume that a request to a handler does not pay.
  join.pref_speedup:
    what: How much faster HashJoin runs with the filter on the switch, with prefetch
    kind: timing
    paper: 1.00
    band: [0.97, 1.03]
    value: speedup(join(normal_pref), join(active_pref))
  join.stall_normal:
    what: Share of the time that the host waits for memory in normal+pref
    kind: code
    paper: 0.276
    band: [0.10, 0.45]
    value: share(join(normal_pref), host, "cache_stall")
  join.stall_ratio:
    what: The host's memory stalls in active+pref, relative to those in normal+pref, each as a share of its run
    kind: code
    paper: 0.583
    band: [0.35, 0.85]
    value: share(join(active_pref), host, "cache_stall") / share(join(normal_pref), host, "cache_stall")

  mpeg.traffic:
    what: Share of the host's traffic that remains when the switch drops the P frames, 63.5% of the stream
    kind: structural
    paper: 0.365
    band: [0.35, 0.38]
    value: traffic(mpeg)
  mpeg.pref_gain:
    what: How much faster prefetch makes the normal MPEG filter
    kind: code
    paper: 1.13
    band: [1.04, 1.40]
    value: speedup(mpeg(normal), mpeg(normal_pref))
    miss: >
      Without prefetch the host works for {work_ms(mpeg(normal)):.1f} ms and waits for {idle_ms(mpeg(normal)):.1f} ms,
      of which the disks take {disk_ms(mpeg(normal)):.1f} ms. Prefetch overlaps the two, and gains most when they are
      alike. The paper's figure implies about {idle_ms(mpeg(normal)) / 0.13:.0f} ms of work. Its filter decodes and
      re-encodes each I frame, whereas ours parses the coefficients and keeps the luma as it is coded, in
      {mpeg(normal)["host0.cpu0.instructions"] / 1e6:.0f} million instructions.
  mpeg.speedup:
    what: How much faster the filter runs when the switch drops frames, without prefetch
    kind: code
    paper: 1.23
    band: [1.08, 1.50]
    value: speedup(mpeg(normal), mpeg(active))
    miss: >
      Skipping a P frame is only a search for the next start code, so the switch takes little from the host: its work
      falls from {work_ms(mpeg(normal)):.1f} ms to {work_ms(mpeg(active)):.1f} ms.
  mpeg.pref_speedup:
    what: How much faster the filter runs when the switch drops frames, with prefetch
    kind: code
    paper: 1.36
    band: [1.08, 1.65]
    value: speedup(mpeg(normal_pref), mpeg(active_pref))
    miss: >
      Skipping a P frame is only a search for the next start code, so the switch takes little from the host: its work
      falls from {work_ms(mpeg(normal_pref)):.1f} ms to {work_ms(mpeg(active_pref)):.1f} ms.

  tar.host_traffic:
    what: Bytes that the host moves for each file when the switch writes the archive
    kind: structural
    paper: 512
    band: [512, 640]
    value: mean(tar(case).host_io_bytes / tar(case).files for case in [active, active_pref])
  tar.order:
    what: The normal case is the slowest, and the other three differ by at most 10%
    kind: trend
    paper: 1
    band: [1, 1]
    value: >
      all(ms(tar(normal)) > ms(tar(case)) for case in [normal_pref, active, active_pref])
      and spread([tar(normal_pref), tar(active), tar(active_pref)]) <= 1.1

  sort.traffic:
    what: Share of the traffic of 4 hosts that remains when the switch distributes the records
    kind: structural
    paper: 0.40
    band: [0.39, 0.41]
    value: traffic(sort)

  md5.one_cpu_slower:
    what: MD5 is slower on one switch CPU than on the host
    kind: trend
    paper: 1
    band: [1, 1]
    value: >
      ms(md5(active, cpus=1)) > ms(md5(normal, cpus=1))
      and ms(md5(active_pref, cpus=1)) > ms(md5(normal_pref, cpus=1))
  md5.speedup:
    what: How much faster MD5 runs on 4 switch CPUs than on the host, without prefetch
    kind: timing
    paper: 1.50
    band: [1.35, 1.65]
    value: speedup(md5(normal, cpus=1), md5(active, cpus=4))
    miss: >
      The host alone hashes for {work_ms(md5(normal, cpus=1)):.2f} ms and waits for {idle_ms(md5(normal, cpus=1)):.2f} ms,
      in turns. Four switch CPUs hash while the data arrives, and need {ms(md5(active, cpus=4)):.2f} ms in all, of which
      the disks take {disk_ms(md5(active, cpus=4)):.2f} ms. The paper's figure needs a longer wait for each request, or
      a faster hash on the host.
  md5.pref_speedup:
    what: How much faster MD5 runs on 4 switch CPUs than on the host, with prefetch
    kind: timing
    paper: 1.18
    band: [1.08, 1.28]
    value: speedup(md5(normal_pref, cpus=1), md5(active_pref, cpus=4))

  reduce.to_one:
    what: The largest gain of reduce-to-one in the switches over a spanning tree of 2 to 128 hosts
    kind: code
    paper: 5.61
    band: [4.5, 6.8]
    value: max(reduce_gain("one", hosts) for hosts in host_counts)
    miss: >
      A message takes {us(reduce(normal, kind="one", hosts=2)):.1f} µs here, with its sum. In the paper a switch adds
      eight vectors in about the time of one message, since its handler keeps a buffer for each input and sums across
      them. Ours runs once for each vector and adds it to a sum in memory, so eight hosts through one switch take
      {us(reduce(active, kind="one", hosts=8)):.1f} µs, against {us(reduce(normal, kind="one", hosts=8)):.1f} µs for
      their spanning tree.
  reduce.distributed:
    what: The largest gain of distributed reduce in the switches over a spanning tree of 2 to 128 hosts
    kind: code
    paper: 5.92
    band: [4.7, 7.1]
    value: max(reduce_gain("distributed", hosts) for hosts in host_counts)
    miss: >
      The cause is that of reduce.to_one. On 128 hosts the switches take
      {us(reduce(active, kind="distributed", hosts=128)):.0f} µs, and the spanning tree
      {us(reduce(normal, kind="distributed", hosts=128)):.0f} µs.

  bystander:
    what: Latency of plain messages whose link also feeds a stuck handler's full stream, relative to an idle switch
    kind: timing
    paper: 1.00
    band: [0.99, 1.05]
    value: stalled.latency_ns / bystander(active, stall=False, message=64).latency_ns
    requires:
      # While the messages were timed, the stream filled its window and moved no further, though more was to come,
      - stalled["switch0.active_side.stream_bytes"] == stalled.window_bytes > 0
      - stalled.whole_run["switch0.active_side.stream_bytes"] > stalled.window_bytes
      # and the handler kept the switch's CPU.
      - share(stalled, switch, "idle") < 0.02

notes:
  - >
    Sends by handlers have no fixed cost, beyond their instructions. Nor have receives, so on this model a flatter tree
    of hosts would beat the paper's spanning tree.
  - >
    The paper's MPEG filter keeps the switch's CPU nearly full. Ours is busy for
    {share(mpeg(active_pref), switch, "busy"):.0%} of active+pref, because dropping a frame is only a search for the next
    start code.

figures:
  - label: Figure 3
    title: MPEG filter
    caption: The switch keeps the I frames, and the host turns them grey.
    given: {app: mpeg}
    panels: &overview
      - title: Time, relative to normal
        for: label, case in four_cases
        series: {time: ms(app(case)) / ms(app(normal))}
      - title: Host utilization
        format: percent
        for: label, case in four_cases
        series: {utilization: app(case).host_utilization}
      - title: Host traffic, relative to normal
        for: label, case in four_cases
        series: {traffic: app(case).host_io_bytes / app(normal).host_io_bytes}
  - label: Figure 4
    title: "MPEG filter: where the time goes"
    given: {app: mpeg}
    panels: &breakdown
      - title: Time, relative to normal
        kind: stacked
        format: percent
        for: label, case, cpus in processors
        series:
          busy: relative(app, case, cpus, "busy")
          cache stall: relative(app, case, cpus, "cache_stall")
          waiting for a buffer: relative(app, case, cpus, "buffer_stall")
          polling: relative(app, case, cpus, "polling")
          idle: relative(app, case, cpus, "idle")

  - label: Figure 5
    title: HashJoin
    caption: The switch builds a bit vector from relation R, and drops the records of S that cannot match.
    given: {app: join}
    panels: *overview
  - {label: Figure 6, title: "HashJoin: where the time goes", given: {app: join}, panels: *breakdown}

  - label: Figure 7
    title: Select
    caption: The switch passes on the quarter of the records whose key is in range.
    given: {app: select}
    panels: *overview
  - {label: Figure 8, title: "Select: where the time goes", given: {app: select}, panels: *breakdown}

  - label: Figure 9
    title: Grep
    caption: The switch searches the file as it comes off the disks, and passes on the 16 lines that match.
    given: {app: grep}
    panels: *overview
  - {label: Figure 10, title: "Grep: where the time goes", given: {app: grep}, panels: *breakdown}

  - label: Figure 11
    title: Tar
    caption: The host makes the headers, and the switch moves the files to an archive on another node.
    given: {app: tar}
    panels: *overview
  - {label: Figure 12, title: "Tar: where the time goes", given: {app: tar}, panels: *breakdown}

  - label: Figure 13
    title: Parallel sort
    caption: The distribution phase on 4 hosts. The switch sends each record straight to the host that sorts it.
    given: {app: sort}
    panels: *overview
  - {label: Figure 14, title: "Parallel sort: where the time goes", given: {app: sort}, panels: *breakdown}

  - label: Figure 15
    title: Reduce-to-one
    caption: The sum of 512-byte vectors, with 8 hosts on each leaf switch.
    given: {kind: "'one'"}
    panels: &scaling
      - title: Time, µs
        kind: lines
        x_label: hosts
        x_scale: log
        for: hosts in host_counts
        series:
          spanning tree of hosts: us(reduce(normal, kind=kind, hosts=hosts))
          active switches: us(reduce(active, kind=kind, hosts=hosts))
      - title: Speedup
        x_label: hosts
        for: hosts in host_counts
        series:
          speedup: reduce_gain(kind, hosts)
  - label: Figure 16
    title: Distributed reduce
    caption: The same sum, of which each host gets one part.
    given: {kind: "'distributed'"}
    panels: *scaling

  - label: Figure 17
    title: MD5 on several switch CPUs
    caption: Each switch CPU hashes a chain of its own. The host alone computes a plain MD5.
    panels:
      - title: Time, relative to normal without prefetch
        for: label, mode, cpus in md5_cases
        series:
          no prefetch: ms(md5(mode=mode, prefetch=False, cpus=cpus)) / ms(md5(normal, cpus=1))
          prefetch: ms(md5(mode=mode, prefetch=True, cpus=cpus)) / ms(md5(normal, cpus=1))
      - title: Host utilization
        format: percent
        for: label, mode, cpus in md5_cases
        series:
          no prefetch: md5(mode=mode, prefetch=False, cpus=cpus).host_utilization
          prefetch: md5(mode=mode, prefetch=True, cpus=cpus).host_utilization

  - label: Extra
    title: Plain messages beside a stuck handler
    caption: The paper states this goal and has no figure for it.
    panels:
      - title: One-way latency, µs
        x_label: message size, bytes
        for: size in [64, 512, 4096]
        series:
          idle switch: bystander(active, stall=False, message=size).latency_ns / 1e3
          stuck handler: bystander(active, stall=True, message=size).latency_ns / 1e3
