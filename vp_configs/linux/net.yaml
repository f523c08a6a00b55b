description: Linux hosts on one Ethernet switch, which can run handlers; host N is 10.0.0.(N+1)
extend: [parts/hosts.yaml, parts/outside.yaml]

params:
  hosts: {default: 2, type: count, min: 1, max: 250, description: "Each runs the script with its number as $1"}
  handlers: {description: "Handler images for the switch, with commas between; bind them with switch0.rules"}

nodes:
  host: {count: $hosts}
  switch0: {handlers: $handlers}
