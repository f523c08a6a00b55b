"""Makes the runs that a paper's claims ask for."""

import json
import os
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from weir.cluster import Cluster
from weir.errors import InputError, RunError
from weir.estimates import Assignments, Estimate, estimate
from weir.runs import Progress, Result, Run, how_it_ended, last_messages
from weir.worker import Order, Reply


class Simulator:
    """Remembers its results, so that a run is made once however often it is asked for."""

    def __init__(self, cluster: Cluster, program: Path) -> None:
        self._cluster = cluster
        self._program = program
        self.results: dict[Run, Result] = {}
        self._estimates: dict[tuple[tuple[Run, ...], Assignments], Estimate] = {}

    def run(self, runs: Iterable[Run]) -> None:
        """Raises the error of the first run that fails."""
        orders = {run: self._order(run) for run in runs if run not in self.results}
        progress = Progress(len(self.results) + len(orders), len(self.results))
        for run, reply in self._cluster.carry_out(orders):
            self.results[run] = _result(run, reply)
            progress.step(f"{self.results[run].cpu_seconds:5.1f} s  {run}")

    def estimate(self, results: Sequence[Result], settings: Assignments) -> Estimate:
        key = (tuple(result.run for result in results), settings)
        if key not in self._estimates:
            self._estimates[key] = estimate(self._program, results, settings)
        return self._estimates[key]

    def _order(self, run: Run) -> Order:
        command = [str(self._program), *run.arguments()]
        return Order(command=command, cwd=os.getcwd(), wanted=["result.json", "speed.json"])


def _result(run: Run, reply: Reply | str) -> Result:
    if isinstance(reply, str):
        raise RunError(f"`{run}`: {reply}")
    if reply["code"] != 0:
        text = f"`{run}` {how_it_ended(reply['code'])}\n{textwrap.indent(last_messages(reply['stderr']), '  ')}"
        raise (InputError if reply["code"] == InputError.exit_code else RunError)(text.rstrip())
    result, speed = (json.loads(reply["files"][name]) for name in ("result.json", "speed.json"))
    counters = result["counters"]
    in_region = result.get("region_counters", counters)
    return Result(run, result["metrics"], in_region, counters, speed["cpu_seconds"], reply["files"]["result.json"])
