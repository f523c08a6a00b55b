paper: device-cluster
title: Clusters of intelligent devices
source: >-
  Carrera, Rangarajan, Bianchini and Iftode, Impact of Next-Generation I/O Architectures on the Design and Performance
  of Network Servers, 2002
caveat: >-
  The paper's MB is 2^20 bytes, and is written MiB here. Figures 2 to 7 come from the analytical model, with the
  parameters of the paper's tables; their axes are our choice.

models: [smp_host, network_interface, disk_controller, pci, rapidio, infiniband, clients]

experiments: {}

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

figures:
  - label: Figure 2
    title: Misses and disk controllers
    caption: The active server is ahead until the disks limit both.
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
