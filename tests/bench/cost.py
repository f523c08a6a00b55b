"""What a command costs to run, with all the processes that it waits for."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

BUILT_WEIR = Path(__file__).resolve().parents[2] / "build/bin/weir"


@dataclass(frozen=True)
class Cost:
    seconds: float
    wall_seconds: float
    output: bytes
    peak_bytes: int


def measure(command: Sequence[str | Path]) -> Cost:
    """Ends the benchmark if the command fails."""
    with TemporaryFile() as output, TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            said = errors.read().decode(errors="replace")
            sys.exit(f"{' '.join(map(str, command))}\nexited with {process.returncode}:\n{said}")
        return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, output.read(), usage.ru_maxrss * 1024)


def in_turn(commands: Sequence[Sequence[str | Path]], repeat: int) -> list[Cost]:
    """The fastest run of each. They take turns, so that a busy spell of the machine slows them all."""
    rounds = [[measure(command) for command in commands] for _ in range(repeat)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]
