"""One simulation: what to run, and what came of it."""

import fnmatch
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from weir.errors import RunError, suggest


@dataclass(frozen=True)
class Run:
    """A system and its `--set` assignments, in order. Equal runs give equal results."""

    system: str
    settings: tuple[tuple[str, str], ...] = ()

    def arguments(self) -> list[str]:
        return ["run", self.system, *(word for key, value in self.settings for word in ("--set", f"{key}={value}"))]

    def __str__(self) -> str:
        return shlex.join(["weir", *self.arguments()])


@dataclass(frozen=True)
class Result:
    run: Run
    metrics: Mapping[str, float]
    region_counters: Mapping[str, int]
    counters: Mapping[str, int]
    cpu_seconds: float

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
