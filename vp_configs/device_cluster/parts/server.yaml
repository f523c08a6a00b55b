# An HTTP server on the split operating system, and its clients.
extend: machine.yaml

params:
  mode:
    default: active
    choices: [conventional, active, direct]
    description: Where TCP and the file system run; direct is active, with misses sent from disk to interface
  root: {type: path, description: The folder to serve; generated files if empty}
  listen: {default: "", description: "An address for real clients, such as 127.0.0.1:8080; the client model if empty"}
  miss_rate: {default: 0.1, type: number, min: 0, max: 1, description: Share of the requests that are for cold files}
  cache: {default: 32 MiB, type: size, max: 1 GiB, description: The server's file cache}
  threads: {default: 16, type: count, min: 1, max: 64, description: Of the server on each hart}
  prefetch: {default: 64 KiB, type: size, min: 16 KiB, max: 256 KiB, description: How far the file system reads ahead}

nodes:
  host0:
    program: weir:images/splitos.elf
    args: [role=host, "mode=${mode}", "cache=${cache}", "threads=${threads}", "prefetch=${prefetch}"]
  nic: {firmware: "weir:images/splitos.elf", args: [role=interface]}
  storage: {firmware: "weir:images/splitos.elf", args: [role=controller]}
  clients0: {model: clients, listen: $listen, miss_rate: $miss_rate}

workloads:
  site: {model: site, root: $root}

when:
  mode=conventional:
    set: {nic.firmware: "", storage.firmware: ""}
