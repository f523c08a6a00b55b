paper: device-cluster
title: Clusters of intelligent devices
source: >-
  Carrera, Rangarajan, Bianchini and Iftode, Impact of Next-Generation I/O Architectures on the Design and Performance
  of Network Servers, 2002
caveat: >-
  The paper's MB is 2^20 bytes, and is written MiB here. Figures 2 to 7 come from the analytical model, with the
  parameters of the paper's tables; their axes are our choice. Figures 8 and 9 are simulated. The paper's servers were
  never published, and ours do far less work for each byte. docs/validation-cluster.md lists what is assumed.

models: [smp_host, network_interface, disk_controller, pci, rapidio, infiniband, clients]

experiments:
  web:
    system: device_cluster/web
    quick: {clients0.connections: 48, clients0.hot_set: 512 KiB, clients0.warmup: 2 MiB, clients0.measure: 4 MiB, site.files: 1024}
  # With no queues at the disks, the rate is steady much sooner.
  hits:
    system: device_cluster/web
    set: {miss_rate: 0, clients0.warmup: 8 MiB, clients0.measure: 24 MiB}
    quick: {clients0.connections: 48, clients0.hot_set: 512 KiB, clients0.warmup: 1 MiB, clients0.measure: 2 MiB, site.files: 1024}
  vod:
    system: device_cluster/vod
    quick: {disks: 4, site.files: 8, clients0.connections: 8, clients0.warmup: 2 MiB, clients0.measure: 4 MiB}

define:
  MiB: 1024 * 1024
  given(name): estimate()["parameters." + name]
  link(n, rate): estimate(interfaces=n, interface_rate=unit(rate, "MiB/s"))
  # The conventional host does the same TCP work.
  tcp(n, work): estimate(interfaces=n, interface_work=work, host_work=given("host_work") - given("interface_work") + work)
  # TCP stays on the host, and only the file system moves.
  files(miss, work): >-
    estimate(miss_rate=miss, host_miss_work=work, disk_work=work, interface_work=0, active_host_work=given("host_work"))
  # Each host brings four interfaces and four disks.
  scaled(h, rate): estimate(hosts=h, interfaces=4 * h, disks=4 * h, fabric_rate=unit(rate, "GiB/s"))
  # Work for the application, on top of the web server's own.
  dynamic(h, work): >-
    estimate(hosts=h, host_work=given("host_work") + work, active_host_work=given("active_host_work") + work)
  active_loses(rate): link(1, rate).active < link(1, rate).conventional
  interface_lags(work): tcp(1, work).active < tcp(1, work).conventional
  conventional_saturates(h): scaled(h, 1)["conventional.bottleneck"] == "fabric"
  active_saturates(h): scaled(h, 1)["active.bottleneck"] == "fabric"
  host_counts: "[1, 2, 3, 4, 5, 6, 7, 8]"

  tolerance: 0.01
  fabrics: '["pci", "rapidio", "infiniband"]'
  clocks: '["100 MHz", "300 MHz", "1.5 GHz"]'
  plain(server, fabric): server(mode="conventional", fabric=fabric)
  active(server, fabric, clock): server(mode="active", fabric=fabric, device_clock=clock)
  direct(server, fabric): server(mode="direct", fabric=fabric, device_clock="300 MHz")
  rate(run): run.throughput_bytes_per_s / MiB
  gain(server, fabric, clock): rate(active(server, fabric, clock)) / rate(plain(server, fabric))
  switch_gain(server): rate(plain(server, "infiniband")) / rate(plain(server, "pci"))
  misses_a_tenth(run): abs(run.miss_rate - 0.1) < tolerance

  # The share of the measured time for which each of `count` parts is busy.
  use(run, parts, count): run[parts + ".busy_ps"] / count / 1000 / run.time_ns
  bus_use(run): use(run, "host0.memory.timing", 1)
  pci_use(run): use(run, "fabric0.crossbar", 1)
  disk_use(run): use(run, "storage*.engine", 16)
  bus_traffic(run): (run["host0.memory.timing.read_bytes"] + run["host0.memory.timing.written_bytes"]) / run.served_bytes
  per_byte(run, cores, counter): run[cores + ".cpu*." + counter] / run.served_bytes
  work(run, cores): per_byte(run, cores, "busy_cycles") + per_byte(run, cores, "cache_stall_cycles")
  host_idle(run): run["host0.cpu*.idle_cycles"] / run["host0.cpu*.cycles"]

  error(run): abs(estimate(run).estimated / estimate(run).simulated - 1)
  active_error(server, fabric): max(error(active(server, fabric, clock)) for clock in clocks)
  largest_error(server): >-
    max(max(error(plain(server, fabric)), active_error(server, fabric)) for fabric in ["pci", "infiniband"])
  raw_pci_error(run): abs(estimate(run, fabric_rate="512 MiB/s").estimated / estimate(run).simulated - 1)

quick:
  tolerance: 0.05

claims:
  model.conventional:
    what: MiB/s at which the host limits the conventional server
    kind: structural
    paper: 168
    band: [164.5, 169]
    value: estimate().conventional / MiB
    requires: ['estimate()["conventional.bottleneck"] == "hosts"']
  model.active:
    what: MiB/s at which the disks limit the active server with 4 interfaces
    kind: structural
    paper: 268
    band: [267, 269]
    value: estimate().active / MiB
    requires: ['estimate()["active.bottleneck"] == "disks"']
  model.gain:
    what: Active over conventional throughput, where the disks are no limit
    kind: structural
    paper: 1.8
    band: [1.77, 1.84]
    value: estimate(disks=16).active / estimate(disks=16).conventional
    requires: ['estimate(disks=16)["active.bottleneck"] == "interface_cpus"']
  model.link_crossover:
    what: MiB/s of a link above which the active server with one interface loses
    kind: structural
    paper: 75
    band: [74, 80]
    value: crossover(active_loses, 10, 250)
  model.tcp_crossover:
    what: TCP cycles a byte up to which one 300 MHz interface keeps up
    kind: structural
    paper: 2.5
    band: [2.4, 2.6]
    value: crossover(interface_lags, 0, 8)
  model.hosts_conventional:
    what: Conventional hosts that saturate an interconnect of 1 GiB/s
    kind: structural
    paper: 6
    band: [6, 6]
    value: first(conventional_saturates, host_counts)
  model.hosts_active:
    what: Active hosts that saturate an interconnect of 1 GiB/s
    kind: structural
    paper: 4
    band: [4, 4]
    value: first(active_saturates, host_counts)
  model.direct_gain:
    what: Direct transfers over the active server, where the interconnect is the limit
    kind: structural
    paper: 1.10
    band: [1.09, 1.11]
    value: scaled(16, 1).direct / scaled(16, 1).active
    requires: ['scaled(16, 1)["direct.bottleneck"] == "fabric"']
  model.error_no_miss:
    what: The model's largest error without misses, over conventional and active servers on PCI and InfiniBand
    kind: timing
    paper: 0.09
    band: [0, 0.09]
    value: largest_error(hits)
    miss: >
      That is the conventional server on InfiniBand, whose limit is the host's memory bus
      ({bus_use(plain(hits, "infiniband")):.0%} busy). The model has no such stage. It sees the bus only as the harts'
      stalls, and the harts also sleep for {host_idle(plain(hits, "infiniband")):.0%} of the time, while the interfaces'
      reads wait for the same bus. On PCI its error is {error(plain(hits, "pci")):.1%}, and for the active servers at
      most {max(active_error(hits, "pci"), active_error(hits, "infiniband")):.1%}.
  model.error_miss:
    what: The same with 10% misses
    kind: timing
    paper: 0.22
    band: [0, 0.22]
    value: largest_error(web)
  web.switch_gain:
    what: The conventional web server on InfiniBand, relative to PCI
    kind: code
    paper: 1.15
    band: [1.05, 1.45]
    value: switch_gain(web)
    requires: ['misses_a_tenth(plain(web, "pci"))', 'misses_a_tenth(plain(web, "infiniband"))']
    miss: >
      PCI is {pci_use(plain(web, "pci")):.0%} busy at {rate(plain(web, "pci")):.0f} MiB/s, since it also carries a
      command and two reads for each frame, and every acknowledgment. On a switch our host goes on to
      {rate(plain(web, "infiniband")):.0f} MiB/s, where its memory bus is full. It copies and sums in one pass, and
      reuses buffers while they are in its cache, so each byte served crosses that bus
      {bus_traffic(plain(web, "infiniband")):.1f} times. The paper's host cannot have passed 535 MiB/s, which is 1.15
      times the most that PCI could serve. Ours is proportional to the width of that bus, which the paper does not give.
  web.active_300mhz:
    what: The active web server with 300 MHz devices, relative to the conventional one, on InfiniBand
    kind: code
    paper: 1.85
    band: [1.5, 2.2]
    value: gain(web, "infiniband", "300 MHz")
    requires: ['misses_a_tenth(active(web, "infiniband", "300 MHz"))']
    miss: >
      The active server is limited by its disks, which are {disk_use(active(web, "infiniband", "300 MHz")):.0%} busy at
      {rate(active(web, "infiniband", "300 MHz")):.0f} MiB/s. The paper's 6.7 MiB/s a disk allows no more than 1,072, so
      the difference lies in our faster conventional server, and so again in the memory bus.
  web.active_1500mhz:
    what: The same with 1.5 GHz devices
    kind: code
    paper: 2.12
    band: [1.7, 2.6]
    value: gain(web, "infiniband", "1.5 GHz")
    requires: ['misses_a_tenth(active(web, "infiniband", "1.5 GHz"))']
    miss: >
      The disks are already the limit at 300 MHz, and are {disk_use(active(web, "infiniband", "1.5 GHz")):.0%} busy here,
      so faster devices have nothing to give. Our TCP takes {work(active(web, "infiniband", "300 MHz"), "nic*"):.1f}
      cycles a byte on a 300 MHz interface, against the paper's 3.8. The paper's gain over our conventional server would
      be {2.12 * rate(plain(web, "infiniband")):,.0f} MiB/s, which is beyond its own disks.
  web.fabrics_alike:
    what: The active web server with 300 MHz devices on RapidIO, relative to InfiniBand
    kind: timing
    paper: 1.00
    band: [0.95, 1.05]
    value: rate(active(web, "rapidio", "300 MHz")) / rate(active(web, "infiniband", "300 MHz"))
  vod.active_gain:
    what: The active video server with 300 MHz devices, relative to the conventional one, on PCI
    kind: code
    paper: 1.47
    band: [1.15, 1.85]
    value: gain(vod, "pci", "300 MHz")
    miss: >
      The paper's conventional server loses locality, because the bus interleaves the disk requests of its processors.
      Ours runs the same file system as the controllers do, and each of its reads is one command, which nothing can
      split. Both servers fill PCI ({pci_use(plain(vod, "pci")):.0%} and {pci_use(active(vod, "pci", "300 MHz")):.0%}
      busy), and the active one gains only by keeping frames and acknowledgments off it.
  vod.switch_gain:
    what: The conventional video server on InfiniBand, relative to PCI
    kind: code
    paper: 1.31
    band: [1.08, 1.65]
    value: switch_gain(vod)
    fitted: the size of the file system's reads

notes:
  - >
    The model's errors use the effective rate of each run's fabric. The paper gives no such rate for PCI, and does not
    say that it measured one. At PCI's raw rate, the error for the conventional server would be
    {raw_pci_error(plain(hits, "pci")):.0%} without misses and {raw_pci_error(plain(web, "pci")):.0%} with them, so
    model.error_miss holds only on our reading.
  - >
    vod.switch_gain holds, but not for the paper's reason, which is the order of disk requests. Here every byte crosses
    PCI twice, and that stops the server at {rate(plain(vod, "pci")):.0f} MiB/s with its disks
    {disk_use(plain(vod, "pci")):.0%} busy. On a switch the disks are the limit, at
    {rate(plain(vod, "infiniband")):.0f} MiB/s. With reads of 64 KiB they are the limit on both, and the gain is
    {rate(vod(mode="conventional", fabric="infiniband", prefetch="64 KiB")) / rate(vod(mode="conventional", fabric="pci", prefetch="64 KiB")):.2f}.
  - >
    web.fabrics_alike compares servers that their disks limit. For the conventional server, RapidIO gives
    {rate(plain(web, "rapidio")) / rate(plain(web, "infiniband")):.2f} of InfiniBand's throughput.
  - >
    The paper only modelled direct transfers. Simulated on PCI, they give the web server
    {rate(direct(web, "pci")) / rate(active(web, "pci", "300 MHz")):.2f} times the active one's throughput, where the
    model says 1.10, and the video server {rate(direct(vod, "pci")) / rate(active(vod, "pci", "300 MHz")):.2f} times.
    On a switch the disks limit both.

figures:
  - label: Figure 2
    title: Misses and disk controllers
    caption: The active server is ahead until the disks limit both.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: miss rate, %
        for: percent in [0, 2, 5, 10, 15, 20, 30, 40, 50]
        series:
          1 disk: estimate(disks=1, miss_rate=percent / 100).conventional / MiB
          4 disks: estimate(disks=4, miss_rate=percent / 100).conventional / MiB
          16 disks: estimate(disks=16, miss_rate=percent / 100).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: miss rate, %
        for: percent in [0, 2, 5, 10, 15, 20, 30, 40, 50]
        series:
          1 disk: estimate(disks=1, miss_rate=percent / 100).active / MiB
          4 disks: estimate(disks=4, miss_rate=percent / 100).active / MiB
          16 disks: estimate(disks=16, miss_rate=percent / 100).active / MiB
  - label: Figure 3
    title: The file system's work
    caption: TCP stays on the host in both. Only the conventional server pays for a heavier file system.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: file system cycles a byte
        for: work in [0, 5, 10, 20, 30, 40]
        series:
          5% misses: files(0.05, work).conventional / MiB
          10% misses: files(0.1, work).conventional / MiB
          15% misses: files(0.15, work).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: file system cycles a byte
        for: work in [0, 5, 10, 20, 30, 40]
        series:
          5% misses: files(0.05, work).active / MiB
          10% misses: files(0.1, work).active / MiB
          15% misses: files(0.15, work).active / MiB
  - label: Figure 4
    title: The speed of the links
    caption: With one or two interfaces, their processors hold the active server below the conventional one.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: link rate, MiB/s
        for: rate in [10, 25, 50, 75, 100, 125, 175, 250]
        series:
          1 interface: link(1, rate).conventional / MiB
          2 interfaces: link(2, rate).conventional / MiB
          4 interfaces: link(4, rate).conventional / MiB
          8 interfaces: link(8, rate).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: link rate, MiB/s
        for: rate in [10, 25, 50, 75, 100, 125, 175, 250]
        series:
          1 interface: link(1, rate).active / MiB
          2 interfaces: link(2, rate).active / MiB
          4 interfaces: link(4, rate).active / MiB
          8 interfaces: link(8, rate).active / MiB
  - label: Figure 5
    title: TCP's work
    caption: An interface's processor limits the active server once it cannot keep up with its link.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: TCP cycles a byte
        for: work in [1, 2, 2.5, 3, 4, 6, 8, 10]
        series:
          1 interface: tcp(1, work).conventional / MiB
          2 interfaces: tcp(2, work).conventional / MiB
          4 interfaces: tcp(4, work).conventional / MiB
          8 interfaces: tcp(8, work).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: TCP cycles a byte
        for: work in [1, 2, 2.5, 3, 4, 6, 8, 10]
        series:
          1 interface: tcp(1, work).active / MiB
          2 interfaces: tcp(2, work).active / MiB
          4 interfaces: tcp(4, work).active / MiB
          8 interfaces: tcp(8, work).active / MiB
  - label: Figure 6
    title: Hosts and the interconnect
    caption: Each host brings four interfaces and four disks. Direct transfers carry a missed byte once, not twice.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: hosts
        for: h in [1, 2, 4, 6, 8, 12, 16, 24, 32]
        series:
          1 GiB/s: scaled(h, 1).conventional / MiB
          2 GiB/s: scaled(h, 2).conventional / MiB
          4 GiB/s: scaled(h, 4).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: hosts
        for: h in [1, 2, 4, 6, 8, 12, 16, 24, 32]
        series:
          1 GiB/s: scaled(h, 1).active / MiB
          2 GiB/s: scaled(h, 2).active / MiB
          4 GiB/s: scaled(h, 4).active / MiB
      - title: Direct, MiB/s
        kind: lines
        x_label: hosts
        for: h in [1, 2, 4, 6, 8, 12, 16, 24, 32]
        series:
          1 GiB/s: scaled(h, 1).direct / MiB
          2 GiB/s: scaled(h, 2).direct / MiB
          4 GiB/s: scaled(h, 4).direct / MiB
  - label: Figure 7
    title: The application's work
    caption: The disks are the limit while the work is light, and the hosts when it is heavy.
    y_axis: shared
    panels:
      - title: Conventional, MiB/s
        kind: lines
        x_label: further cycles a byte
        for: work in [0, 2, 5, 10, 20, 30, 40, 60]
        series:
          1 host: dynamic(1, work).conventional / MiB
          2 hosts: dynamic(2, work).conventional / MiB
          4 hosts: dynamic(4, work).conventional / MiB
          8 hosts: dynamic(8, work).conventional / MiB
      - title: Active, MiB/s
        kind: lines
        x_label: further cycles a byte
        for: work in [0, 2, 5, 10, 20, 30, 40, 60]
        series:
          1 host: dynamic(1, work).active / MiB
          2 hosts: dynamic(2, work).active / MiB
          4 hosts: dynamic(4, work).active / MiB
          8 hosts: dynamic(8, work).active / MiB
  - label: Figure 8
    title: The web server
    caption: Files of 16 KiB, with 10% misses. PCI limits every server on it; on a switch, the memory bus limits the conventional one.
    given: {server: web}
    panels: &throughput
      - title: MiB/s
        for: fabric in fabrics
        series:
          conventional: rate(plain(server, fabric))
          active, 100 MHz: rate(active(server, fabric, "100 MHz"))
          active, 300 MHz: rate(active(server, fabric, "300 MHz"))
          active, 1.5 GHz: rate(active(server, fabric, "1.5 GHz"))
          direct, 300 MHz: rate(direct(server, fabric))
  - label: Figure 9
    title: The video server
    caption: Each client reads its own large file. The disks are the limit, unless the data crosses PCI twice.
    given: {server: vod}
    panels: *throughput
  - title: Model and simulation, without misses
    caption: Each estimate takes its cycles a byte and its rates from the run beside it.
    y_axis: shared
    given: {server: hits}
    panels: &comparison
      - title: Conventional, MiB/s
        for: fabric in ["pci", "infiniband"]
        series:
          model: estimate(plain(server, fabric)).estimated / MiB
          simulation: rate(plain(server, fabric))
      - title: Active on PCI, MiB/s
        for: clock in clocks
        series:
          model: estimate(active(server, "pci", clock)).estimated / MiB
          simulation: rate(active(server, "pci", clock))
      - title: Active on InfiniBand, MiB/s
        for: clock in clocks
        series:
          model: estimate(active(server, "infiniband", clock)).estimated / MiB
          simulation: rate(active(server, "infiniband", clock))
  - title: Model and simulation, with 10% misses
    y_axis: shared
    given: {server: web}
    panels: *comparison
