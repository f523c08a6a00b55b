description: A plain filter on cores of the switch, of the NIC, or of both; writes kept.dat
extend: parts/many_streams.yaml

params:
  placement:
    default: both
    choices: [nic, switch, both]
    description: Where the filter runs. With both, half of the cores are at each
  filters: {default: 4, type: count, min: 1, max: 64, description: Cores that share the stream}
  input: {type: path, description: "Tuples of 164 bytes, whose key is the little-endian int32 at offset 4; generated if empty"}
  tuples: {default: 50000, type: count, description: Length of the generated input}
  least: {default: 800, type: integer, min: -2147483648, max: 2147483647, description: The lowest key that is kept}

nodes:
  host0:
    program: weir:images/two_level_host.elf
    args: ["placement=${placement}", "filters=${filters}", "least=${least}", switch=switch0, storage=storage0]
    nic.handlers: [weir:images/two_level_handler.elf]
  switch0:
    handlers: [weir:images/two_level_handler.elf]

workloads:
  check: {model: filter_cores, filters: $filters, placement: $placement, cores: $cores, switch_cores: $switch_cores}
  input: {model: tuples, path: $input, tuples: $tuples}
