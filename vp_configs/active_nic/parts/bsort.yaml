description: Sorts by a score, with a window of 20 tuples
constants:
  terms: 32  # fitted to the host's rate, for active-nic.bsort.gain
inputs:
  stream:
operators:
  bsort:
    kind: bsort
    order:
      attribute: series(i, terms, (i % 7 + 2) * v[i % 40] * v[i / 40 % 40])
      slack: 19
