description: A switch caches the hot keys of a key-value server, as in NetCache; checks every reply
extend: [parts/adapter.yaml, parts/active_switch.yaml]

params:
  mode: {default: active, choices: [normal, active], description: "Whether the switch only forwards, or caches"}
  clients: {default: 8, type: count, min: 1, max: 1023, description: Hosts that send requests}
  requests: {default: 2000, type: count, min: 1, max: 1000000, description: Of each client}
  writes: {default: 2, type: count, max: 100, description: The percentage of requests that write}
  seed: {default: 1, type: count, max: 1000000, description: Picks the requests}

nodes:
  host: {model: host, count: $clients}
  host_server: {model: host}
  switch0:
    model: active_switch
    handlers: [weir:images/kv_cache_handler.elf]
    rules:
      - {handler: cache_request, queue: 1}
      - {handler: cache_reply, queue: 2}

groups:
  clients: ["host*"]  # a sender gets no copy of its own message

links:
  - ["host*", switch0]

set:
  switch0.ports: 1024
  host*:
    program: weir:images/kv_cache_host.elf
    args:
      - mode=${mode}
      - clients=${clients}
      - requests=${requests}
      - writes=${writes}
      - seed=${seed}

when:
  mode=normal:
    set: {switch0.active: false}
