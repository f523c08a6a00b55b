description: A switch sums the workers' vectors over links that lose packets, as in SwitchML; checks itself
extend: [parts/adapter.yaml, parts/active_switch.yaml]

params:
  workers: {default: 8, type: count, min: 1, max: 64, description: Hosts}
  size: {default: 256 KiB, type: size, min: 1 B, max: 1 GiB, description: "Of each vector, rounded up to whole 32-bit integers"}
  loss: {default: 0, type: number, min: 0, max: 0.99, description: The chance that a link loses a packet}
  timeout_us: {default: 0, type: count, max: 1000000000, description: How long a worker waits for a sum; 0 chooses by the number of workers}

nodes:
  host:
    model: host
    count: $workers
    program: weir:images/aggregate_host.elf
    args:
      - workers=${workers}
      - size=${size}
      - timeout_us=${timeout_us}
  switch0:
    model: active_switch
    handlers: [weir:images/aggregate_handler.elf]
    rules: [{handler: aggregate, queue: 1}]

groups:
  workers: ["host*"]

links:
  - {between: ["host*", switch0], loss_rate: $loss}
