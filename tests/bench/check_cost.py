#!/usr/bin/env python3
"""Runs systems and programs with and without --check, and prints how many times as much CPU time it takes."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cost import BUILT_WEIR, in_turn

HERE = Path(__file__).resolve().parent
TARGET = 5.0

SYSTEMS = {
    "packets at line rate": "active_switch/line_rate frames=100000",
    "a stream in a switch": "active_switch/select size=32MiB",
    "join in a switch": "active_switch/join r_size=4MiB s_size=16MiB",
    "MD5 on four CPUs": "active_switch/md5 size=8MiB cpus=4",
    "sort on hosts": "active_switch/sort size=4MB mode=normal",
    "a NIC's query": "active_nic/query",
    "the web server": "device_cluster/web",
    "MPI on 64 ranks": "modern/mpi ranks=64 topology=fat_tree host.args=allreduce,8192,20,0",
    "the same, in switches": "modern/mpi ranks=64 topology=fat_tree collectives=switch host.args=allreduce,8192,20,0",
}
# The compiler, the source, and the options of `weir exec`.
PROGRAMS = {
    "mix.c, untimed": ("cc --target bare64", "mix.c", ""),
    "mix.c, timed": ("cc --target bare64", "mix.c", "--timing host"),
    "library.c, untimed": ("cc --target bare64 -DSCALE=50", "library.c", ""),
    "floating.c, untimed": ("cc --target bare64 -DSCALE=50", "floating.c", ""),
    "bytecode.c, untimed": ("cc --target bare64 -DSCALE=50", "bytecode.c", ""),
    "atomics.c, untimed": ("cc --target bare64 -DSCALE=50", "atomics.c", ""),
    "OpenMP, untimed": ("mpicc -fopenmp", "stencil.c", "--set cpus=4"),
    "OpenMP, timed": ("mpicc -fopenmp", "stencil.c", "--set cpus=4 --timing host"),
}


def commands(weir: Path, folder: Path) -> dict[str, list[str]]:
    found = {}
    for name, words in SYSTEMS.items():
        system, *settings = words.split()
        found[name] = ["run", system, *(f"--set={setting}" for setting in settings)]
    for name, (compiler, source, options) in PROGRAMS.items():
        image = folder / f"{source}.elf"
        if not image.exists():
            subprocess.run([weir, *compiler.split(), HERE / source, "-o", image], check=True)
        found[name] = ["exec", *options.split(), str(image)]
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--repeat", type=int, default=3, help="runs of each, of which the fastest counts")
    parser.add_argument("--only", default="", help="only the rows whose names hold this")
    options = parser.parse_args()
    worst = 0.0
    with TemporaryDirectory() as folder:
        for name, (command, *rest) in commands(options.weir, Path(folder)).items():
            if options.only not in name:
                continue
            both = [[options.weir, command, *check, *rest] for check in ([], ["--check"])]
            plain, checked = in_turn(both, options.repeat)
            ratio = checked.seconds / plain.seconds
            worst = max(worst, ratio)
            memory = checked.peak_bytes / plain.peak_bytes
            print(f"{name:24} {plain.seconds:6.2f} s  {ratio:4.1f} times the time  {memory:4.1f} times the memory")
    print(f"The most is {worst:.1f}, and the target {TARGET}.")
    return 0 if worst <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
