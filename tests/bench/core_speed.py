#!/usr/bin/env python3
"""Runs programs on QEMU and on `weir exec` in turn, and prints Weir's speed as a multiple of QEMU's.

Speed is in CPU time, less what each simulator spends on a trivial program: QEMU's slower start would flatter Weir.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from cost import BUILT_WEIR, in_turn  # noqa: E402
from support.bare_metal import PICOLIBC, Elf, build, qemu_command, weir_command  # noqa: E402
from support.bench_programs import MIX_KERNELS, source_of  # noqa: E402

GROUPS = {
    "mix": MIX_KERNELS,
    "other": ("bytecode", "floating", "library", "large_code", "arithmetic", "javascript", "images"),
    "loops": ("atomics", "fences"),
}
LIBRARIES = {
    "javascript": ["-I/usr/share/duktape", "/usr/share/duktape/duktape.c", "-w"],
    "images": ["-isystem", "/usr/include/stb"],
}
LEAST_FOR_ONE_PROGRAM = 0.4
LEAST_FOR_A_LOOP = 1.0


@dataclass(frozen=True)
class Way:
    """To run a program."""

    simulator: str = "weir"
    timing: str = "none"
    settings: Mapping[str, str] = field(default_factory=dict)
    pages: bool = False

    def __hash__(self) -> int:
        return hash(repr(self))


@dataclass(frozen=True)
class Column:
    """How many times as fast one way is as another."""

    way: Way
    target: float
    beside: Way = field(default=Way("qemu-system"))


COLUMNS = {
    "none": Column(Way(), 2.5),
    **{name: Column(Way(timing=name), 1.5) for name in ("embedded", "host", "cv32e40p", "rocket", "vexriscv")},
    "interpret": Column(Way(settings={"sim.engine": "interpreter"}), 0.25),
    "user mode": Column(Way(), 1.3, beside=Way("qemu-user")),
    "predictor": Column(
        Way(timing="host", settings={"host0.cpu0.pipeline.predictor.model": "dynamic"}), 1 / 1.3, Way(timing="host")
    ),
    "paged none": Column(Way(pages=True), 1 / 1.2, beside=Way()),
    "paged host": Column(Way(timing="host", pages=True), 1 / 1.2, beside=Way(timing="host")),
}


@dataclass(frozen=True)
class Benchmark:
    weir: Path
    folder: Path
    xlen: int
    columns: Mapping[str, Column]
    scale: int

    def sources(self, name: str) -> list[str]:
        return [*source_of(name, self.scale), *LIBRARIES.get(name, [])]

    def bare_program(self, name: str, *, pages: bool) -> Elf:
        path = self.folder / f"{name}{self.xlen}{'_paged' if pages else ''}.elf"
        extensions = "imafdc" if self.xlen == 64 or name in ("floating", "javascript", "images") else "imac"
        more = [HERE / "paging.c"] if pages else []
        if not path.exists():
            build(path, self.xlen, extensions, *PICOLIBC, *more, *self.sources(name))
        return Elf(path, self.xlen)

    def command(self, name: str, way: Way) -> list[str]:
        if way.simulator == "qemu-user":
            path = str(self.folder / f"{name}_linux")
            subprocess.run(
                ["riscv64-linux-gnu-gcc", "-O2", "-static", *self.sources(name), "-lm", "-o", path], check=True
            )
            return ["qemu-riscv64", path]
        elf = self.bare_program(name, pages=way.pages)
        if way.simulator == "qemu-system":
            return qemu_command(elf)
        return weir_command(self.weir, elf, timing=way.timing, settings=way.settings)

    def seconds(self, name: str, repeat: int) -> dict[Way, float]:
        ways = list(dict.fromkeys(way for column in self.columns.values() for way in (column.beside, column.way)))
        commands = [self.command(name, way) for way in ways]
        costs = in_turn(commands, repeat)
        for way, command, cost in zip(ways, commands, costs, strict=True):
            # Another C library may round in another way.
            is_same = cost.output == costs[0].output or "qemu-user" in (way.simulator, ways[0].simulator)
            if not is_same or not cost.output.startswith(name.encode()):
                sys.exit(f"{' '.join(command)}\nprinted {cost.output!r}, and the first {costs[0].output!r}")
        return {way: cost.seconds for way, cost in zip(ways, costs, strict=True)}

    def speeds(self, name: str, repeat: int, start_ups: Mapping[Way, float]) -> list[float]:
        seconds = {way: total - start_ups[way] for way, total in self.seconds(name, repeat).items()}
        if min(seconds.values()) <= 0:
            sys.exit(f"{name} is too short to measure: raise --scale")
        return [seconds[column.beside] / seconds[column.way] for column in self.columns.values()]

    def report(self, is_wanted: Callable[[str], bool], repeat: int) -> None:
        start_ups = self.seconds("trivial", repeat=5)
        print(f"{f'RV{self.xlen}':<16}" + "".join(f"{name:>11}" for name in self.columns))
        for group, names in GROUPS.items():
            rows = [print_row(name, self.speeds(name, repeat, start_ups)) for name in filter(is_wanted, names)]
            if rows and group != "loops":
                print_row(f"  mean of {group}", [geometric_mean(column) for column in zip(*rows, strict=True)])
        print_row("target for means", [column.target for column in self.columns.values()])
        print(f"Beside QEMU, each program should reach {LEAST_FOR_ONE_PROGRAM}, and each loop {LEAST_FOR_A_LOOP}.\n")


def print_row(label: str, cells: Sequence[float]) -> Sequence[float]:
    print(f"{label:<16}" + "".join(f"{cell:>11.2f}" for cell in cells), flush=True)
    return cells


def main() -> None:
    programs = [name for names in GROUPS.values() for name in names]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--xlen", type=int, nargs="+", choices=[64, 32], default=[64, 32])
    parser.add_argument("--column", nargs="+", choices=list(COLUMNS), default=list(COLUMNS))
    parser.add_argument("--program", nargs="+", choices=programs, default=programs)
    parser.add_argument("--scale", type=int, default=50, help="work for each program (default 50)")
    parser.add_argument("--repeat", type=int, default=1, help="runs of each, of which the fastest counts")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the built programs here, and use any that it has"
    )
    options = parser.parse_args()
    if options.scale < 1 or options.repeat < 1:
        parser.error("--scale and --repeat must be at least 1")
    if not options.weir.is_file():
        parser.error(f"{options.weir} is missing: build it, or name it with --weir")

    with TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)) / f"scale{options.scale}"
        folder.mkdir(parents=True, exist_ok=True)
        for xlen in options.xlen:
            # Debian has no C library for Linux on RV32.
            names = [name for name in options.column if xlen == 64 or COLUMNS[name].beside.simulator != "qemu-user"]
            benchmark = Benchmark(
                options.weir.resolve(), folder, xlen, {name: COLUMNS[name] for name in names}, options.scale
            )
            benchmark.report(options.program.__contains__, options.repeat)


if __name__ == "__main__":
    main()
