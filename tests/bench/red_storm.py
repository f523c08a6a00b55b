#!/usr/bin/env python3
"""Boots Red Storm's 10,368 SeaStar nodes, runs a barrier and an allreduce, and compares the cost with 1,000 nodes'."""

import argparse
import json
import sys
from dataclasses import dataclass
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

from cost import BUILT_WEIR, measure

SMALL = (10, 10, 10)
RED_STORM = (27, 16, 24)
MOST_SECONDS = 120
MOST_BYTES = 8 << 30


@dataclass(frozen=True)
class Run:
    nodes: int
    seconds: float
    peak_bytes: int
    hops: int
    instructions: int


def run(weir: Path, program: Path, shape: tuple[int, int, int], mode: str) -> Run:
    nodes = prod(shape)
    folder = program.parent / f"run{nodes}"
    settings = {"program": program, "ranks": nodes, "mode": mode, "torus": "z", **dict(zip("xyz", shape, strict=True))}
    flags = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    cost = measure([weir, "run", "seastar/mpi", *flags, "--out", folder])
    if not cost.output.decode().startswith(f"{nodes} ranks: sum {nodes * (nodes + 1) // 2} "):
        sys.exit(f"the sum is wrong: {cost.output.decode()}")
    result = json.loads((folder / "result.json").read_text())
    return Run(
        nodes,
        cost.seconds,
        json.loads((folder / "speed.json").read_text())["peak_memory_bytes"],
        result["counters"]["node*.router.hops"],
        result["metrics"]["instructions"],
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--mode", choices=["nic", "host"], default="nic")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        program = Path(folder) / "red_storm.elf"
        measure([args.weir, "mpicc", "-O2", Path(__file__).with_suffix(".c"), "-o", program])
        small, large = (run(args.weir, program, shape, args.mode) for shape in (SMALL, RED_STORM))

    print(f"{'nodes':>8}{'CPU s':>8}{'GiB':>7}{'hops':>12}{'instructions':>16}")
    for each in (small, large):
        print(f"{each.nodes:8}{each.seconds:8.1f}{each.peak_bytes / 2**30:7.2f}{each.hops:12}{each.instructions:16}")
    shares = {
        f"CPU time, of {MOST_SECONDS} s": large.seconds / MOST_SECONDS,
        f"memory, of {MOST_BYTES >> 30} GiB": large.peak_bytes / MOST_BYTES,
        "growth in CPU time, of that in hops": large.seconds / small.seconds / (large.hops / small.hops),
    }
    for target, share in shares.items():
        print(f"{share:5.0%}  {target}")
    return 0 if max(shares.values()) <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
