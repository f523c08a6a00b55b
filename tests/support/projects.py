"""Builds users' projects as users do."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path


def must(*command, **options):
    """Runs a command that has to succeed, and returns its stdout."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def with_path(*folders):
    """An environment that tells CMake of no Weir, except one in these folders."""
    others = [folder for folder in os.environ["PATH"].split(":") if not Path(folder, "weir").exists()]
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("CMAKE_", "Weir_", "WEIR_"))}
    return {**kept, "PATH": ":".join([*map(str, folders), *others])}


def build_project(folder, *options, env=None):
    must("cmake", "-S", folder, "-B", folder / "build", *options, env=env or with_path())
    return must("cmake", "--build", folder / "build", env=env or with_path())


def made_once(tmp_path_factory, name, make):
    """A folder that `make` fills for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder, done = shared / name, shared / f"{name}.done"
    with (shared / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
    return folder
