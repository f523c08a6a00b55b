# A host and a storage node on one active switch. Every model has the paper's parameters by default.
extend: four_cases.yaml

nodes:
  host0: {model: host}
  switch0: {model: active_switch}
  storage0: {model: storage}

links:
  - [host0, switch0]
  - [storage0, switch0]
