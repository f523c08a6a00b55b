"""Executes the `console` blocks of a page of the manual in one shell, and holds each command to what it shows."""

import os
import re
import subprocess
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
END = "@@ command ended with"


def steps_of(page):
    """(command, lines shown) pairs. A command goes on after a backslash, and to the end of a here-document."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
    steps = []
    for step in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]:
        command = re.match(r"[^\n]*<<'END'\n.*?\nEND\n|.*?(?<!\\)\n", step, re.DOTALL)[0]
        steps.append((command, [line for line in step[len(command) :].splitlines() if line.strip(" .")]))
    return steps


def pattern_of(line):
    """`...` stands for any text, and the width of a gap does not matter."""
    return ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))


def follow(page, folder, prefix):
    steps = steps_of(page)
    script = "".join(f'{command}code=$?; echo "{END} $code"; (exit $code)\n' for command, _ in steps)
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    output = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    ).stdout
    results = re.findall(rf"(.*?){END} (\d+)\n", output, re.DOTALL)
    assert len(results) == len(steps) > 0, output
    following = [command for command, _ in steps[1:]] + [""]
    for (command, shown), (printed, code), after in zip(steps, results, following, strict=True):
        assert code == "0" or after == "echo $?\n", f"{command}{printed}"
        lines = (" ".join(line.split()) for line in printed.splitlines())
        for wanted in shown:
            assert any(re.fullmatch(pattern_of(wanted), line) for line in lines), f"{command}lacks {wanted}\n{printed}"
