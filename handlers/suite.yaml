# The answers are those of mode=normal, in which no handler runs. tests/system checks both modes independently.
description: The shipped handlers on small inputs. `toolchain/revalidate handlers` updates the baseline.
baseline: suite.baseline.json
tolerance: {other_compiler: 25%}

defaults:
  budgets:
    "*": {stack: 1 KiB, buffers: 5, code_size: 32 KiB}

cases:
  grep:
    system: active_switch/grep
    expect:
      files: {matches.txt: {sha256: 9036258262f5922ed139f3222e8cfca681e47e5bd9bb8a5361f42d71e64ecdd9}}

  select:
    system: active_switch/select
    set: {size: 256 KiB}
    matrix: {switch0.mtu: [512, 4096]}
    expect: {metrics: {matches: 471}}

  join:
    system: active_switch/join
    set: {r_size: 32 KiB, s_size: 128 KiB}
    expect: {metrics: {matches: 143}}

  mpeg:
    system: active_switch/mpeg
    set: {size: 100 KB}
    expect:
      files: {filtered.mpv: {sha256: b1534b85ed6b6f575bbd2251a57844008d198a0aa6e1de877279b76b203bb53d}}

  tar:
    system: active_switch/tar
    set: {size: 100 KB}
    expect:
      files: {archive.tar: {sha256: 77cb647226321b1d8022c944b3bfcd0fd8ef36a6e6f2450d137150909b36d940}}

  sort:
    system: active_switch/sort
    set: {size: 100 KB, hosts: 2}
    expect:
      files:
        part-0.dat: {sha256: da101527d49af365aa23cb72211b04678a5cd143da3f7f210083de3d1805d974}
        part-1.dat: {sha256: 6a3e267504a7969fb239e34a23a5a20eb75cc1720bbe26607d5df02cde284f88}

  md5:
    system: active_switch/md5
    set: {size: 64 KiB, cpus: 4}
    expect:
      files: {digest.txt: {contains: 044a2d7edd64cfe06434a95a7e45ca79}}

  reduce:
    system: active_switch/reduce
    set: {hosts: 16, kind: all}
    expect: {metrics: {checked_elements: 2048}}

  collectives:
    system: modern/mpi
    set: {ranks: 8, topology: dragonfly, collectives: switch, host.args: "allreduce,8192,3,0"}
    expect: {metrics: {collectives_in_switches: 7}}
    tolerance: 25%  # the hosts set the pace, and their compiler and C library are not those of the baseline

  bystander:
    system: active_switch/bystander
    set: {trips: 5}

  line rate:
    system: active_switch/line_rate
    set: {frames: 500}
    expect:
      files: {flows.csv: {sha256: eb1204a627f9cf27bc7fb7cb3a124a8745677e7e5f282d662e381b47d24ec89a}}
    budgets:
      count_flows: {latency_p99: 1 us}

  flows with no host:
    image: weir:images/flows_handler.elf
    handler: count_flows
    feed: {count: 200, sizes: 64..512, flows: 16}
    set: {switch0.cpus: 4}
    expect: {forwards: {count: 200}, replies: []}
