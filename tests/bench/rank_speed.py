#!/usr/bin/env python3
"""Compares one rank of an MPI program with its native build, and 1,024 ranks that only reduce with another Weir's."""

import argparse
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from cost import BUILT_WEIR, in_turn, measure

HERE = Path(__file__).resolve().parent
SYSTEMS = ("seastar/mpi", "modern/mpi")
MOST_TIMES_NATIVE = 5
MOST_GROWTH = 1.2


def beside_native(weir: Path, native: Path, simulated: Path, args: list[str], repeat: int) -> None:
    ways = {"exec, untimed": ["exec"], **{name: ["mpirun", "-n", "1", "--system", name] for name in SYSTEMS}}
    starts: list[list[str | Path]] = [[weir, *way, simulated] for way in ways.values()]
    starts.insert(0, [native])
    own, *costs = in_turn([[*start, *args] for start in starts], repeat)
    ratios = (f"{name} {cost.seconds / own.seconds:.1f}" for name, cost in zip(ways, costs, strict=True))
    print(f"{simulated.name}: {own.seconds:.2f} s native; times that: {', '.join(ratios)}; at most {MOST_TIMES_NATIVE}")


def beside_other(weir: Path, other: Path, repeat: int) -> None:
    with TemporaryDirectory() as folder:
        programs = {each: Path(folder) / name for each, name in ((other, "before"), (weir, "now"))}
        for each, program in programs.items():
            measure([each, "mpicc", HERE / "red_storm.c", "-o", program])
        for system in SYSTEMS:
            before, now = in_turn(
                [[each, "mpirun", "-n", "1024", "--system", system, program] for each, program in programs.items()],
                repeat,
            )
            time, memory = now.seconds / before.seconds, now.peak_bytes / before.peak_bytes
            print(f"{system}: {time:.2f} times the time and {memory:.2f} times the memory, of at most {MOST_GROWTH}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--other", type=Path, metavar="WEIR", help="an earlier build")
    parser.add_argument(
        "--program",
        nargs=3,
        action="append",
        default=[],
        metavar=("NATIVE", "SIMULATED", "ARGS"),
        help="two builds of one program, and its arguments in one word; may be repeated",
    )
    parser.add_argument("--repeat", type=int, default=1, help="runs of each, of which the fastest counts")
    options = parser.parse_args()
    if not options.program and not options.other:
        parser.error("give --program or --other")
    for native, simulated, args in options.program:
        beside_native(options.weir, Path(native).resolve(), Path(simulated), shlex.split(args), options.repeat)
    if options.other:
        beside_other(options.weir, options.other, options.repeat)


if __name__ == "__main__":
    main()
