# What `weir reproduce seastar` measures. docs/experiments.md gives the format.
paper: seastar
title: The SeaStar interconnect
source: "Brightwell, Pedretti, Underwood and Hudson, SeaStar Interconnect: Balanced Bandwidth for Scalable Performance, IEEE Micro 26(3), 2006"
caveat: >-
  MPI, Portals, the kernel and the firmware are our own, and run on RISC-V cores in place of an Opteron and a PowerPC.
  Two hardware costs are fitted: a host's interrupt and the rate of the DMA engines. docs/validation-seastar.md lists
  what is assumed.
models: [seastar, mesh]

cases:
  host: {mode: host}
  nic: {mode: nic}
  host_bare: {mode: host, flow_control: false}
  nic_bare: {mode: nic, flow_control: false}
  as_is: {flow_control: true}
  implicit: {implicit_acks: true}
  patient: {backoff: true}
  on_nic: {rendezvous: true, collectives: true}
  learning: {node*.nic.cpu0.pipeline.predictor.model: dynamic}
  for_16000: {node*.firmware_nodes: 16000}
  slow_transport: {node*.hypertransport.latency: 10 us}
  slower_transport: {node*.hypertransport.latency: 20 us}
  free_host: {node*.cpu0.clock: 100 GHz, node*.os.system_call_time: 0 ns}
  free_interrupts: {node*.os.interrupt_time: 0 ns}
  free_transport: {node*.hypertransport.latency: 1 ns}
  free_firmware: {node*.nic.cpu0.clock: 4 GHz, node*.nic.memory.timing.latency: 0 ns, node*.dma.access_time: 0 ns}
  free_router: {topology.link.latency: 1 ns}

experiments:
  ping_pong: {system: seastar/benchmark, set: {repeats: 50}, quick: {repeats: 10}}
  long_ping_pong: {system: seastar/benchmark, set: {repeats: 4}, quick: {repeats: 1}}
  stream: {system: seastar/benchmark, set: {benchmark: stream, repeats: 6}, quick: {repeats: 1}}
  both_ways: {system: seastar/benchmark, set: {benchmark: stream_both_ways, repeats: 6}, quick: {repeats: 1}}
  collective: {system: seastar/benchmark, set: {repeats: 6}, quick: {repeats: 2}}
  posting: {system: seastar/benchmark}
  late: {system: seastar/benchmark, set: {benchmark: receive_late, repeats: 2}}
  incast:
    system: seastar/benchmark
    set: {benchmark: incast, ranks: 1001, size: 4 KiB, repeats: 2}
    quick: {ranks: 48, node*.dma.receive.streams: 4}
  crowd:
    system: seastar/benchmark
    set: {benchmark: incast, ranks: 128, size: 4 KiB, repeats: 2, node*.dma.receive.streams: 4}
    quick: {ranks: 48}

define:
  small_sizes: "[0, 8, 16, 32, 64, 128, 256, 512, 1024]"
  steps: "[(0, 8), (8, 16), (32, 64), (64, 128), (128, 256), (256, 512), (512, 1024)]"
  long_sizes: "[1024, 4096, 16384, 65536, 262144, 1048576]"
  largest: 1048576
  stream_sizes: "[16, 64, 256, 1024, 4096, 16384, 65536]"
  small_and_medium: "[16, 64, 256, 1024, 4096, 16384]"
  peak_stream: 65536
  node_counts: "[2, 4, 8, 16, 32, 64, 128, 256]"
  large_counts: "[32, 64, 128, 256]"
  most_nodes: 256
  queue_lengths: "[0, 10, 25, 50, 100, 200, 300]"
  operations: '["barrier", "allreduce", "reduce", "allgather"]'

  us(run): run.latency_ns / 1000
  rate(run): run.throughput_bytes_per_s / 1e6
  latency(case, size): us(ping_pong(case, size=size))
  gain(size): latency(host, size) - latency(nic, size)
  step(case, a, b): latency(case, b) - latency(case, a)
  other_step(case): max(step(case, a, b) for a, b in steps)
  # Of the 20 messages by which two runs differ, which leaves out those of starting and ending.
  raised(case, size, n): ping_pong(case, size=size, repeats=n).whole_run["node*.hypertransport.receive_interrupts"]
  interrupts(case, size): (raised(case, size, 20) - raised(case, size, 10)) / 20
  streamed(case, size): rate(stream(case, size=size))
  nic_advantage(size): streamed(nic, size) / streamed(host, size)
  learning_advantage(size): rate(stream(nic, learning, size=size)) / rate(stream(host, learning, size=size))
  per_message(run, counter): run[counter] / (run.messages_per_s * run.time_ns / 1e9)
  called(case, name, nodes): us(collective(case, benchmark=name, ranks=nodes))
  queued(case, length): us(ping_pong(case, size=16, queued=length))
  per_entry(case): (queued(case, 300) - queued(case, 100)) * 1000 / 200
  lead(length): queued(host, length) - queued(nic, length)
  # A round trip adds twice what one crossing does. The count is rounded to a whole number.
  crossings(name): us(posting(slower_transport, benchmark=name)) - us(posting(slow_transport, benchmark=name))
  round_trips(name): sum(crossings(name) / 20 > trips - 0.5 for trips in [1, 2, 3, 4, 5, 6, 7, 8])
  saved(case, size, free): latency(case, size) - us(ping_pong(case, free, size=size))
  parts: "[free_host, free_interrupts, free_transport, free_firmware, free_router]"
  late_us(case): us(late(case, size=largest))

quick:
  small_sizes: "[16, 32, 1024]"
  steps: "[(32, 1024)]"
  long_sizes: "[1024, 262144]"
  largest: 262144
  stream_sizes: "[16, 16384]"
  small_and_medium: "[16, 16384]"
  node_counts: "[4, 16]"
  large_counts: "[16]"
  most_nodes: 16
  queue_lengths: "[0, 100, 300]"

claims:
  latency.gain_tiny:
    what: Microseconds that NIC mode saves on a 16-byte MPI message
    kind: calibrated
    paper: 1.0
    band: [1.0, 2.6]
    value: gain(16)
    fitted: the fixed cost of a host's interrupt
  latency.gain_small:
    what: Microseconds that NIC mode saves on a 32-byte MPI message
    kind: timing
    paper: 3.0
    band: [2.3, 4.0]
    value: gain(32)
  latency.step:
    what: In each mode, the largest step in latency up to 1 KB lies between 16 and 32 bytes
    kind: trend
    paper: 1
    band: [1, 1]
    value: all(step(case, 16, 32) > other_step(case) for case in [host, nic])
    miss: >
      It holds in host mode, where the step is {step(host, 16, 32):.2f} us with its second interrupt and no other passes
      {other_step(host):.2f}. NIC mode has the step too, {step(nic, 16, 32):.2f} us for 16 more bytes, but going from 512
      bytes to 1 KB takes {step(nic, 512, 1024):.2f}, which is the time of those bytes at the DMA engines' rate.
  interrupts.tiny:
    what: Receive interrupts for each message of 16 bytes in host mode
    kind: structural
    paper: 1
    band: [1, 1]
    value: interrupts(host, 16)
  interrupts.long:
    what: Receive interrupts for each longer message in host mode
    kind: structural
    paper: 2
    band: [2, 2]
    value: interrupts(host, 32)
  interrupts.nic_mode:
    what: Receive interrupts for each message in NIC mode
    kind: structural
    paper: 0
    band: [0, 0]
    value: max(interrupts(nic, size) for size in [16, 32])
  bandwidth.peak:
    what: One-way MB/s of MPI's ping-pong
    kind: calibrated
    paper: 1100
    band: [1050, 1200]
    value: rate(long_ping_pong(nic, size=largest))
    fitted: the rate of the DMA engines
  bandwidth.bidirectional:
    what: Peak two-way streaming bandwidth, relative to one-way
    kind: timing
    paper: 2.0
    band: [1.9, 2.02]
    value: rate(both_ways(nic, size=peak_stream)) / streamed(nic, peak_stream)
  streaming.nic_wins:
    what: NIC mode streams faster than host mode at every size from 16 bytes to 16 KiB
    kind: trend
    paper: 1
    band: [1, 1]
    value: all(nic_advantage(size) > 1 for size in small_and_medium)
    miss: >
      NIC mode's rate is {nic_advantage(16):.2f} of host mode's at 16 bytes, {nic_advantage(64):.2f} at 64,
      {nic_advantage(256):.2f} at 256, {nic_advantage(1024):.2f} at 1 KiB and {nic_advantage(4096):.2f} at 4 KiB. The
      receiving NIC limits NIC mode: posting, matching and unlinking take it
      {per_message(stream(nic, size=64), "node1.nic.cpu0.busy_cycles"):,.0f} cycles for each 64-byte message. Host mode
      gains from a kernel that serves all waiting events in one interrupt, so that the receiver takes
      {per_message(stream(host, size=64), "node1.os.interrupts"):.2f} interrupts a message where a lone one costs two.
      Static branch prediction is only part of the cause: with a NIC core that learns, the ratio is
      {learning_advantage(16):.2f} at 16 bytes and {learning_advantage(64):.2f} at 64.
  protocol.cost:
    what: Ping-pong latency with flow control, relative to without, in the mode where it costs more
    kind: timing
    paper: 1.0
    band: [1.0, 1.10]
    value: max(latency(nic, 16) / latency(nic_bare, 16), latency(host, 16) / latency(host_bare, 16))
  protocol.implicit_ack:
    what: The rate of 16-byte messages with implicit acknowledgments, relative to without
    kind: code
    paper: 1.10
    band: [1.03, 1.25]
    value: rate(stream(nic, implicit, size=16)) / streamed(nic, 16)
  protocol.incast:
    what: Messages lost, damaged or reordered when 1,000 nodes send long messages to one
    kind: structural
    paper: 0
    band: [0, 0]
    value: incast().wrong_messages
    requires:
      - incast().firmware_streams_exhausted > 0
      - incast().firmware_retransmissions > 0
  collectives.nic_wins:
    what: NIC mode is faster at Barrier, Allreduce, Reduce and Allgather from 32 to 256 nodes
    kind: trend
    paper: 1
    band: [1, 1]
    value: all(all(called(nic, name, nodes) < called(host, name, nodes) for nodes in large_counts) for name in operations)
  queue.per_item:
    what: Nanoseconds for each posted receive that NIC mode walks
    kind: code
    paper: 30
    band: [15, 45]
    value: per_entry(nic)
  queue.crossover:
    what: Posted receives at which NIC mode's latency passes host mode's, by interpolation between 0 and 100
    kind: code
    paper: 50
    band: [30, 130]
    value: 100 * lead(0) / (lead(0) - lead(100))
  post.round_trips:
    what: HyperTransport round trips for each receive that MPI posts
    kind: structural
    paper: 1
    band: [1, 1]
    value: round_trips("post_combined")
    requires:
      - round_trips("post_separately") == 3
  firmware.poll_loop:
    what: Nanoseconds for an idle pass of the firmware's main loop
    kind: timing
    paper: 130
    band: [0, 130]
    value: ping_pong(nic, size=16).firmware_idle_pass_ns / ping_pong(nic, size=16).firmware_idle_passes
  firmware.sequence_memory:
    what: KiB of sequence numbers in firmware booted for 16,000 nodes
    kind: structural
    paper: 64
    band: [62, 64]
    value: ping_pong(for_16000).firmware_sequence_bytes / 2 / 1024

notes:
  - >
    A 16-byte message takes {latency(nic, 16):.2f} us in NIC mode and {latency(host, 16):.2f} in host mode, and one of 32
    bytes {latency(nic, 32):.2f} and {latency(host, 32):.2f}. Posting a receive in NIC mode takes
    {us(posting(benchmark="post_combined")):.2f} us through MPI, and {us(posting(benchmark="post_separately")):.2f} with the
    three Portals calls. The host walks a posted receive in {per_entry(host):.1f} ns. In the incast, all streams were taken
    {incast().firmware_streams_exhausted:,.0f} times, and {incast().firmware_retransmissions:,.0f} messages were sent again.
  - >
    Implicit acknowledgments raise the rate of 16-byte messages from {stream(nic, size=16).messages_per_s:,.0f} to
    {stream(nic, implicit, size=16).messages_per_s:,.0f} a second.
  - >
    Back-off cuts the NACKs from {crowd(as_is).firmware_nacks:,.0f} to {crowd(patient).firmware_nacks:,.0f} when 127 nodes
    send to one that has four streams. The time goes from {crowd(as_is).time_ns / 1e6:.2f} to
    {crowd(patient).time_ns / 1e6:.2f} ms.
  - >
    With rendezvous on the NIC, a message of 1 MiB whose receive comes late takes {late_us(on_nic):,.0f} us in place of
    {late_us(as_is):,.0f}, since its data is sent only once. One of 4 KiB whose receive is posted takes
    {us(long_ping_pong(on_nic, size=4096)):.1f} us in place of {us(long_ping_pong(nic, size=4096)):.1f}.
  - >
    On 256 nodes, an offloaded barrier takes {called(on_nic, "barrier", most_nodes):.1f} us in place of
    {called(nic, "barrier", most_nodes):.1f}, and an offloaded allreduce {called(on_nic, "allreduce", most_nodes):.1f} in
    place of {called(nic, "allreduce", most_nodes):.1f}.

figures:
  - label: Figure 4
    title: Small-message MPI latency
    panels:
      - title: Microseconds
        x_label: Bytes
        for: size in small_sizes
        series:
          host: latency(host, size)
          NIC: latency(nic, size)
          host, no flow control: latency(host_bare, size)
          NIC, no flow control: latency(nic_bare, size)
  - label: Figure 5
    title: MPI bandwidth
    panels:
      - title: Ping-pong, MB/s
        kind: lines
        x_label: Bytes
        x_scale: log
        for: size in long_sizes
        series:
          host: rate(long_ping_pong(host, size=size))
          NIC: rate(long_ping_pong(nic, size=size))
          NIC, second generation: rate(long_ping_pong(nic, size=size, generation="second"))
  - label: Figure 6
    title: Streaming bandwidth
    caption: The receiver posts 64 receives while the sender starts 64 sends, as in Ohio State's test.
    given: {test: stream}
    panels: &streaming
      - title: MB/s
        kind: lines
        x_label: Bytes
        x_scale: log
        for: size in stream_sizes
        series:
          host: rate(test(host, size=size))
          NIC: rate(test(nic, size=size))
          host, no flow control: rate(test(host_bare, size=size))
          NIC, no flow control: rate(test(nic_bare, size=size))
  - {label: Figure 7, title: Two-way streaming bandwidth, given: {test: both_ways}, panels: *streaming}
  - label: Figure 8
    title: Barrier
    given: {name: "'barrier'"}
    panels:
      - title: Microseconds
        kind: lines
        x_label: Nodes
        x_scale: log
        for: nodes in node_counts
        series:
          host: called(host, name, nodes)
          NIC: called(nic, name, nodes)
          NIC, no flow control: called(nic_bare, name, nodes)
  - label: Figure 9a
    title: Allreduce of 16 bytes
    given: {name: "'allreduce'"}
    panels: &scaling
      - title: Microseconds
        kind: lines
        x_label: Nodes
        x_scale: log
        for: nodes in node_counts
        series:
          host: called(host, name, nodes)
          NIC: called(nic, name, nodes)
  - {label: Figure 9b, title: Reduce of 16 bytes, given: {name: "'reduce'"}, panels: *scaling}
  - {label: Figure 9c, title: Allgather of 16 bytes, given: {name: "'allgather'"}, panels: *scaling}
  - label: Figure 10
    title: Where a message's time goes
    caption: >-
      Each part is the latency that goes away in a run where that part costs nothing, so work that overlaps other work
      does not count. The NIC's core can only be made eight times as fast. The rest is that eighth, memory, DMA, and what
      two parts hide of each other.
    panels:
      - title: Microseconds, one way
        kind: stacked
        for: label, case, size in [("host, 16 B", host, 16), ("NIC, 16 B", nic, 16), ("host, 32 B", host, 32), ("NIC, 32 B", nic, 32)]
        series:
          "host: MPI, Portals and kernel": saved(case, size, free_host)
          interrupts: saved(case, size, free_interrupts)
          HyperTransport: saved(case, size, free_transport)
          firmware: saved(case, size, free_firmware)
          router: saved(case, size, free_router)
          the rest: latency(case, size) - sum(saved(case, size, free) for free in parts)
  - label: Figure 11
    title: Latency behind a queue of posted receives
    panels:
      - title: Microseconds
        kind: lines
        x_label: Receives passed
        for: length in queue_lengths
        series:
          host: queued(host, length)
          NIC: queued(nic, length)
  - title: The paper's future work
    panels:
      - title: Implicit acknowledgments, messages a second
        for: label, case in [("host", host), ("NIC", nic)]
        series:
          without: stream(case, size=16).messages_per_s
          with: stream(case, implicit, size=16).messages_per_s
      - title: Back-off, NACKs in an incast with four streams
        for: label, case in [("without", as_is), ("with", patient)]
        series: {NACKs: crowd(case).firmware_nacks}
      - title: Rendezvous, microseconds for a long message whose receive is late
        for: label, case in [("without", as_is), ("with", on_nic)]
        series: {latency: late_us(case)}
      - title: Offloaded collectives, microseconds on the most nodes
        for: name in ["barrier", "allreduce"]
        series:
          without: called(nic, name, most_nodes)
          with: called(on_nic, name, most_nodes)
