"""`weir estimate`, as formulas see it."""

import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weir.errors import InputError, RunError, suggest
from weir.expressions import Record
from weir.runs import Result, how_it_ended, last_messages

Assignments = tuple[tuple[str, str], ...]
Estimate = Mapping[str, Any]
Estimator = Callable[[Sequence[Result], Assignments], Estimate]


def estimate(program: Path, results: Sequence[Result], settings: Assignments) -> Estimate:
    command = [str(program), "estimate", "--json"]
    command += [word for key, value in settings for word in ("--set", f"{key}={value}")]
    with tempfile.TemporaryDirectory(prefix="weir-") as scratch:
        for index, result in enumerate(results):
            folder = Path(scratch, str(index))
            folder.mkdir()
            (folder / "result.json").write_bytes(result.document)
            command += ["--from", str(folder)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        text = f"`weir estimate` {how_it_ended(done.returncode)}: {last_messages(done.stderr)}"
        raise (InputError if done.returncode == InputError.exit_code else RunError)(text)
    return dict(json.loads(done.stdout))


@dataclass(frozen=True)
class EstimateRecord(Record):
    """`.active` is that system's throughput, and `["active.bottleneck"]` any value of the JSON. NaN until made."""

    found: Estimate | None

    def attribute(self, name: str) -> Any:
        return self.subscript(f"run.{name}" if name in ("simulated", "estimated") else f"{name}.throughput_bytes_per_s")

    def subscript(self, key: str) -> Any:
        if self.found is None:
            return math.nan
        value: Any = self.found
        for part in key.split("."):
            known = value if isinstance(value, Mapping) else {}
            if part not in known:
                raise ValueError(f"an estimate has no '{part}'{suggest(part, known)}")
            value = known[part]
        return math.inf if value is None else value
