"""What a Dask worker does with a run: one `weir run` process in a scratch folder of its own."""

import json
import signal
import subprocess
import tempfile
import textwrap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weir.errors import InputError, RunError
from weir.runs import Result, Run


class _Processes:
    """The simulations in flight. Dask cannot interrupt a task, so these are what an early end has to stop."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: dict[subprocess.Popen[str], str] = {}
        self._stopped: set[str] = set()

    @contextmanager
    def start(self, batch: str, command: list[str]) -> Iterator[tuple[subprocess.Popen[str], Path]]:
        with self._changed:
            if batch in self._stopped:
                raise RunError("stopped")
            scratch = tempfile.TemporaryDirectory(prefix="weir-")
            process = subprocess.Popen(
                [*command, "--out", scratch.name],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            self._running[process] = batch
        try:
            with scratch, process:
                yield process, Path(scratch.name)
        finally:
            with self._changed:
                del self._running[process]
                self._changed.notify_all()

    def stop(self, batch: str) -> None:
        with self._changed:
            self._stopped.add(batch)
            for process, owner in self._running.items():
                if owner == batch:
                    process.kill()
            self._changed.wait_for(lambda: batch not in self._running.values())


_processes = _Processes()


def stop(batch: str) -> None:
    """Kills this batch's simulations, waits until their files are gone, and refuses any more."""
    _processes.stop(batch)


def simulate(program: Path, run: Run, batch: str) -> Result | InputError | RunError:
    """A failure is returned and not raised, since Dask would log it with a traceback."""
    try:
        with _processes.start(batch, [str(program), *run.arguments()]) as (process, folder):
            messages = process.communicate()[1]
            if process.returncode != 0:
                return _failure(run, process.returncode, messages)
            result = json.loads((folder / "result.json").read_bytes())
            speed = json.loads((folder / "speed.json").read_bytes())
    except (OSError, RunError) as error:
        return RunError(f"`{run}` could not run: {error}")
    counters = result["counters"]
    return Result(run, result["metrics"], result.get("region_counters", counters), counters, speed["cpu_seconds"])


def _failure(run: Run, code: int, messages: str) -> InputError | RunError:
    how = f"exited with {code}" if code > 0 else f"was ended by a signal ({signal.strsignal(-code)})"
    lines = [line for line in messages.splitlines() if line and not line.startswith("Wrote ")]
    text = "\n".join([f"`{run}` {how}", textwrap.indent("\n".join(lines[-50:]), "  ")]).rstrip()
    return InputError(text) if code == InputError.exit_code else RunError(text)
