"""What differs among runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from weir.quantities import natural
from weir.records import Record

_HASH_DIGITS = 12

Cells = tuple[str | None, ...]  # None where a run has no such setting


@dataclass(frozen=True)
class Differences:
    changed: dict[str, Cells]
    in_some: dict[str, Cells]  # settings of blocks that only some of the runs have
    metrics: dict[str, list[float | None]]


def _settings(record: Record) -> dict[str, str]:
    return {**record.config, **{f"image {name}": digest[:_HASH_DIGITS] for name, digest in record.images.items()}}


def _without_shared_items(cells: Cells) -> Cells:
    """Of a long list, such as a program's arguments, only the items that differ."""
    lists = [cell.split(", ") for cell in cells if cell is not None]
    if len({len(items) for items in lists}) > 1:
        return cells
    differing = [at for at, items in enumerate(zip(*lists, strict=True)) if len(set(items)) > 1]
    if len(differing) == len(lists[0]):
        return cells
    return tuple(cell and "… " + ", ".join(cell.split(", ")[at] for at in differing) for cell in cells)


def _merged(rows: Mapping[str, Cells]) -> dict[str, Cells]:
    """Blocks that differ only in their number share a row if they agree, as in switch0.cpu*.clock."""
    groups: dict[str, list[str]] = {}
    for key in sorted(rows, key=lambda key: ("." in key, natural(key))):
        groups.setdefault(re.sub(r"\d+(?=\.)", "", key), []).append(key)
    merged: dict[str, Cells] = {}
    for keys in groups.values():
        columns = [set(column) - {None} for column in zip(*(rows[key] for key in keys), strict=True)]
        if any(len(column) > 1 for column in columns):
            merged |= {key: rows[key] for key in keys}
            continue
        parts = zip(*(key.split(".") for key in keys), strict=True)
        name = ".".join(part[0] if len(set(part)) == 1 else part[0].rstrip("0123456789") + "*" for part in parts)
        merged[name] = tuple(next(iter(column), None) for column in columns)
    return merged


def differences(records: Sequence[Record]) -> Differences:
    settings = [_settings(record) for record in records]
    rows = {key: tuple(each.get(key) for each in settings) for key in set().union(*settings)}
    changed = {key: _without_shared_items(cells) for key, cells in rows.items() if len(set(cells) - {None}) > 1}
    in_some = {key: cells for key, cells in rows.items() if None in cells and key not in changed}
    names = sorted({name for record in records for name in record.metrics}, key=lambda name: (name != "time_ns", name))
    metrics = {name: [record.metrics.get(name) for record in records] for name in names}
    return Differences(_merged(changed), _merged(in_some), metrics)
