# The paper's database runs shrink the hosts' data caches, so that small tables behave as large ones would.
set:
  host*.cpu.dcache.size: 8 KiB
  host*.cpu.l2.size: 64 KiB
