description: A NIC's handlers or its host unpack a message into a strided buffer, as in sPIN; checks the host's memory
extend: [parts/nic.yaml, parts/network.yaml]

params:
  mode: {default: active, choices: [normal, active], description: "Whether the host unpacks, or its NIC"}
  size: {default: 1 MiB, type: size, min: 1 B, max: 1 GiB, description: Of the packed message}
  block: {default: 256 B, type: size, min: 1 B, max: 1 GiB, description: Bytes that stay together}
  stride: {default: 0 B, type: size, max: 2 GiB, description: From the start of a block to that of the next; 0 is two blocks}

nodes:
  host:
    model: nic_host
    count: 2
    program: weir:images/unpack_host.elf
    args:
      - mode=${mode}
      - size=${size}
      - block=${block}
      - stride=${stride}
  switch0: {model: switch}

links:
  - ["host*", switch0]

when:
  mode=active:
    set:
      host1.nic:
        handlers: [weir:images/unpack_handler.elf]
        rules: [{header: unpack_header, handler: unpack_payload, completion: unpack_completion, queue: 1}]
