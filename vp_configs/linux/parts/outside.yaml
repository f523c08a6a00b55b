# Adds a node of the model `outside` to the switch of hosts.yaml, if any of these params is set.
params:
  forward: {description: "Real ports that lead to guests, such as 8080:80 or udp:5353:53, with commas between"}
  allow: {description: "What guests may reach: ports of the real loopback, addresses, dns or all, with commas between"}
  tap: {description: A TAP device to join in place of those two}

when:
  forward|allow|tap!=:
    nodes:
      outside0: {model: outside, forward: $forward, allow: $allow, tap: $tap}
    links:
      - [outside0, switch0]
    set:
      host*: {gateway: 10.0.0.254, name_server: 10.0.0.253}
