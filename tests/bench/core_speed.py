#!/usr/bin/env python3
"""Runs programs on QEMU and on `weir exec` in turn, and prints Weir's speed as a multiple of QEMU's.

Speed is in CPU time, less what each simulator spends on a trivial program: QEMU's slower start would flatter Weir.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from cost import BUILT_WEIR, Cost, in_turn  # noqa: E402
from support.bare_metal import PICOLIBC, Elf, build, qemu_command, weir_command  # noqa: E402
from support.bench_programs import MIX_KERNELS, source_of  # noqa: E402

OTHER_PROGRAMS = ("bytecode", "floating", "library", "large_code", "arithmetic")


@dataclass(frozen=True)
class Configuration:
    timing: str
    engine: str
    target: float


CONFIGURATIONS = {
    "none": Configuration("none", "translator", 2.0),
    "embedded": Configuration("embedded", "translator", 0.8),
    "host": Configuration("host", "translator", 0.8),
    "interpreter": Configuration("none", "interpreter", 0.25),
}


def print_row(label: str, qemu: str, cells: Sequence[float]) -> None:
    print(f"{label:<18}{qemu:>8}" + "".join(f"{cell:>13.2f}" for cell in cells), flush=True)


@dataclass(frozen=True)
class Benchmark:
    weir: Path
    folder: Path
    configurations: Sequence[str]
    scale: int
    repeat: int

    def build(self, name: str, xlen: int) -> Elf:
        extensions = "imafdc" if xlen == 64 or name == "floating" else "imac"
        return build(self.folder / f"{name}{xlen}.elf", xlen, extensions, *PICOLIBC, *source_of(name, self.scale))

    def weir_command(self, elf: Elf, name: str) -> list[str]:
        configuration = CONFIGURATIONS[name]
        return weir_command(self.weir, elf, timing=configuration.timing, settings={"sim.engine": configuration.engine})

    def fastest_runs(self, name: str, xlen: int, repeat: int) -> list[Cost]:
        """QEMU's, and then one for each configuration."""
        elf = self.build(name, xlen)
        commands = [qemu_command(elf), *(self.weir_command(elf, each) for each in self.configurations)]
        costs = in_turn(commands, repeat)
        for command, cost in zip(commands, costs, strict=True):
            if cost.output != costs[0].output or not cost.output.startswith(name.encode()):
                sys.exit(f"{' '.join(command)}\nprinted {cost.output!r}, and QEMU {costs[0].output!r}")
        return costs

    def compare(self, names: Sequence[str], xlen: int, start_ups: Sequence[Cost]) -> None:
        rows = []
        for name in names:
            runs = self.fastest_runs(name, xlen, self.repeat)
            qemu, *ours = (run.seconds - start_up.seconds for run, start_up in zip(runs, start_ups, strict=True))
            if min(qemu, *ours) <= 0:
                sys.exit(f"{name} is too short to measure: raise --scale")
            rows.append([qemu / seconds for seconds in ours])
            print_row(name, f"{qemu:.2f}", rows[-1])
        if rows:
            print_row("  geometric mean", "", [geometric_mean(column) for column in zip(*rows, strict=True)])

    def report(self, programs: Sequence[str], xlen: int) -> None:
        start_ups = self.fastest_runs("trivial", xlen, repeat=5)
        print(f"{f'RV{xlen}, x QEMU':<18}{'QEMU s':>8}" + "".join(f"{name:>13}" for name in self.configurations))
        self.compare([name for name in programs if name in MIX_KERNELS], xlen, start_ups)
        self.compare([name for name in programs if name in OTHER_PROGRAMS], xlen, start_ups)
        print_row("target for both", "", [CONFIGURATIONS[name].target for name in self.configurations])
        qemu, *ours = (1000 * start_up.wall_seconds for start_up in start_ups)
        print_row("start-up, wall ms", f"{qemu:.2f}", ours)
        print()


def main() -> None:
    programs = [*MIX_KERNELS, *OTHER_PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--xlen", type=int, nargs="+", choices=[64, 32], default=[64, 32])
    parser.add_argument("--config", nargs="+", choices=list(CONFIGURATIONS), default=list(CONFIGURATIONS))
    parser.add_argument("--program", nargs="+", choices=programs, default=programs)
    parser.add_argument("--scale", type=int, default=20, help="work for each program (default 20)")
    parser.add_argument("--repeat", type=int, default=1, help="runs of each, of which the fastest counts")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the built programs here, for profiling")
    options = parser.parse_args()
    if options.scale < 1 or options.repeat < 1:
        parser.error("--scale and --repeat must be at least 1")
    if not options.weir.is_file():
        parser.error(f"{options.weir} is missing: build it, or name it with --weir")

    with TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(options.weir.resolve(), folder, options.config, options.scale, options.repeat)
        for xlen in options.xlen:
            benchmark.report(options.program, xlen)


if __name__ == "__main__":
    main()
