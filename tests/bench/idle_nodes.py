"""Measures what an idle two-core node costs to start, against a budget of 800 KB and 11 ms of CPU time.

The nodes are active switches that boot their kernel and load a handler image, joined by a tree of plain switches.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from cost import BUILT_WEIR, measure

BUDGET_BYTES = 800_000
BUDGET_SECONDS = 0.011
SYSTEM = """
params: {nodes: {type: count}}
nodes:
  node: {model: active_switch, count: $nodes, cpus: 2, handlers: [weir:images/grep_handler.elf]}
  switch: {model: switch}
topology: {model: tree, fan_in: 15}
"""


def cost_of_each(weir: Path, nodes: int) -> tuple[float, float]:
    """Peak bytes and CPU seconds for each node, with its share of the network and of writing the results."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "idle.yaml").write_text(SYSTEM)
        measure([weir, "run", folder / "idle.yaml", "--set", f"nodes={nodes}", "--out", folder])
        counters = json.loads((folder / "result.json").read_text())["counters"]
        if sum(count for key, count in counters.items() if key.endswith("cpu1.instructions")) < nodes:
            sys.exit("not every second core ran")
        speed = json.loads((folder / "speed.json").read_text())
    return speed["peak_memory_bytes"] / nodes, speed["cpu_seconds"] / nodes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1_000, 10_000])
    args = parser.parse_args()
    print(f"{'nodes':>8}{'KB each':>10}{'of budget':>11}{'ms each':>10}{'of budget':>11}")
    within = True
    for nodes in args.nodes:
        memory, seconds = cost_of_each(args.weir, nodes)
        print(f"{nodes:8}{memory / 1e3:10.0f}{memory / BUDGET_BYTES:11.0%}", end="")
        print(f"{seconds * 1e3:10.2f}{seconds / BUDGET_SECONDS:11.0%}")
        within = within and memory <= BUDGET_BYTES and seconds <= BUDGET_SECONDS
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
