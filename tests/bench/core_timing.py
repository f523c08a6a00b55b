#!/usr/bin/env python3
"""Runs the same binaries on open cores' RTL and on Weir's presets for them, and prints the error of Weir's cycles.

Each core's RTL is the PyPI package pythondata-cpu-NAME.
"""

import argparse
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cost import BUILT_WEIR
from support.bench_programs import SHORT_PROGRAMS, short_source_of
from support.open_cores import OPEN_CORES, Comparison, OpenCore


def report(core: OpenCore, programs: dict[str, list[str]], weir: Path, folder: Path) -> bool:
    """Says whether the targets are met."""
    simulator = core.verilate(folder / "verilated")

    def compare(number: int, source: list[str]) -> Comparison:
        return core.compare(simulator, weir, core.compile(folder / f"program{number}.elf", *source))

    print(f"{core.name:<18}{'RTL':>12}{'Weir':>12}{'error':>9}")
    errors = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, found in zip(programs, pool.map(compare, range(len(programs)), programs.values()), strict=True):
            print(f"{name:<18}{found.rtl_cycles:>12,}{found.weir_cycles:>12,}{found.error:>+9.2%}", flush=True)
            errors.append(abs(found.error))
    print(f"median {median(errors):.2%}, of at most {core.median_error:.0%}")
    print(f"worst {max(errors):.2%}, of at most {core.worst_error:.0%}\n")
    return median(errors) <= core.median_error and max(errors) <= core.worst_error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--core", nargs="+", choices=list(OPEN_CORES), default=list(OPEN_CORES))
    parser.add_argument(
        "--own",
        nargs=2,
        action="append",
        metavar=("NAME", "SOURCES"),
        help="in place of the usual programs, one of yours: its C files and flags in one argument; may be repeated",
    )
    parser.add_argument("--keep", type=Path, default=BUILT_WEIR.parents[1] / "open_cores", help="where to build")
    options = parser.parse_args()
    if not options.weir.is_file():
        parser.error(f"{options.weir} is missing: build it, or name it with --weir")

    programs = {name: shlex.split(source) for name, source in options.own or []}
    programs = programs or {name: short_source_of(name) for name in SHORT_PROGRAMS}
    try:
        met = [report(OPEN_CORES[name], programs, options.weir, options.keep.resolve() / name) for name in options.core]
    except ModuleNotFoundError as error:
        sys.exit(f"the RTL is missing: run {sys.executable} -m pip install {error.name}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
