description: One operator on each core of the NIC and on the host, each with a stream of its own; writes CSV
extend: parts/engine.yaml

params:
  operator:
    default: aggregate
    choices: [filter, map, bsort, aggregate, join, resample, mixed]
    description: With mixed, the cores take Filter, Map, BSort and Resample in turn
  streams: {default: 4, type: count, max: 8, description: Cores of the NIC that have a stream; at most `cores`}
  host: {default: true, type: bool, description: Whether the host has a stream too}

nodes:
  host0:
    args: [mode=side_by_side, query=query, "streams=${streams}", "host=${host}", switch=switch0, storage=storage0]

workloads:
  check: {model: stream_cores, streams: $streams, host: $host, cores: $cores}
  query: {model: query, path: "parts/${operator}.yaml", tuples: $tuples, constants: $constants}

when:
  operator=mixed:
    nodes:
      host0:
        args:
          - mode=side_by_side
          - query=query+map+bsort+resample
          - streams=${streams}
          - host=${host}
          - switch=switch0
          - storage=storage0
    workloads:
      query: {path: parts/filter.yaml}
      map: {model: query, path: parts/map.yaml, tuples: $tuples}
      bsort: {model: query, path: parts/bsort.yaml, tuples: $tuples}
      resample: {model: query, path: parts/resample.yaml, tuples: $tuples}
