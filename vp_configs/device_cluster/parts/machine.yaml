# The whole cluster, with no software.
extend: fabric.yaml

params:
  interfaces: {default: 16, type: count, min: 1, max: 16, description: Network interfaces}
  disks: {default: 16, type: count, min: 1, max: 16, description: "Disk controllers, each with one disk"}

nodes:
  nic: {model: network_interface, count: $interfaces, cpu.clock: $device_clock}
  storage: {model: disk_controller, count: $disks, cpu.clock: $device_clock}

links:
  - [nic, fabric0]
  - [storage, fabric0]
