description: For every tenth tick, the mean of a score over the tuples around it
constants:
  terms: 127  # fitted to the host's rate, for active-nic.resample.gain
inputs:
  ticks: {generate: {every: 10}}
  stream:
operators:
  resample:
    kind: resample
    left: ticks
    right: stream
    order: {attribute: ts}
    size: 5
    fields:
      mean: avg(series(i, terms, (i % 7 + 2) * v[i % 40] * v[i / 40 % 40]))
