"""Builds and runs the programs of tests/system/mistakes, which have planted bugs."""

from pathlib import Path

from support.projects import made_once, must
from support.simulator import assert_same
from support.user_project import line_of

SOURCES = Path(__file__).parents[1] / "system" / "mistakes"

COMPILERS = {
    "handler": ["cc", "--target", "handler"],
    "host": ["cc", "--target", "host"],
    "bare32": ["cc", "--target", "bare32"],
    "bare64": ["cc", "--target", "bare64"],
    "process": ["mpicc"],
    "rank": ["mpicc"],
}

HOST_SYSTEM = """
nodes: {host0: {model: host}, switch0: {model: switch}, sink0: {model: traffic_sink}}
links: [[host0, switch0], [sink0, switch0]]
"""


class Mistakes:
    def __init__(self, weir, tmp_path_factory):
        self.weir = weir
        self.factory = tmp_path_factory

    def build(self, source, kind, *flags):
        def make(folder):
            must(self.weir.program, *COMPILERS[kind], f"-DIN_{kind}", *flags, SOURCES / source, "-o", folder / "a.elf")

        return made_once(self.factory, "_".join([source, kind, *flags]), make) / "a.elf"

    def call(self, command, *args, settings=None, check=True):
        self.weir.runs += 1
        out = self.weir.folder / f"out{self.weir.runs}"
        sets = [f"--set={key}={value}" for key, value in (settings or {}).items()]
        return self.weir(command, *sets, *["--check"] * check, "--out", out, *args, out=out)

    def run(self, kind, image, request, settings=None, check=True):
        """The request is the program's last argument, or the handler's message."""
        if kind == "handler":
            args = ["run", "parts/bench"]
            fixed = {"image": image, "handler": "try", "source0.messages": request}
        elif kind == "host":
            args = ["run", self.weir.write("host.yaml", HOST_SYSTEM)]
            fixed = {"host0.program": image, "host0.args": request}
        else:
            args, fixed = ["mpirun", "-n", "2", image, request] if kind == "rank" else ["exec", image, request], {}
        return self.call(*args, settings={**fixed, **(settings or {})}, check=check)


def marked(source, mark):
    """Such as "memory.h:12", for the line that ends in that comment."""
    return f"{source}:{line_of((SOURCES / source).read_text(), mark)}"


def findings_of(run):
    """The lines between the report's heading and its backtraces."""
    assert (run.code, run.result["status"]) == (3, "fault"), run.stderr
    return run.result["report"].split("\n\n")[0].splitlines()[1:]


def assert_clean(run):
    """Calls `run(check)` both ways. Checking must find nothing, and change nothing."""
    assert_same(run(True).ok(), run(False))
