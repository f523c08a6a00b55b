"""Runs simulations side by side on a local Dask cluster."""

import logging
import os
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask.config
import distributed

from weir import worker
from weir.errors import WeirError
from weir.runs import Result, Run

_LOOPBACK = "127.0.0.1"


class Simulator:
    """Remembers its results, so that a run is made once however often it is asked for."""

    def __init__(self, client: Any, program: Path, batch: str) -> None:
        self._client = client
        self._program = program
        self._batch = batch
        self.results: dict[Run, Result] = {}

    def run(self, runs: Iterable[Run]) -> None:
        """Raises the error of the first run that fails."""
        futures = [
            self._client.submit(worker.simulate, self._program, run, self._batch, pure=False)
            for run in dict.fromkeys(runs)
            if run not in self.results
        ]
        total = len(self.results) + len(futures)
        for future in distributed.as_completed(futures):  # type: ignore[no-untyped-call]
            result = future.result()
            if isinstance(result, WeirError):
                raise result
            self.results[result.run] = result
            done = f"{len(self.results):{len(str(total))}}/{total}"
            print(f"[{done}] {result.cpu_seconds:5.1f} s  {result.run}", file=sys.stderr, flush=True)


@contextmanager
def local_simulator(program: Path, jobs: int | None = None) -> Iterator[Simulator]:
    """On leaving, for whatever reason, no simulation is left running."""
    batch = uuid.uuid4().hex
    # The work is done in child processes, so threads are enough to wait for it. Dask serves HTTP even with no
    # dashboard, on every interface unless it is given an address.
    with (
        tempfile.TemporaryDirectory(prefix="weir-") as scratch,
        dask.config.set(
            {
                "temporary-directory": scratch,
                "distributed.scheduler.http.routes": [],
                "distributed.worker.http.routes": [],
                "distributed.worker.profile.enabled": False,
            }
        ),
        distributed.LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=1,
            threads_per_worker=jobs or len(os.sched_getaffinity(0)),
            processes=False,
            protocol="tcp://",
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster) as client,  # type: ignore[no-untyped-call]
    ):
        try:
            yield Simulator(client, program, batch)
        finally:
            worker.stop(batch)
