# A source of frames and a sink on one active switch, at 400 Gb/s. `weir validate system.yaml` shows every parameter.
description: Counts down the time to live of IPv4 frames on the switch; writes out.pcap
extend: modern/parts/active_switch

params:
  input: {type: path, description: A capture to replay in place of generated UDP frames}

nodes:
  source0: {model: traffic_source, to: sink0, pcap: $input}
  switch0:
    model: active_switch
    handlers: [build/handler.elf]
    rules:
      - {handler: hop, filter: ip}  # in tcpdump's language. Other frames pass untouched
  sink0: {model: traffic_sink, save_pcap: out.pcap}

links:
  - [source0, switch0]
  - [sink0, switch0]
