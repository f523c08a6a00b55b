"""Runs simulations side by side on Dask: on this machine, or on the workers of a scheduler."""

import contextlib
import importlib.util
import logging
import os
import queue
import signal
import sys
import tempfile
import time
import uuid
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import dask.config
import distributed

from weir import worker
from weir.cargo import Hold
from weir.errors import INTERRUPTED, InputError, RunError
from weir.worker import Lack, Order, Reply

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_STOP_SECONDS = 20
_MOST_TRIES = 3
# How a simulation ends when its worker is being shut down, which says nothing about the simulation.
_STOPPED_FROM_OUTSIDE = (INTERRUPTED, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP)

Name = TypeVar("Name", bound=Hashable)


def _travelling_worker() -> Any:
    """A copy of the worker module under a name that cannot be imported, so that Dask sends its code."""
    spec = importlib.util.spec_from_file_location("weir-worker", worker.__file__)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Cluster:
    def __init__(self, client: Any, most_at_once: int | None = None) -> None:
        self._client = client
        self._most_at_once = most_at_once or sys.maxsize
        self._worker = _travelling_worker()
        self._batch = f"weir-{uuid.uuid4().hex}"
        self._running: dict[Any, Any] = {}  # names, by future
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def carry_out(self, orders: Mapping[Name, Order], hold: Hold | None = None) -> Iterator[tuple[Name, Reply | str]]:
        """Each order's reply as it comes, or why there is none. `hold` has the files that the orders name."""
        waiting = deque(orders)
        tries: Counter[Name] = Counter()
        while waiting or self._running:
            while waiting and len(self._running) < self._most_at_once:
                name = waiting.popleft()
                self._submit(name, orders[name])
            name, answer = self._next_answer()
            if isinstance(answer, dict) and "missing" in answer:
                assert hold is not None
                lack = cast(Lack, answer)
                if (answer := self._deliver(lack, hold)) is None:
                    self._submit(name, orders[name], workers=[lack["worker"]], allow_other_workers=True)
                    continue
            tries[name] += 1
            if tries[name] < _MOST_TRIES and (isinstance(answer, str) or answer["code"] in _STOPPED_FROM_OUTSIDE):
                waiting.appendleft(name)
            else:
                yield name, answer

    def _submit(self, name: Hashable, order: Order, **placement: Any) -> None:
        key = f"{self._batch}-{uuid.uuid4().hex}"
        future = self._client.submit(self._worker.simulate, order, key=key, **placement)
        self._running[future] = name
        future.add_done_callback(self._finished.put)

    def _next_answer(self) -> tuple[Any, Any]:
        lost = RunError("the connection to the scheduler is lost")
        while self._client.status == "running":
            try:
                future = self._finished.get(timeout=0.5)
                answer = future.result()
            except queue.Empty:
                continue
            except distributed.KilledWorker:
                answer = "every worker that took it died"
            except (CancelledError, OSError):
                raise lost from None
            if isinstance(answer, OSError):
                answer = f"the worker could not run it: {answer}"
            return self._running.pop(future), answer
        raise lost

    def _deliver(self, lack: Lack, hold: Hold) -> str | None:
        """Says what went wrong, if anything did."""
        sender = uuid.uuid4().hex
        try:
            # An order that started while a file was on its way asks for it again.
            needed = self._client.run(self._worker.lacks, lack["missing"], workers=[lack["worker"]])[lack["worker"]]
            for parcel in hold.parcels(needed):
                self._client.run(self._worker.receive, parcel, sender, workers=[lack["worker"]])
        except (OSError, RunError) as error:
            return f"its files could not be sent to {lack['worker']}: {error}"
        return None

    def stop(self) -> None:
        """Ends the simulations in flight, and waits until they are gone."""
        if not self._running or self._client.status != "running":
            return
        with contextlib.suppress(OSError):
            self._client.cancel(list(self._running))
            deadline = time.monotonic() + _STOP_SECONDS
            while time.monotonic() < deadline:
                if not any(self._client.run(self._worker.is_busy, self._batch, on_error="ignore").values()):
                    return
                time.sleep(0.05)


@contextmanager
def _local_client(jobs: int) -> Iterator[Any]:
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
            threads_per_worker=jobs,
            processes=False,
            protocol="tcp://",
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,  # type: ignore[no-untyped-call]
    ):
        yield client


def _remote_client(address: str) -> Any:
    try:
        # A client that fails on a malformed address hangs as Python exits.
        distributed.comm.addressing.resolve_address(address)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at '{address}': {error}") from None
    if not client.nthreads():  # type: ignore[no-untyped-call]
        print(f"The scheduler at {address} has no workers yet; waiting for one", file=sys.stderr, flush=True)
    return client


@contextmanager
def open_cluster(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Cluster]:
    """On leaving, for whatever reason, no simulation is left running."""
    local_jobs = jobs or len(os.sched_getaffinity(0))
    with _local_client(local_jobs) if scheduler is None else _remote_client(scheduler) as client:
        cluster = Cluster(client, local_jobs if scheduler is None else jobs)
        try:
            yield cluster
        finally:
            cluster.stop()
