"""A sweep as a table."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from weir.records import Sweep

Row = dict[str, object]

# A signed number, with or without a unit, is no danger to a spreadsheet.
_FORMULA = re.compile(r"\s*(?![-+]([\d_.]+([eE][-+]?\d+)? ?[A-Za-zµ]*(/s)?)?\Z)[-+=@]|[\t\r]")


def rows_of(sweep: Sweep, metrics: Sequence[Mapping[str, float | None]]) -> list[Row]:
    """Every row has every column. A key keeps its name, and whatever else has that name gives way."""

    def own(name: str) -> str:
        return f"sweep.{name}" if name in sweep.keys else name

    taken = {*sweep.keys, "status", "cause", "run"}
    names = sorted({name for found in metrics for name in found}, key=lambda name: (name != "time_ns", name))
    columns = {name: f"metrics.{name}" if name in taken else name for name in names}
    return [
        {
            **point.values,
            own("status"): point.status,
            **{column: found.get(name) for name, column in columns.items()},
            own("cause"): point.cause,
            own("run"): point.run,
        }
        for point, found in zip(sweep.points, metrics, strict=True)
    ]


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def as_csv(rows: Sequence[Row]) -> str:
    lines = []
    for cells in (rows[0].keys(), *(row.values() for row in rows)):
        # The writer quotes only the characters of its own line end, so it keeps both, and the CR is taken off after.
        line = io.StringIO()
        csv.writer(line).writerow(map(_cell, cells))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)
