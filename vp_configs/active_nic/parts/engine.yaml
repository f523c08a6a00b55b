# What the systems that run the query engine share.
extend: many_streams.yaml

params:
  tuples: {default: 20000, type: count, description: Length of a generated input}
  constants: {description: "A list of NAME=VALUE, in place of the query's constants"}

nodes:
  host0:
    program: weir:images/query_host.elf
    nic.handlers: [weir:images/query_handler.elf]
