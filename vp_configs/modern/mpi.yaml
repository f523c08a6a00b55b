description: An MPI program on present-day hosts and switches, at 400 Gb/s; by default a ping-pong of 8 bytes
extend: [parts/adapter.yaml, parts/active_switch.yaml, ../parts/mpi_limits.yaml]

params:
  program: {default: "weir:images/mpi_benchmarks.elf", type: path, description: The ELF file that each rank runs}
  ranks: {default: 2, type: count, min: 1, max: 16384, description: Hosts}
  topology: {default: fat_tree, choices: [single, fat_tree, dragonfly, torus], description: What joins them}
  routing: {default: minimal, choices: [minimal, adaptive], description: How packets find their way}
  collectives: {default: host, choices: [host, switch], description: "Who does Barrier, Bcast, Reduce and Allreduce"}
  handlers: {default: "weir:images/collectives_fpu_handler.elf", type: path, description: The image with which switches do them}

nodes:
  host:
    model: host
    count: $ranks
    program: $program
    stack: 8 MiB
    library_env:
      - WEIR_MPI_EAGER_LIMIT=${eager_limit}
      - WEIR_MPI_UNEXPECTED_MESSAGES=${unexpected_messages}
      - WEIR_MPI_UNEXPECTED_BYTES=${unexpected_bytes}
      - WEIR_MPI_ALGORITHMS=${algorithms}
      - WEIR_MPI_COLLECTIVES=${collectives}
  switch: {model: switch}

topology: {model: $topology, routing: $routing}

when:
  topology=fat_tree:
    topology: {fan_in: 32}
  collectives=switch:
    nodes:
      switch:
        model: active_switch
        handlers: [$handlers]
        cpu.isa: rv32imafdc_zawrs  # assumed: switches that are sold for reductions have floating point
