#!/usr/bin/env python3
"""Measures whole systems against their targets: Select against QEMU, growth with the input, and the quick papers."""

import argparse
import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from cost import BUILT_WEIR, in_turn, measure  # noqa: E402
from support.bare_metal import PICOLIBC, build, qemu_command  # noqa: E402

MIX_SCALE = 20
MOST_TIME_GROWTH = 12
# Memory comes in huge pages, and which of them a run touches varies a little.
MEMORY_SLACK_BYTES = 4 << 20
QUICK_PAPERS_SECONDS = 600


@dataclass(frozen=True)
class Growth:
    system: str
    settings: Callable[[int, Path], list[str]]  # for so many times the smaller input
    is_streamed: bool = True


def scaled(*fixed: str, **sizes: int) -> Callable[[int, Path], list[str]]:
    return lambda times, _: [*fixed, *(f"{key}={size * times}" for key, size in sizes.items())]


def text_file(times: int, folder: Path) -> list[str]:
    letters = random.Random(1)
    page = "".join(letters.choices("abcdefghijklmnopqrstuvwxyz     \n", k=1_000_000)) + "Big Red Bear\n"
    path = folder / f"text{times}.txt"
    with path.open("w") as text:
        text.writelines([page] * 8 * times)
    return [f"input={path}"]


def video_file(times: int, folder: Path) -> list[str]:
    source = ["-f", "lavfi", "-i", "testsrc2=s=352x288:d=4,noise=alls=20:allf=t"]
    clip = measure(["ffmpeg", "-v", "error", *source, "-b:v", "2M", "-f", "mpeg2video", "-"]).output
    path = folder / f"video{times}.mpv"
    path.write_bytes(clip * times)
    return [f"input={path}"]


GROWTHS = [
    Growth("active_switch/grep", text_file),
    Growth("active_switch/select", scaled("mode=normal", size=64 << 20)),
    Growth("active_switch/select", scaled(size=12 << 20)),
    Growth("active_switch/join", scaled("r_size=1MiB", s_size=8 << 20)),
    Growth("active_switch/mpeg", video_file),
    Growth("active_switch/tar", scaled(size=4_000_000)),
    Growth("active_switch/sort", scaled(size=2_000_000), is_streamed=False),
    Growth("active_switch/md5", scaled(size=4 << 20)),
    Growth("active_switch/line_rate", scaled(frames=10_000)),
    Growth("active_nic/blowfish", scaled(size=1 << 20)),
    Growth("active_nic/query", scaled(tuples=10_000)),
]


def run_command(weir: Path, system: str, settings: list[str], out: Path) -> list[str | Path]:
    return [weir, "run", system, *(word for one in settings for word in ("--set", one)), "--out", out]


def verdict(holds: bool) -> str:
    return "" if holds else "  MISSES"


def compare_select(weir: Path, folder: Path, repeat: int) -> bool:
    mix = build(folder / "mix.elf", 64, "imafdc", *PICOLIBC, f"-DSCALE={MIX_SCALE}", HERE / "mix.c")
    modes = ("normal", "active")
    selects = [run_command(weir, "active_switch/select", [f"mode={mode}"], folder / mode) for mode in modes]
    qemu, *ours = in_turn([qemu_command(mix), *selects], repeat)
    print(f"Select on 128 MiB, as a share of QEMU's {qemu.seconds:.1f} s for mix.c; at most 1")
    for mode, cost in zip(modes, ours, strict=True):
        print(f"  {mode:<8}{cost.seconds / qemu.seconds:6.2f}{verdict(cost.seconds <= qemu.seconds)}")
    return all(cost.seconds <= qemu.seconds for cost in ours)


def compare_growth(weir: Path, folder: Path, repeat: int) -> bool:
    print(f"Ten times the input: at most {MOST_TIME_GROWTH} times the time, and no more memory if it is streamed")
    results = []
    for growth in GROWTHS:
        settings = [growth.settings(times, folder) for times in (1, 10)]
        outs = [folder / "small", folder / "large"]
        commands = [run_command(weir, growth.system, *pair) for pair in zip(settings, outs, strict=True)]
        small, large = in_turn(commands, repeat)
        before, after = (json.loads((out / "speed.json").read_text())["peak_memory_bytes"] for out in outs)
        keeps_memory = not growth.is_streamed or after <= before + MEMORY_SLACK_BYTES
        results.append(large.seconds <= MOST_TIME_GROWTH * small.seconds and keeps_memory)
        label = " ".join([growth.system, *(one for one in settings[0] if one.startswith("mode="))])
        memory = f"{before / 1e6:.0f} to {after / 1e6:.0f} MB"
        print(f"  {label:<36}{large.seconds / small.seconds:5.1f}x {memory:>16}{verdict(results[-1])}", flush=True)
    return all(results)


def time_quick_papers(weir: Path, folder: Path, _repeat: int) -> bool:
    cost = measure([weir, "reproduce", "--quick", "-j", "2", "--out", folder / "papers"])
    holds = cost.wall_seconds <= QUICK_PAPERS_SECONDS
    print(f"weir reproduce --quick -j 2: {cost.wall_seconds:.0f} s of {QUICK_PAPERS_SECONDS}{verdict(holds)}")
    return holds


PARTS = {"select": compare_select, "growth": compare_growth, "papers": time_quick_papers}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--part", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--repeat", type=int, default=2, help="runs of each, of which the fastest counts")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    with TemporaryDirectory() as folder:
        results = [PARTS[part](options.weir.resolve(), Path(folder), options.repeat) for part in options.part]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
