description: The mean of a score over a sliding window
constants:
  terms: 267  # fitted to the host's rate, for active-nic.aggregate.gain
inputs:
  stream:
operators:
  aggregate:
    kind: aggregate
    order: {attribute: ts}
    size: 100
    advance: 25
    fields:
      mean: avg(series(i, terms, (i % 7 + 2) * v[i % 40] * v[i / 40 % 40]))
