description: The operators of filter.yaml and aggregate.yaml, one after the other
constants:
  filter_terms: 8
  aggregate_terms: 267
inputs:
  stream:
operators:
  filter:
    kind: filter
    where: (v0 + series(i, filter_terms, (i % 7 + 2) * v[1 + i % 39] * v[1 + i / 39 % 39])) % 1000 < 200
    placement: nic
  aggregate:
    kind: aggregate
    order: {attribute: ts}
    size: 100
    advance: 25
    fields:
      mean: avg(series(i, aggregate_terms, (i % 7 + 2) * v[i % 40] * v[i / 40 % 40]))
