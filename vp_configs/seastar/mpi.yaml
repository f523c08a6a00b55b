description: An MPI or Portals program on SeaStar nodes in a 3D mesh, one rank a node; what `weir mpirun` runs
extend: ../parts/mpi_limits.yaml

params:
  program: {type: path, description: The ELF file that each rank runs}
  ranks: {default: 2, type: count, min: 1, max: 32768, description: Nodes}
  mode: {default: nic, choices: [host, nic], description: Where Portals matching runs}
  firmware: {default: "weir:images/seastar_firmware.elf", type: path, description: What each NIC boots}
  flow_control: {default: true, type: bool, description: "Acknowledge messages, and send again those that were dropped"}
  implicit_acks: {default: false, type: bool, description: Send no acknowledgment for a message of one packet}
  backoff: {default: false, type: bool, description: "Wait after a NACK, by the pressure that it reports"}
  rendezvous: {default: false, type: bool, description: Match a long message on the NIC before its data is sent}
  collectives: {default: false, type: bool, description: Run barrier and allreduce on the NIC}
  x: {default: 0, type: count, max: 32768, description: Places in x; 0 picks a size that makes the whole nearly a cube}
  y: {default: 0, type: count, max: 32768, description: "Places in y, or 0"}
  z: {default: 0, type: count, max: 32768, description: "Places in z, or 0"}
  torus: {default: z, choices: [none, x, y, z, xy, xz, yz, xyz], description: The dimensions whose ends are joined}
  generation: {default: first, choices: [first, second], description: The second has DMA engines twice as fast}

nodes:
  node:
    model: seastar
    count: $ranks
    memory.size: 1536 MiB  # assumed: room for a buffer of 1 GiB, which costs only what is touched
    program: $program
    firmware: $firmware
    mode: $mode
    flow_control: $flow_control
    implicit_acks: $implicit_acks
    backoff: $backoff
    rendezvous: $rendezvous
    collectives: $collectives
    library_env:
      - WEIR_MPI_EAGER_LIMIT=${eager_limit}
      - WEIR_MPI_UNEXPECTED_MESSAGES=${unexpected_messages}
      - WEIR_MPI_UNEXPECTED_BYTES=${unexpected_bytes}
      - WEIR_MPI_ALGORITHMS=${algorithms}

topology: {model: mesh, x: $x, y: $y, z: $z, torus: $torus}

when:
  # The paper measured 1.1 GB/s on the first chip, and gives no cause.
  generation=first:
    set: {node.dma.bandwidth: {value: 1120 MB/s, fitted_to: seastar.bandwidth.peak}}
