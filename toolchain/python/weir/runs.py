"""One simulation: what to run, and what came of it."""

import fnmatch
import shlex
import signal
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from weir.errors import RunError, suggest


def as_typed(value: object) -> str:
    """A Python value, as it would be written after `--set`."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def in_settled_order(settings: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The order of model parameters matters, since globs may overlap. That of params does not."""
    return sorted(settings, key=lambda setting: "~" if "." in setting[0] else setting[0])


def how_it_ended(code: int) -> str:
    return f"exited with {code}" if code >= 0 else f"was ended by a signal ({signal.strsignal(-code)})"


def last_messages(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").splitlines()
    return "\n".join([line for line in lines if line and not line.startswith("Wrote ")][-50:])


class Progress:
    """A line on standard error for each run that ends."""

    def __init__(self, total: int, done: int = 0) -> None:
        self._total = total
        self._done = done

    def step(self, text: str) -> None:
        self._done += 1
        print(f"[{self._done:{len(str(self._total))}}/{self._total}] {text}", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Run:
    """A system and its `--set` assignments, in order. Equal runs give equal results."""

    system: str
    settings: tuple[tuple[str, str], ...] = ()
    plugins: tuple[str, ...] = ()

    def arguments(self, command: str = "run") -> list[str]:
        options = [("--plugin", plugin) for plugin in self.plugins]
        options += [("--set", f"{key}={value}") for key, value in self.settings]
        return [command, self.system, *(word for option in options for word in option)]

    def __str__(self) -> str:
        return shlex.join(["weir", *self.arguments()])


@dataclass(frozen=True)
class Result:
    run: Run
    metrics: Mapping[str, float]
    region_counters: Mapping[str, int]
    counters: Mapping[str, int]
    cpu_seconds: float
    document: bytes = b""  # result.json itself

    def metric(self, name: str) -> float:
        if name not in self.metrics:
            raise RunError(f"`{self.run}` has no metric '{name}'{suggest(name, self.metrics)}")
        return self.metrics[name]

    def counter(self, pattern: str, *, whole_run: bool = False) -> int:
        """The sum of the counters that match a glob, over the measured region unless `whole_run`."""
        counters = self.counters if whole_run else self.region_counters
        names = fnmatch.filter(counters, pattern)
        if not names:
            raise RunError(f"`{self.run}` has no counter '{pattern}'{suggest(pattern, counters)}")
        return sum(counters[name] for name in names)
