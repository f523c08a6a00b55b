"""Watching the processes that a test has started."""

import time
from contextlib import contextmanager, suppress

import psutil


def wait_for(condition, seconds=240):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def children_with(process, *words):
    """The children of a live process that have these words on their command line."""
    assert process.poll() is None
    found = []
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            found += [child] if set(words) <= set(child.cmdline()) else []
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(command, **options):
    process = psutil.Popen(command, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.communicate()
