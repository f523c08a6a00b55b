description: A stream query whose operators are split among switch, NIC and host; writes its results as CSV
extend: parts/engine.yaml

params:
  query:
    default: parts/filter_and_aggregate.yaml
    type: path
    description: The query file
  input: {type: path, description: "A CSV file for the query's first input"}
  input2: {type: path, description: A CSV file for its second input}
  placement:
    description: "In place of the query's: switch, nic, host or auto; a list of one for each operator; or some NAME=SITE"
  sample: {default: 4096, type: count, min: 1, max: 100000000, description: Tuples in each trial of placement=auto}

nodes:
  host0:
    args: [mode=split, query=query, "sample=${sample}", switch=switch0, storage=storage0]
  switch0:
    handlers: [weir:images/query_handler.elf]

workloads:
  query:
    {model: query, path: $query, input: $input, input2: $input2, tuples: $tuples, placement: $placement,
     constants: $constants}
